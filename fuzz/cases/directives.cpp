#include "fuzz/cases/directives.h"

#include <fmt/format.h>

#include <charconv>

namespace boundsmith::fuzz {
namespace {

const std::map<std::string, std::string> &signatures() {
    static const std::map<std::string, std::string> all{
        {"compute_root", ""},    {"compute_at", "fv"},
        {"store_root", ""},      {"store_at", "fv"},
        {"hoist_storage", "fv"}, {"hoist_storage_root", ""},
        {"store_in", "m"},       {"split", "vvvit"},
        {"fuse", "vvv"},         {"rename", "vv"},
        {"reorder", "vv"},       {"vectorize", "v"},
        {"unroll", "v"},         {"parallel", "v"},
        {"bound", "vii"},        {"align_bounds", "vii"},
        {"align_storage", "vi"}, {"reorder_storage", "vv"},
        {"fold_storage", "vi"},  {"compute_with", "sv"},
        {"rfactor", "vvn"},      {"in", "fn"},
        {"clone_in", "fn"},      {"specialize", "pin"},
        {"gpu_blocks", "v"},     {"gpu_threads", "v"},
        {"memoize", ""},         {"async", ""},
        {"ring_buffer", "i"},    {"atomic", ""}};
    return all;
}

constexpr std::array<std::pair<const char *, Halide::Internal::Call::IntrinsicOp>, 4> counted_intrinsics{{
    {"memoize_tag", Halide::Internal::Call::memoize_expr},
    {"unsafe_promise_clamped", Halide::Internal::Call::unsafe_promise_clamped},
    {"bit field", Halide::Internal::Call::extract_bits},
    {"narrow mux", Halide::Internal::Call::mux},
}};

int integer_in(std::string_view word) {
    int value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || end != word.end()) {
        throw std::invalid_argument(fmt::format("'{}' is no integer", word));
    }
    return value;
}

void check_word(char kind, const std::string &word) {
    const auto is_among = [&](const auto &names) {
        return std::find(names.begin(), names.end(), word) != names.end();
    };
    if (kind == 'i') {
        integer_in(word);
    } else if (kind == 't') {
        look_up(tail_strategies, word);
    } else if (kind == 'm') {
        look_up(memory_types, word);
    } else if (kind == 's') {
        check_name(StageName::of(word).handle);
    } else if (kind != 'v' || !(is_among(pure_names) || is_among(domain_names) || word == "outermost")) {
        check_name(word);
    }
}

} // namespace

std::string word_kinds(const Directive &directive) {
    std::string kinds = look_up(signatures(), directive.name);
    if (directive.name == "reorder") {
        kinds.resize(std::max(kinds.size(), directive.words.size()), 'v');
    }
    if (kinds.size() != directive.words.size()) {
        throw std::invalid_argument(
            fmt::format("{} takes {} words, not {}", directive.name, kinds.size(), directive.words.size()));
    }
    check_word('s', directive.stage);
    for (size_t i = 0; i < kinds.size(); i++) {
        check_word(kinds[i], directive.words[i]);
    }
    return kinds;
}

StageName StageName::of(const std::string &word) {
    const size_t colon = word.find(':');
    return {word.substr(0, colon), colon == std::string::npos ? -1 : integer_in(word.substr(colon + 1))};
}

std::string StageName::word() const {
    return update < 0 ? handle : fmt::format("{}:{}", handle, update);
}

void check_name(const std::string &name) {
    const size_t digits = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    if (digits == 0 || digits == std::string::npos ||
        name.find_first_not_of("0123456789", digits) != std::string::npos) {
        throw std::invalid_argument(
            fmt::format("'{}' is no name: a name is lower-case letters and then digits, such as f1", name));
    }
}

std::string made_by(const Directive &directive) {
    return look_up(signatures(), directive.name).ends_with('n') ? directive.words.back() : "";
}

std::vector<std::string> put_on_the_heap(const PipelineCase &pipeline) {
    std::vector<std::string> funcs;
    for (const Directive &directive : pipeline.schedule) {
        if (directive.name == "compute_root" || directive.name == "compute_at") {
            funcs.push_back(directive.stage);
        }
    }
    for (const Directive &directive : pipeline.schedule) {
        if (directive.name == "store_in") {
            std::erase(funcs, directive.stage);
        }
    }
    return funcs;
}

std::set<std::string> features_of(const PipelineCase &pipeline) {
    std::set<std::string> features;
    const auto note = [&](bool present, const char *feature) {
        if (present) {
            features.insert(feature);
        }
    };
    for (const Directive &directive : pipeline.schedule) {
        features.insert(directive.name == "split" ? "split " + directive.words.back() : directive.name);
        note(directive.name == "store_in" && directive.words[0] == "GPUShared", "shared memory");
    }
    for (const FuncSpec &func : pipeline.funcs) {
        note(pipeline.is_inlined(func), "inline");
        note(func.external.has_value(), "extern stage");
        note(func.values.size() > 1, "tuple");
        for (const auto &[feature, intrinsic] : counted_intrinsics) {
            note(has_intrinsic(func, intrinsic), feature);
        }
        for (const Update &update : func.updates) {
            features.insert("update");
            note(update.where.defined(), "where");
        }
    }
    for (const InputSpec &input : pipeline.inputs) {
        note(!input.boundary.empty(), input.boundary.c_str());
        note(input.special_floats, "special floats");
    }
    for (const Run &run : pipeline.runs) {
        for (const ParamSpec &param : pipeline.params) {
            const Num &value = run.params.at(param.name);
            note(is_near_a_limit(param.type, value), "Param near a limit");
            note(!std::isfinite(value.real()), "special floats");
            note(!run.before.empty(), "filled cache");
        }
    }
    note(pipeline.strict_float, "strict_float");
    return features;
}

std::set<std::string> all_features(bool with_gpu) {
    std::set<std::string> features{
        "inline",         "extern stage",       "tuple",       "update", "where", "strict_float",
        "special floats", "Param near a limit", "filled cache"};
    for (const auto &[feature, intrinsic] : counted_intrinsics) {
        features.insert(feature);
    }
    features.insert(boundaries.begin(), boundaries.end());
    for (const auto &[name, kinds] : signatures()) {
        if (name != "split" && (with_gpu || !name.starts_with("gpu_"))) {
            features.insert(name);
        }
    }
    for (const auto &[name, strategy] : tail_strategies) {
        features.insert(fmt::format("split {}", name));
    }
    if (with_gpu) {
        features.insert("shared memory");
    }
    return features;
}

} // namespace boundsmith::fuzz
