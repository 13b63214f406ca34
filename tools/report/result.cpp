#include "tools/report/result.h"

#include "tools/report/schema.h"

#include <nlohmann/json.hpp>

namespace boundsmith::report {
namespace {

using nlohmann::json;

json parse_json(const std::string &text) {
    if (text.find_first_not_of(" \t\r\n\xEF\xBB\xBF") == std::string::npos) {
        throw std::invalid_argument("it is empty");
    }
    try {
        return json::parse(text);
    } catch (const json::exception &error) {
        // Without the library's code for it, and without the token, which may be megabytes long.
        const std::string what = error.what();
        const std::string cause = what.substr(0, what.find("; last read")).substr(what.find(' ') + 1, 200);
        throw std::invalid_argument("it is not JSON, or is cut short: " + cause);
    }
}

void check_format(const json &result) {
    constexpr uint64_t known = 1;
    if (!result.contains("format") || !result.at("format").is_number_unsigned()) {
        throw std::invalid_argument("it is no result of Boundsmith's, since it has no format number");
    }
    if (const auto format = result.at("format").get<uint64_t>(); format != known) {
        throw std::invalid_argument(
            "it has format " + std::to_string(format) + ", and this release reads format " +
            std::to_string(known));
    }
}

std::string kind_of(const json &result) {
    if (result.contains("coverage")) {
        return "fuzz";
    }
    if (result.contains("sanitize")) {
        return "sanitize";
    }
    if (result.contains("command")) {
        return result.contains("pipelines") && !result.contains("lifted") ? "pipelines" : "check";
    }
    if (result.contains("supporting")) {
        return "prove";
    }
    if (result.contains("rows")) {
        return "audit";
    }
    if (result.contains("splits")) {
        return "splits";
    }
    throw std::invalid_argument("it is no result of prove, audit, check or fuzz, or of run --sanitize");
}

} // namespace

Result parse_result(std::string name, const std::string &text) {
    const json whole = parse_json(text);
    check_format(whole);
    const std::string kind = kind_of(whole);
    return {std::move(name), kind, std::make_shared<json>(cut_to_schema(whole, kind))};
}

} // namespace boundsmith::report
