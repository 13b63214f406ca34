// Holds a result against its published JSON Schema.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace boundsmith::report {

// Keeps only what schemas/KIND.schema.json names, with no null, and of each path only the file's name. Throws
// std::invalid_argument, which names the field that does not fit.
nlohmann::json cut_to_schema(const nlohmann::json &result, const std::string &kind);

} // namespace boundsmith::report
