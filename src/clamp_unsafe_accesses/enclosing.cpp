#include "src/clamp_unsafe_accesses/enclosing.h"

#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"

#include <span>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

bool is_a_term_of(const std::string &name, const Expr &index) {
    if (const auto *sum = index.as<ir::Add>()) {
        return (is_a_term_of(name, sum->a) && !ir::expr_uses_var(sum->b, name)) ||
               (is_a_term_of(name, sum->b) && !ir::expr_uses_var(sum->a, name));
    }
    return index.as<ir::Variable>() != nullptr && index.as<ir::Variable>()->name == name;
}

} // namespace

bool Enclosing::stands_still(const Expr &base, size_t loop_depth) const {
    ir::Scope<> moving;
    moving.push(levels_[loop_depth].loop->name);
    const auto moves = [&](const Expr &expr) {
        return ir::expr_uses_vars(expr, moving) ||
               has_call(expr, [](const ir::Call &call) { return !call.is_pure(); });
    };
    for (const Level &level : std::span(levels_).subspan(loop_depth + 1)) {
        if (level.name != nullptr && moves(*level.value)) {
            moving.push(*level.name);
        } else if (level.name == nullptr &&
                   (level.loop == nullptr || moves(level.loop->min) || moves(far_limit_of(*level.loop)))) {
            return false;
        }
    }
    return !moves(base);
}

const ir::For *Enclosing::loop_of_taps(const Expr &index, size_t depth) const {
    for (size_t i = levels_.size(); i-- > depth;) {
        const ir::For *loop = levels_[i].loop;
        if (loop != nullptr && is_a_term_of(loop->name, index) &&
            stands_still(ir::substitute(loop->name, 0, index), i)) {
            return loop;
        }
    }
    return nullptr;
}

} // namespace boundsmith
