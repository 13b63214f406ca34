#include "src/ir/text.h"

#include <sstream>

namespace boundsmith {

std::string to_string(const Halide::Expr &expr) {
    std::ostringstream text;
    text << expr;
    return text.str();
}

std::string to_string(const Halide::Internal::Interval &bounds) {
    return "[" + (bounds.has_lower_bound() ? to_string(bounds.min) : "-inf") + ", " +
           (bounds.has_upper_bound() ? to_string(bounds.max) : "inf") + "]";
}

std::string gist_of(const Halide::Error &error) {
    constexpr std::string_view label = "Error: ";
    const std::string text = error.what();
    const size_t found = text.find(label);
    const size_t start = found == std::string::npos ? 0 : found + label.size();
    return text.substr(start, text.find('\n', start) - start);
}

} // namespace boundsmith
