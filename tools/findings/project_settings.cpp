#include "tools/findings/project_settings.h"

#include "tools/findings/quantities.h"
#include "verifier/support/files.h"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <ranges>

namespace boundsmith::findings {
namespace {

std::filesystem::path nearest_settings() {
    for (std::filesystem::path folder = std::filesystem::current_path();; folder = folder.parent_path()) {
        if (std::error_code absent; std::filesystem::exists(folder / "boundsmith.toml", absent)) {
            return folder / "boundsmith.toml";
        }
        if (folder == folder.root_path()) {
            return {};
        }
    }
}

[[noreturn]] void refuse_at(const toml::source_region &where, std::string_view reason) {
    throw std::invalid_argument(
        fmt::format("{}:{}: {}", where.path ? *where.path : "", where.begin.line, reason));
}

using KeyReaders = std::map<std::string_view, std::function<void(const toml::node &)>>;

// A reader throws std::domain_error with what its value must be.
void read_keys(const toml::table &table, const KeyReaders &readers) {
    for (const auto &[key, value] : table) {
        if (!readers.contains(key.str())) {
            refuse_at(key.source(), fmt::format("there is no key '{}' here; the keys are {}", key.str(),
                                                fmt::join(std::views::keys(readers), ", ")));
        }
        try {
            readers.at(key.str())(value);
        } catch (const std::domain_error &error) {
            refuse_at(value.source(), fmt::format("{} must be {}", key.str(), error.what()));
        }
    }
}

void need(bool holds, const std::string &what) {
    if (!holds) {
        throw std::domain_error(what);
    }
}

std::string text_in(const toml::node &value, const std::string &what = "some text in quotes") {
    std::string text = value.value_exact<std::string>().value_or("");
    need(text.find_first_not_of(" \t\r\n") != std::string::npos, what);
    return text;
}

template <class Parse>
auto quantity_in(const toml::node &value, Parse parse, const std::string &what) try {
    return parse(value.is_integer() ? std::to_string(value.value_or(int64_t{0})) : text_in(value, what));
} catch (const std::invalid_argument &) {
    throw std::domain_error(what);
}

std::map<std::string, Range> ranges_in(const toml::node &params) {
    need(params.is_table(), "a table, which starts with [params]");
    std::map<std::string, Range> ranges;
    for (const auto &[name, value] : *params.as_table()) {
        std::vector<Num> ends;
        for (const toml::node &end : value.is_array() ? *value.as_array() : toml::array()) {
            const double number = end.is_floating_point() ? end.value_or(0.0) : NAN;
            ends.push_back(end.is_integer() ? Num(end.value_or(int64_t{0})) : Num(number));
        }
        if (ends.size() != 2 || !std::isfinite(ends[0].real() + ends[1].real()) ||
            (ends[0] > ends[1]).is_true()) {
            refuse_at(
                value.source(),
                fmt::format("the range of {} must be two numbers in order, such as [0, 32]", name.str()));
        }
        ranges[std::string(name.str())] = {ends[0], ends[1]};
    }
    return ranges;
}

bool matches(const std::string &pattern, const std::string &text) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

Suppression suppression_in(const toml::table &table) {
    Suppression made;
    const auto into = [](std::string &text) {
        return [&text](const toml::node &value) { text = text_in(value); };
    };
    const auto read_kind = [&](const toml::node &value) {
        made.kind = text_in(value);
        std::vector<std::string> names;
        for (const Kind *kind : kinds::all) {
            names.insert(names.end(), kind != &kinds::unfinished ? 1 : 0, std::string(kind->name));
        }
        need(std::ranges::any_of(names, std::bind_front(matches, made.kind)),
             fmt::format("one of {}", fmt::join(names, ", ")));
    };
    read_keys(
        table,
        {{"kind", read_kind},
         {"pipeline", into(made.pipeline)},
         {"func", into(made.func)},
         {"file", into(made.file)},
         {"reason", into(made.reason)}});
    if (made.reason.empty() || table.size() < 2) {
        refuse_at(table.source(),
                  "a suppression needs a reason, and at least one of kind, pipeline, func and file");
    }
    return made;
}

toml::table parsed(const std::filesystem::path &file) try {
    constexpr size_t most_bytes = size_t{1} << 20U;
    return toml::parse(read_file(file, most_bytes), file.string());
} catch (const toml::parse_error &error) {
    refuse_at(error.source(), error.description());
}

} // namespace

ProjectSettings ProjectSettings::read(std::filesystem::path file) {
    ProjectSettings made;
    file = file.empty() ? nearest_settings() : file;
    if (file.empty()) {
        return made;
    }
    made.root =
        std::filesystem::is_regular_file(file) ? std::filesystem::absolute(file).parent_path() : made.root;
    const auto read_size = [&](const toml::node &value) {
        const int64_t size = value.value_exact<int64_t>().value_or(0);
        need(size >= 1 && size <= INT32_MAX, "a whole number from 1 to 2147483647");
        made.supported.max_size = static_cast<int>(size);
    };
    const auto read_names = [&](const toml::node &value) {
        const std::string what = R"(a list of names, such as ["codes", "no-asserts"])";
        need(value.is_array(), what);
        std::ranges::transform(*value.as_array(), std::back_inserter(made.assumed),
                               [&](const toml::node &name) { return text_in(name, what); });
    };
    const auto read_suppressions = [&](const toml::node &value) {
        need(value.is_array_of_tables(), "tables, each of which starts with [[suppress]]");
        for (const toml::node &one : *value.as_array()) {
            made.suppressions.push_back(suppression_in(*one.as_table()));
        }
    };
    read_keys(
        parsed(file),
        {{"format",
          [](const toml::node &value) {
              need(value.value_exact<int64_t>() == 1, "1, the format that this release reads");
          }},
         {"max-size", read_size},
         {"params", [&](const toml::node &value) { made.supported.params = ranges_in(value); }},
         {"assume", read_names},
         {"suppress", read_suppressions},
         {"budget",
          [&](const toml::node &value) {
              made.seconds = quantity_in(value, seconds_in, R"(a time, such as "5m")");
          }},
         {"memory",
          [&](const toml::node &value) {
              made.bytes = quantity_in(value, bytes_in, R"(an amount, such as "4G")");
          }},
         {"baseline", [&](const toml::node &value) {
              made.baseline = made.root / text_in(value, "a file's name in quotes");
          }}});
    return made;
}

void ProjectSettings::suppress(std::span<Finding> findings) const {
    for (Finding &finding : findings) {
        const auto found = std::ranges::find_if(suppressions, [&](const Suppression &one) {
            return matches(one.kind, std::string(finding.kind->name)) &&
                   matches(one.pipeline, finding.pipeline) &&
                   matches(one.func, finding.func.substr(0, finding.func.find('$'))) &&
                   matches(one.file, path_from(root, finding.place.file));
        });
        if (found != suppressions.end() && finding.can_be_accepted()) {
            finding.state = Finding::State::suppressed;
            finding.reason_to_suppress = found->reason;
        }
    }
}

} // namespace boundsmith::findings
