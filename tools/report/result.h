// What a command wrote under --json, known by its content.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>

namespace boundsmith::report {

struct Result {
    // Of its file or folder.
    std::string name;
    // The name of its schema.
    std::string kind;
    std::shared_ptr<const nlohmann::json> content;
};

// Throws std::invalid_argument, which names the cause.
Result parse_result(std::string name, const std::string &text);

} // namespace boundsmith::report
