#include "fuzz/oracle/witness_run.h"

#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/built_pipeline.h"
#include "src/ir/halide_version.h"
#include "verifier/statements/saved_pipeline.h"
#include "verifier/statements/statement_evaluator.h"

#include <nlohmann/json.hpp>

#include <numeric>

namespace boundsmith::fuzz {
namespace {

uint64_t bits_in(const nlohmann::json &number, Halide::Type type) {
    const std::string text = number;
    const Num value = type.is_float() ? Num(std::stod(text)) : Num(Wide::parse(text).value_or(0));
    return from_halide(type).is_opaque() ? 0 : to_bits(from_halide(type), value);
}

void write_contents(const nlohmann::json &witness, const std::string &name, const halide_buffer_t &buffer) {
    for (const nlohmann::json &content : witness["contents"]) {
        std::vector<int> site;
        bool is_inside =
            content["input"] == name && std::cmp_equal(content["site"].size(), buffer.dimensions);
        for (size_t i = 0; is_inside && i < content["site"].size(); i++) {
            site.push_back(static_cast<int>(bits_in(content["site"][i], Halide::Int(32))));
            is_inside =
                site[i] >= buffer.dim[i].min && int64_t{site[i]} - buffer.dim[i].min < buffer.dim[i].extent;
        }
        if (is_inside) {
            const uint64_t bits = bits_in(content["value"], buffer.type);
            std::memcpy(buffer.address_of(site.data()), &bits, static_cast<size_t>(buffer.type.bytes()));
        }
    }
}

WitnessRun reading_of(const std::string &error, const std::string &func, Sought sought) {
    const harness::Result ending = harness::result_of_error(error);
    const bool is_stray = ending.verdict == harness::Verdict::stray_access;
    if (is_stray || ending.verdict == harness::Verdict::reported) {
        // A stray access of another buffer stops the run before it can show anything.
        const bool is_relevant =
            ending.detail.find(func) != std::string::npos ||
            (!is_stray && sought != Sought::stray_access && sought != Sought::stray_access_alone);
        return {true,
                !is_relevant
                    ? ""
                    : (is_stray ? "an access that the sanitizer stopped: " : "the sanitizer's report: ") +
                          ending.detail};
    }
    if (sought == Sought::failed_check && !error.empty()) {
        return {true, "the pipeline stops: " + error.substr(0, error.find('\n'))};
    }
    const bool is_too_large = error.starts_with("Out of memory") && harness::memory.complaint.empty();
    return {!is_too_large, harness::memory.complaint};
}

// A witness's buffers, with no memory yet, and its Params.
class Arguments {
public:
    Arguments(const Halide::Internal::LoweredFunc &entry, const nlohmann::json &symbols) {
        const auto symbol = [&](const std::string &name, Halide::Type type, const char *otherwise) {
            return bits_in(symbols.value(name, otherwise), type);
        };
        for (const Halide::Internal::LoweredArgument &argument : entry.args) {
            if (!argument.is_buffer()) {
                pointers_.push_back(&scalars_.emplace_back(symbol(argument.name, argument.type, "0")));
                continue;
            }
            harness::Region region;
            for (size_t i = 0; i < argument.dimensions; i++) {
                region.push_back(
                    {static_cast<int>(symbol(field_name(argument.name, "min", i), Halide::Int(32), "0")),
                     static_cast<int>(symbol(field_name(argument.name, "extent", i), Halide::Int(32), "1"))});
            }
            halide_buffer_t &buffer = owned_.emplace_back(as_runtime_type(argument.type), region).raw;
            buffers_.emplace_back(argument, buffer);
            pointers_.push_back(&buffer);
        }
    }

