#include "verifier/eval/counterexample.h"

namespace boundsmith {

std::string to_string(const Counterexample::Bounds &bounds) {
    return "[" + (bounds.lo ? bounds.lo->to_string() : "-inf") + ", " +
           (bounds.hi ? bounds.hi->to_string() : "inf") + "]";
}

} // namespace boundsmith
