#include "src/report/shape.h"

#include "src/report/carried_files.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace boundsmith::report {
namespace {

using nlohmann::json;

const json &shapes() {
    static const json all = json::parse(std::string(carried_files.at("src/report/shapes.json")));
    return all;
}

void require(bool fits, const std::string &place, const char *otherwise) {
    if (!fits) {
        throw std::invalid_argument("it is damaged: " + place + " " + otherwise);
    }
}

json cut(const json &value, const json &shape, const std::string &place);

json cut_named(const json &value, const std::string &name, const std::string &place) {
    if (name == "count") {
        require(value.is_number_unsigned(), place, "is not a count");
    } else if (name == "number") {
        require(value.is_number() && value.get<double>() >= 0, place, "is not a number of zero or more");
    } else if (name == "flag") {
        require(value.is_boolean(), place, "is not true or false");
    } else if (name == "text" || name == "file name") {
        require(value.is_string(), place, "is not a string");
    } else {
        return cut(value, shapes().at(name), place);
    }
    // A page is passed around, so it leaves out where its maker keeps things.
    return name == "file name" ? json(std::filesystem::path(value.get<std::string>()).filename().string())
                               : value;
}

json cut_object(const json &value, const json &shape, const std::string &place) {
    require(value.is_object(), place, "is not an object");
    const std::string prefix = place.empty() ? "" : place + ".";
    json kept = json::object();
    if (shape.contains("*")) {
        for (const auto &[key, member] : value.get_ref<const json::object_t &>()) {
            kept[key] = cut(member, shape.at("*"), prefix + key);
        }
        return kept;
    }
    for (const auto &[written, member_shape] : shape.get_ref<const json::object_t &>()) {
        const std::string key = written.substr(0, written.find('?'));
        const bool is_there = value.contains(key) && !value.at(key).is_null();
        require(is_there || written.ends_with('?'), prefix + key, "is missing");
        if (is_there) {
            kept[key] = cut(value.at(key), member_shape, prefix + key);
        }
    }
    return kept;
}

json cut(const json &value, const json &shape, const std::string &place) {
    if (shape.is_string()) {
        return cut_named(value, shape.get<std::string>(), place);
    }
    if (shape.is_object()) {
        return cut_object(value, shape, place);
    }
    require(value.is_array(), place, "is not a list");
    json kept = json::array();
    for (const json &element : value) {
        kept.push_back(cut(element, shape.front(), place + "[" + std::to_string(kept.size()) + "]"));
    }
    return kept;
}

} // namespace

json cut_to_shape(const json &result, const std::string &shape) {
    return cut_named(result, shape, "");
}

} // namespace boundsmith::report
