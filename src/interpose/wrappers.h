// What the engine does around some of Halide's passes. For each row of the table there is a function
// boundsmith_around_NAME, which takes Halide's own pass and then that pass's arguments.
#pragma once

#include "src/ir/halide_version.h"

#include <functional>

namespace boundsmith {

template <class Signature>
struct HalidePass {
    std::function<Signature> run;
    // Whether someone reads the statement that this gives, so that it must mean something as it stands.
    bool is_watched = false;
    // If not, stock's bounds are in force, and the wrapper is there only for the sanitizer.
    bool has_the_engine = true;
    // Is told of each fall-back, unless it is null.
    void (*count_fall_back)(const char *line) = nullptr;
};

// Whether this thread is inside Halide's lower().
bool is_lowering();

} // namespace boundsmith

// NOLINTBEGIN(bugprone-macro-parentheses,clang-diagnostic-return-type-c-linkage)
#define BOUNDSMITH_UNWRAP(...) __VA_ARGS__
#define BOUNDSMITH_DECLARE_WRAPPER(Result, name, parameters, arguments, caller)                              \
    using name##_pass = const boundsmith::HalidePass<Result parameters> &;                                   \
    extern "C" Result boundsmith_around_##name(name##_pass pass, BOUNDSMITH_UNWRAP parameters);

namespace Halide::Internal {
BOUNDSMITH_WRAPPED_PASSES(BOUNDSMITH_DECLARE_WRAPPER)
} // namespace Halide::Internal
// NOLINTEND(bugprone-macro-parentheses,clang-diagnostic-return-type-c-linkage)