    const auto &buffers() const { return buffers_; }
    // False if it touched a guard page.
    bool pass_to(const harness::Pipeline &compiled) {
        return harness::Trap::call(compiled, pointers_.data());
    }

private:
    std::deque<harness::Buffer> owned_;
    std::deque<uint64_t> scalars_;
    std::vector<std::pair<const Halide::Internal::LoweredArgument &, halide_buffer_t &>> buffers_;
    std::vector<void *> pointers_;
};

// The fields that must change for each input to hold what a bounds query asks for. Z3 cannot know what an
// extern stage will ask.
Model inputs_enlarged(const harness::Pipeline &compiled, const Halide::Internal::LoweredFunc &entry,
                      const nlohmann::json &symbols) {
    const harness::Session session(0, compiled.alignment);
    harness::last_error.clear();
    const Arguments given(entry, symbols);
    Arguments asked(entry, symbols);
    Model changed;
    if (!asked.pass_to(compiled) || !harness::last_error.empty()) {
        return changed;
    }
    for (size_t place = 0; place < given.buffers().size(); place++) {
        const auto &[argument, buffer] = given.buffers()[place];
        for (size_t i = 0; argument.is_input() && i < argument.dimensions; i++) {
            const halide_dimension_t &has = buffer.dim[i];
            const halide_dimension_t &needs = asked.buffers()[place].second.dim[i];
            if (needs.min < has.min || int64_t{needs.min} + needs.extent > int64_t{has.min} + has.extent) {
                changed[field_name(argument.name, "min", i)] = needs.min;
                changed[field_name(argument.name, "extent", i)] = needs.extent;
            }
        }
    }
    return changed;
}

// A dimension whose stride the witness does not give lies outside the others. False if it is too large.
bool allocate(halide_buffer_t &buffer, const std::string &name, const nlohmann::json &symbols,
              bool is_aligned) {
    constexpr int64_t most = int64_t{1} << 30;
    const std::span sides(buffer.dim, static_cast<size_t>(buffer.dimensions));
    int64_t first = 0;
    int64_t span = 1;
    for (const bool is_given : {true, false}) {
        for (size_t i = 0; i < sides.size() && span < most; i++) {
            const std::string stride = field_name(name, "stride", i);
            if ((i == 0 || symbols.contains(stride)) == is_given) {
                sides[i].stride = static_cast<int>(
                    is_given ? bits_in(symbols.value(stride, "1"), Halide::Int(32))
                             : static_cast<uint64_t>(span));
                const int64_t reach = int64_t{sides[i].stride} * std::max(sides[i].extent - 1, 0);
                first += std::max<int64_t>(-reach, 0);
                span += std::abs(reach);
            }
        }
    }
    const double elements =
        std::accumulate(sides.begin(), sides.end(), 1.0, [](double all, const halide_dimension_t &side) {
            return all * std::max(side.extent, 0);
        });
    const bool is_empty = elements == 0;
    uint8_t *const memory =
        span < most && elements < most / 64.0
            ? harness::memory.take(
                  static_cast<size_t>(is_empty ? 0 : span * buffer.type.bytes()), name, is_aligned)
            : nullptr;
    buffer.host = memory != nullptr ? memory + (is_empty ? 0 : first * buffer.type.bytes()) : nullptr;
    return memory != nullptr;
}

// The seed chooses the poison, and the side that the guard pages are on. The sanitizer does not see an
// output that is never stored, so one that is suspected of that is filled with the seed and added to
// `outputs`.
WitnessRun run_once(const harness::Pipeline &compiled, const Halide::Internal::LoweredFunc &entry,
                    const nlohmann::json &witness, uint32_t seed, std::string &outputs) {
    const harness::Session session(seed, compiled.alignment);
    harness::last_error.clear();
    Arguments arguments(entry, witness["symbols"]);
    std::vector<const halide_buffer_t *> suspects;
    for (const auto &[argument, buffer] : arguments.buffers()) {
        // An input may have to be aligned, and then its end cannot touch a guard page.
        if (!allocate(buffer, argument.name, witness["symbols"], argument.is_output() || seed >= 2)) {
            return {};
        }
        const bool is_suspect =
            argument.is_output() && witness["sought"] == Sought::uncomputed_value &&
            argument.name.starts_with(witness["func"].get<std::string>());
        Halide::Runtime::Buffer<>(buffer).for_each_element([&](const int *site) {
            std::memset(buffer.address_of(site), is_suspect ? static_cast<int>(seed) : 0,
                        static_cast<size_t>(argument.type.bytes()));
        });
        if (is_suspect) {
            suspects.push_back(&buffer);
        }
        write_contents(witness, argument.name, buffer);
    }
    if (!arguments.pass_to(compiled)) {
        return {true, harness::memory.describe(harness::Trap::fault_address)};
    }
    for (const halide_buffer_t *suspect : harness::last_error.empty() ? suspects : decltype(suspects)()) {
        Halide::Runtime::Buffer<>(*suspect).for_each_element([&](const int *site) {
            outputs.append(reinterpret_cast<const char *>(suspect->address_of(site)),
                           static_cast<size_t>(suspect->type.bytes()));
        });
    }
    for (const auto &[argument, buffer] : arguments.buffers()) {
        harness::memory.give_back(buffer.number_of_elements() == 0 ? buffer.host : buffer.begin());
    }
    return reading_of(harness::last_error, witness["func"], witness["sought"]);
}

// Guard pages come after the sanitizer, since a later pass may be at fault.
std::vector<const char *> modes_for(Sought sought) {
    switch (sought) {
    case Sought::stray_access:
        return {"bounds,every-access", "0", "arithmetic,every-access"};
    case Sought::stray_access_alone:
        return {"bounds,every-access", "0"};
    case Sought::uncomputed_value:
        return {"values,every-access"};
    case Sought::race:
        return {"races,every-access"};
    case Sought::false_promise:
        return {"promises,every-access"};
    default:
        return {"0"};
    }
}

// Guard pages are only on the heap, and the sanitizer sees no race between the lanes of a vector.
void expose(Halide::Internal::Function func, Sought sought) {
    if (sought != Sought::race) {
        func.schedule().memory_type() = Halide::MemoryType::Heap;
        return;
    }
    for (size_t i = 0; i < func.updates().size(); i++) {
        for (Halide::Internal::Dim &loop : func.update(static_cast<int>(i)).schedule().dims()) {
            using Halide::Internal::ForType;
            loop.for_type = loop.for_type == ForType::Vectorized ? ForType::Parallel : loop.for_type;
        }
    }
}

WitnessRun run_with_each_seed(const harness::Pipeline &compiled, const Halide::Internal::LoweredFunc &entry,
                              const nlohmann::json &witness) {
    std::array<std::string, 4> outputs;
    for (uint32_t seed = 0; seed < outputs.size(); seed++) {
        if (WitnessRun run = run_once(compiled, entry, witness, seed, outputs.at(seed));
            !run.has_run || !run.shown.empty()) {
            return run;
        }
    }
    return {true,
            outputs[2] != outputs[3] ? "a part of the output depends on what its buffer held before" : ""};
}

WitnessRun run_in_each_mode(const Lowerer &lower, nlohmann::json witness) {
    Model enlarged;
    for (const char *mode : modes_for(witness["sought"])) {
        const Halide::Module module = lower("witness", mode);
        for (const Halide::Buffer<> &embedded : module.buffers()) {
            write_contents(witness, embedded.name(), *embedded.raw_buffer());
        }
        const Batch batch({module}, true);
        const Halide::Internal::LoweredFunc entry = module.get_function_by_name("witness");
        WitnessRun run = run_with_each_seed(batch.pipeline(0), entry, witness);
        if (run.shown.empty() && enlarged.empty() && harness::last_error.starts_with("Input buffer")) {
            enlarged = inputs_enlarged(batch.pipeline(0), entry, witness["symbols"]);
            for (const auto &[field, value] : enlarged) {
                witness["symbols"][field] = value.to_string();
            }
            run = run_with_each_seed(batch.pipeline(0), entry, witness);
        }
        if (!run.shown.empty()) {
            return {true, run.shown, enlarged};
        }
        // The witness as it was given has been refused, so it must not count as exact.
        if (!run.has_run) {
            return {!enlarged.empty()};
        }
    }
    return {true};
}

} // namespace

std::string witness_to_text(const PipelineWitness &witness, const std::string &func, Sought sought,
                            const Halide::Target &target) {
    nlohmann::json whole{
        {"func", func},
        {"sought", sought},
        {"target", target.to_string()},
        {"symbols", nlohmann::json::object()},
        {"contents", nlohmann::json::array()}};
    for (const auto &[name, value] : witness.symbols) {
        whole["symbols"][name] = value.to_string();
    }
    for (const PipelineWitness::Content &content : witness.contents) {
        std::vector<std::string> site;
        std::ranges::transform(content.site, std::back_inserter(site), &Num::to_string);
        whole["contents"].push_back(
            {{"input", content.input}, {"site", site}, {"value", content.value.to_string()}});
    }
    return whole.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_text(const WitnessRun &run) {
    nlohmann::json whole{
        {"has_run", run.has_run}, {"shown", run.shown}, {"enlarged", nlohmann::json::object()}};
    for (const auto &[field, value] : run.enlarged) {
        whole["enlarged"][field] = value.to_string();
    }
    return whole.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

WitnessRun witness_run_from(const std::string &text) {
    if (text.empty()) {
        return {};
    }
    const nlohmann::json whole = nlohmann::json::parse(text);
    WitnessRun run{whole["has_run"], whole["shown"]};
    for (const auto &[field, value] : whole["enlarged"].items()) {
        run.enlarged[field] = Wide::parse(value.get<std::string>()).value_or(0);
    }
    return run;
}

WitnessRun run_at_witness(const Lowerer &lower, const std::string &witness) {
    return run_in_each_mode(lower, nlohmann::json::parse(witness));
}

WitnessRun run_at_witness(const std::string &path, const std::string &witness, Halide::Target host) {
    using Halide::Target;
    const nlohmann::json values = nlohmann::json::parse(witness);
    const Target lowered_for(values["target"].get<std::string>());
    host.set_feature(Target::JIT);
    host.set_feature(Target::StrictFloat, lowered_for.has_feature(Target::StrictFloat));
    host.set_feature(Target::NoAsserts,
                     lowered_for.has_feature(Target::NoAsserts) && values["sought"] != Sought::failed_check);
    Halide::Pipeline pipeline = load_pipeline(path);
    std::vector<Halide::Internal::Function> outputs;
    std::ranges::transform(pipeline.outputs(), std::back_inserter(outputs), &Halide::Func::function);
    for (const auto &[name, func] : Halide::Internal::build_environment(outputs)) {
        if (name == values["func"].get<std::string>()) {
            expose(func, values["sought"]);
        }
    }
    const auto lower = [&](const std::string &name, const char *mode) {
        set_sanitizer_mode(mode);
        return Halide::Pipeline(pipeline.outputs(), pipeline.requirements())
            .compile_to_module(pipeline.infer_arguments(), name, host, Halide::LinkageType::ExternalPlusArgv);
    };
    return run_in_each_mode(lower, values);
}

} // namespace boundsmith::fuzz
