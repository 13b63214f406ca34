// The members of Halide's that define and schedule Funcs. Each tells the locator, and then is Halide's own.
#include "src/interpose/front/dispatch.h"
#include "src/interpose/front/marking.h"
#include "src/ir/halide_version.h"

#include <bit>

namespace boundsmith {
namespace {

template <class Owner>
void tell_the_locator(const Owner *owner, const char *what) {
    constexpr const char *symbol =
        std::same_as<Owner, Halide::Func> ? "boundsmith_mark_func"
        : std::same_as<Owner, Halide::Stage>
            ? "boundsmith_mark_stage"
            : "boundsmith_mark_function";
    static const auto mark = reinterpret_cast<void (*)(const Owner *, const char *)>(in_locator(symbol));
    if (mark != nullptr) {
        mark(owner, what);
    }
}

// The ABI passes such a value by its address. To copy it instead would need Halide's symbols.
template <class Parameter>
using AsPassed = std::conditional_t<std::is_trivially_copyable_v<Parameter>, Parameter, Parameter &>;

template <class Result, class Owner, class... Parameters>
auto halides_own(Result (Owner::*ours)(Parameters...)) {
    void *const address = std::bit_cast<std::array<void *, 2>>(ours).front();
    return reinterpret_cast<Result (*)(Owner *, AsPassed<Parameters>...)>(in_halide(symbol_of(address)));
}

} // namespace
} // namespace boundsmith

namespace Halide {

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)
#define MARKED(Result, Owner, name, parameters, ...)                                                         \
    Result Owner::name parameters {                                                                          \
        static const auto own =                                                                              \
            boundsmith::halides_own(static_cast<Result(Owner::*) parameters>(&Owner::name));                 \
        boundsmith::tell_the_locator(this, #name);                                                           \
        return own(this __VA_OPT__(, ) __VA_ARGS__);                                                         \
    }
BOUNDSMITH_MARKED_MEMBERS(MARKED)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)

} // namespace Halide
