// The symbols that stand in front of libHalide's. This library needs no Halide, so any process may load it.
// It touches no argument until it knows which Halide is calling.
#include "src/interpose/arguments.h"
#include "src/interpose/front/dispatch.h"
#include "src/interpose/front/query_clock.h"
#include "src/interpose/front/steering.h"
#include "src/interpose/front/watching.h"
#include "src/interpose/wrappers.h"

namespace Halide::Internal {
namespace {

using boundsmith::WatchedPass;

template <auto own, void *(*find)(const char *)>
auto namesake() {
    static const auto found =
        reinterpret_cast<decltype(own)>(find(boundsmith::symbol_of(reinterpret_cast<void *>(own))));
    return found;
}

template <auto own>
auto in_force() {
    return boundsmith::is_engine_in_force()
               ? namesake<own, boundsmith::in_engine>()
               : namesake<own, boundsmith::in_halide>();
}

template <auto own>
auto answering() {
    return boundsmith::has_recorder() ? namesake<own, boundsmith::in_recorder>() : in_force<own>();
}

thread_local bool needs_stocks_solver = false;

thread_local boundsmith::PassWatcher *watcher = nullptr;

constexpr std::string_view wrapper_prefix = "boundsmith_around_";

bool is_repaired(const char *wrapper_name) {
    const std::string_view pass = std::string_view(wrapper_name).substr(wrapper_prefix.size());
    if (!boundsmith::has_recorder() || pass == "lower") {
        return boundsmith::is_engine_in_force();
    }
    static const auto ask = reinterpret_cast<decltype(&boundsmith_repairs_pass)>(
        boundsmith::in_recorder("boundsmith_repairs_pass"));
    return ask(std::string(pass).c_str());
}

bool is_lowered_apart(const std::function<Module()> &lower) {
    return reinterpret_cast<decltype(&boundsmith_lower_apart)>(
        boundsmith::in_recorder("boundsmith_lower_apart"))(lower);
}

// The engine's own work is timed as its queries are, and Halide's is not.
template <auto own, class Wrapper, bool is_for_the_sanitizer, class Pass, class... Arguments>
auto run_wrapped(const char *wrapper_name, Pass pass, Arguments &...arguments) {
    const bool has_the_engine = is_repaired(wrapper_name);
    if (!has_the_engine && !(is_for_the_sanitizer && boundsmith::is_sanitizing())) {
        return pass(arguments...);
    }
    static auto *const wrapper = reinterpret_cast<Wrapper *>(boundsmith::in_engine(wrapper_name));
    const boundsmith::QueryClock ours(true);
    const auto untimed = [&](auto &&...given) {
        const boundsmith::QueryClock halides(ours.was_running());
        return pass(given...);
    };
    return wrapper({untimed, watcher != nullptr, has_the_engine, boundsmith::tally_fall_back}, arguments...);
}

constexpr WatchedPass watched_as(std::string_view pass) {
    return pass == "sliding_window"     ? WatchedPass::sliding_window
           : pass == "add_image_checks" ? WatchedPass::add_image_checks
           : pass == "storage_folding"
               ? WatchedPass::storage_folding
               : WatchedPass::none;
}

template <auto own, class Wrapper, bool is_for_the_sanitizer, WatchedPass watched, class... Arguments>
auto run_pass(const char *wrapper_name, Arguments &...arguments) {
    if constexpr (watched != WatchedPass::none) {
        using boundsmith::argument_of_type;
        Stmt result = run_wrapped<own, Wrapper, is_for_the_sanitizer>(
            wrapper_name, namesake<own, boundsmith::in_halide>(), arguments...);
        if (watcher != nullptr) {
            watcher->saw({watched, *argument_of_type<Stmt>(arguments...), result,
                          *argument_of_type<std::map<std::string, Function>>(arguments...),
                          argument_of_type<FuncValueBounds>(arguments...)});
        }
        return result;
    } else {
        // The recorder stands in front of the whole of lowering, to start its watch, and of the one pass that
        // makes queries whose answers it does not read.
        constexpr bool is_lowering = std::same_as<decltype(own(arguments...)), Module>;
        // NOLINTNEXTLINE(misc-const-correctness): it changes only for lowering.
        bool is_recorded =
            boundsmith::has_recorder() &&
            (is_lowering || std::string_view(wrapper_name).ends_with("bound_small_allocations"));
        if constexpr (is_lowering) {
            const auto record = [&] { return namesake<own, boundsmith::in_recorder>()(arguments...); };
            if (is_recorded && !boundsmith::is_sanitizing()) {
                return record();
            }
            is_recorded = is_recorded && !is_lowered_apart(record);
        }
        return run_wrapped<own, Wrapper, is_for_the_sanitizer>(
            wrapper_name,
            is_recorded ? namesake<own, boundsmith::in_recorder>() : namesake<own, boundsmith::in_halide>(),
            arguments...);
    }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)

#define FORWARD(Result, name, parameters, arguments)                                                         \
    Result name parameters {                                                                                 \
        return in_force<BOUNDSMITH_OWN(Result, name, parameters)>() arguments;                               \
    }

#define QUERY(Result, name, parameters, arguments)                                                           \
    Result name parameters {                                                                                 \
        const auto answer = answering<BOUNDSMITH_OWN(Result, name, parameters)>();                           \
        const boundsmith::QueryClock clock(true);                                                            \
        clock.count_a_query();                                                                               \
        return answer arguments;                                                                             \
    }

#define RANGE_QUERY(Result, name, parameters, arguments, files)                                              \
    Result name parameters {                                                                                 \
        constexpr auto own = BOUNDSMITH_OWN(Result, name, parameters);                                       \
        const auto answer = needs_stocks_solver ? namesake<own, boundsmith::in_halide>() : answering<own>(); \
        const boundsmith::QueryClock clock(true);                                                            \
        clock.count_a_query();                                                                               \
        return answer arguments;                                                                             \
    }

#define WITH_STOCKS_SOLVER(Result, name, parameters, arguments)                                              \
    Result name parameters {                                                                                 \
        const ScopedValue<bool> meanwhile(needs_stocks_solver, true);                                        \
        return namesake<BOUNDSMITH_OWN(Result, name, parameters), boundsmith::in_halide>() arguments;        \
    }

#define WRAP(is_for_the_sanitizer, Result, name, parameters, arguments, caller)                              \
    Result name parameters {                                                                                 \
        return run_pass<BOUNDSMITH_OWN(Result, name, parameters), decltype(boundsmith_around_##name),        \
                        is_for_the_sanitizer, watched_as(#name)>(                                            \
            "boundsmith_around_" #name, BOUNDSMITH_UNWRAP arguments);                                        \
    }
#define WRAP_FOR_BOTH(...) WRAP(true, __VA_ARGS__)
#define WRAP_FOR_THE_ENGINE(...) WRAP(false, __VA_ARGS__)

BOUNDSMITH_QUERIES(QUERY)
BOUNDSMITH_CHANGING_QUERIES(QUERY)
BOUNDSMITH_RANGE_QUERIES(RANGE_QUERY)
BOUNDSMITH_USERS_OF_STOCKS_SOLVER(WITH_STOCKS_SOLVER)
BOUNDSMITH_OTHER_SYMBOLS(FORWARD)
BOUNDSMITH_PASSES_FOR_BOTH(WRAP_FOR_BOTH)
BOUNDSMITH_PASSES_FOR_THE_ENGINE(WRAP_FOR_THE_ENGINE)

// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)

bool Box::maybe_unused() const {
    static const auto find = boundsmith::is_engine_in_force() ? boundsmith::in_engine : boundsmith::in_halide;
    static const auto answer = reinterpret_cast<bool (*)(const Box *)>(find(boundsmith::maybe_unused_symbol));
    return answer(this);
}

} // namespace Halide::Internal

void boundsmith_watch(boundsmith::PassWatcher *watcher) {
    Halide::Internal::watcher = watcher;
}
