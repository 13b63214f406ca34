#include "tools/report/schema.h"

#include "tools/report/carried_files.h"

#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <filesystem>
#include <span>

namespace boundsmith::report {
namespace {

using nlohmann::json;

// With each reference replaced by what it names.
json schema_at(const std::string &reference) {
    const size_t mark = reference.find('#');
    const json::parser_callback_t resolve = [](int, json::parse_event_t event, json &part) {
        if (event == json::parse_event_t::object_end && part.contains("$ref")) {
            part = schema_at(part.at("$ref"));
        }
        return true;
    };
    const json whole = json::parse(carried_files.at("schemas/" + reference.substr(0, mark)));
    return json::parse(whole.at(json::json_pointer(reference.substr(mark + 1))).dump(), resolve);
}

const json *schema_of_member(const json &schema, const std::string &key) {
    if (schema.contains("properties") && schema.at("properties").contains(key)) {
        return &schema.at("properties").at(key);
    }
    return schema.contains("additionalProperties") ? &schema.at("additionalProperties") : nullptr;
}

// It goes no deeper than the schema, however deep the value is.
json cut(const json &value, const json &schema) {
    json kept = value.is_structured() ? json(value.type()) : value;
    if (value.is_object()) {
        for (const auto &[key, member] : value.get_ref<const json::object_t &>()) {
            if (const json *part = schema_of_member(schema, key); part != nullptr && !member.is_null()) {
                kept[key] = cut(member, *part);
            }
        }
    } else if (value.is_array() && schema.contains("items")) {
        for (const json &element : value) {
            kept.push_back(cut(element, schema.at("items")));
        }
    } else if (value.is_string() && schema.contains("x-path")) {
        // A page is passed around, so it leaves out where its maker keeps things.
        kept = std::filesystem::path(value.get<std::string>()).filename().string();
    }
    return kept;
}

// The validator gives the place as "<root>", "[splits]", "[0]", and does not say which type it wanted.
std::string complaint(const valijson::ValidationResults::Error &error, const json *schema) {
    std::string place;
    for (const std::string &step : std::span(error.context).subspan(1)) {
        const std::string key = step.substr(1, step.size() - 2);
        const bool is_element = schema->contains("items");
        place += is_element ? step : (place.empty() ? "" : ".") + key;
        schema = is_element ? &schema->at("items") : schema_of_member(*schema, key);
    }
    if (error.description.find("'type'") == std::string::npos) {
        return place + (place.empty() ? "" : ": ") + error.description;
    }
    const std::string type = schema->at("type").front();
    return place +
           (type == "string" || type == "number" || type == "boolean" ? " is not a " : " is not an ") + type;
}

} // namespace

json cut_to_schema(const json &result, const std::string &kind) {
    using Adapter = valijson::adapters::NlohmannJsonAdapter;
    const json written = schema_at(kind + ".schema.json#");
    valijson::Schema schema;
    valijson::SchemaParser().populateSchema(Adapter(written), schema);
    json kept = cut(result, written);
    if (valijson::ValidationResults errors; !valijson::Validator().validate(schema, Adapter(kept), &errors)) {
        throw std::invalid_argument("it is damaged: " + complaint(*errors.begin(), &written));
    }
    return kept;
}

} // namespace boundsmith::report
