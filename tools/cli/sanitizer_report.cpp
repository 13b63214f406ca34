#include "tools/cli/sanitizer_report.h"

#include "src/ir/places.h"
#include "src/sanitizer/mode.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace boundsmith {
namespace {

using Halide::Internal::split_string;

Json numbers_in(const std::string &list) {
    return Json::parse("[" + list + "]");
}

Json ranges_in(const std::string &list) {
    const Json bounds = numbers_in(list);
    Json ranges = Json::array();
    for (size_t i = 0; i < bounds.size(); i += 2) {
        ranges.push_back({{"min", bounds.at(i)}, {"max", bounds.at(i + 1)}});
    }
    return ranges;
}

void add_field(Json &fault, const std::string &name, const std::string &value) {
    constexpr std::string_view of_origin = "origin_";
    if (name == "site") {
        fault[name] = numbers_in(value);
    } else if (name == "valid" || name == "computed") {
        fault[name] = ranges_in(value);
    } else if (name == "loop") {
        const size_t mark = value.rfind('=');
        fault["loops"].push_back(
            {{"name", value.substr(0, mark)}, {"value", Json::parse(value.substr(mark + 1))}});
    } else if (name.starts_with(of_origin)) {
        add_field(fault["origin"], name.substr(of_origin.size()), value);
    } else if (name != "format") {
        fault[name] = name == "stage" || name == "line" ? Json::parse(value) : Json(value);
    }
}

// A line that is cut short, or is from a later release, is a fault all the same.
Json fault_in(const std::string &line) {
    const std::vector<std::string> fields = split_string(line, "\t");
    Json bare{{"kind", "unknown"}, {"message", fields.front()}, {"buffer", ""}, {"loops", Json::array()}};
    Json fault = bare;
    try {
        for (size_t i = 1; i < fields.size() && fields[1] == "format=1"; i++) {
            const size_t mark = fields[i].find('=');
            add_field(fault, fields[i].substr(0, mark), fields[i].substr(mark + 1));
        }
    } catch (const Json::exception &) {
        return bare;
    }
    return fault;
}

} // namespace

std::pair<Json, std::set<std::string>> read_faults(const std::filesystem::path &file) {
    Json faults = Json::array();
    std::set<std::string> unchecked;
    std::map<Json, size_t> places;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        Json fault = fault_in(line);
        if (fault.at("kind") == sanitizer::unchecked_kind) {
            unchecked.insert(fault.at("message"));
            continue;
        }
        Json key = Json::array();
        for (const char *name : {"kind", "func", "stage", "buffer", "origin"}) {
            key.push_back(fault.value(name, Json()));
        }
        const size_t place = places.try_emplace(key, faults.size()).first->second;
        if (place == faults.size()) {
            faults.push_back(std::move(fault));
        }
        faults[place]["count"] = faults[place].value("count", size_t{0}) + 1;
    }
    return {faults, unchecked};
}

void print_unchecked(const std::set<std::string> &reasons) {
    for (const std::string &reason : reasons) {
        fmt::print(stderr, "boundsmith: undecided: {}\n", reason);
    }
}

std::string describe_faults(const Json &faults) {
    std::string text = fmt::format("boundsmith: the sanitizer found {}\n", counted(faults.size(), "fault"));
    for (const Json &fault : faults) {
        const auto count = fault.at("count").get<size_t>();
        text += fmt::format("  {}{}\n", fault.at("message").get<std::string>(),
                            count > 1 ? fmt::format(" (and {} more like it)", count - 1) : "");
        text += excerpt({fault.value("file", ""), fault.value("line", 0)});
    }
    const bool lacks_a_place =
        std::ranges::any_of(faults, [](const Json &fault) { return !fault.contains("file"); });
    return text + (lacks_a_place ? fmt::format("{}\n", how_to_get_places) : "");
}

} // namespace boundsmith
