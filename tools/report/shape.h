// What the page needs of each kind of result, which shapes.json states.
//
// There, a string is a kind of scalar or the name of another shape, and [S] is a list of S. A key that ends
// in "?" may be null or absent, and the key "*" stands for any.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace boundsmith::report {

// Keeps only what the shape names. Throws std::invalid_argument, which names the field that does not fit.
nlohmann::json cut_to_shape(const nlohmann::json &result, const std::string &shape);

} // namespace boundsmith::report
