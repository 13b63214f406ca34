#include "verifier/counterexample.h"

#include <cstring>
#include <sstream>

namespace boundsmith {

std::string gist_of(const Halide::Error &error) {
    const std::string text = error.what();
    const size_t label = text.find("Error: ");
    const size_t start = label == std::string::npos ? 0 : label + std::strlen("Error: ");
    return text.substr(start, text.find('
', start) - start);
}

std::string to_string(const Expr &expr) {
    std::ostringstream text;
    text << expr;
    return text.str();
}

std::string to_string(const Counterexample::Bounds &bounds) {
    return "[" + (bounds.lo ? bounds.lo->to_string() : "-inf") + ", " +
           (bounds.hi ? bounds.hi->to_string() : "inf") + "]";
}

} // namespace boundsmith
