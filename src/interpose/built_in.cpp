// Where the engine is built into Halide, the callers of each wrapped pass are compiled to call one of these.
#include "src/interpose/wrappers.h"

namespace Halide::Internal {

// NOLINTBEGIN(bugprone-macro-parentheses,misc-use-internal-linkage,performance-unnecessary-value-param)
#define WRAP(Result, name, parameters, arguments, caller)                                                    \
    Result wrapped_##name parameters {                                                                       \
        return boundsmith_around_##name(                                                                     \
            {BOUNDSMITH_OWN(Result, name, parameters)}, BOUNDSMITH_UNWRAP arguments);                        \
    }

BOUNDSMITH_WRAPPED_PASSES(WRAP)
// NOLINTEND(bugprone-macro-parentheses,misc-use-internal-linkage,performance-unnecessary-value-param)

} // namespace Halide::Internal
