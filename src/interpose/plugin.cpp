#include "src/halide/plugin.h"

#include "rules/core/observer.h"
#include "src/engine/losses.h"

void boundsmith_observe(boundsmith::Observer *watcher) {
    boundsmith::observer = watcher;
}

bool boundsmith_fits_halide() {
    using Halide::Internal::Call;
    const auto is_named = [](Call::IntrinsicOp op, std::string_view name) {
        return Call::get_intrinsic_name(op) == name;
    };
    return is_named(Call::if_then_else, "if_then_else") &&
           is_named(Call::promise_clamped, "promise_clamped") && is_named(Call::widening_sub, "widening_sub");
}

void boundsmith_explaining(const Halide::Internal::FuncValueBounds &values,
                           const std::function<void()> &pass) {
    boundsmith::Losses::of_this_thread().explaining(values, pass);
}
