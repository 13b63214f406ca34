#include "src/repairs/guarded_loads.h"

#include "src/ir/children.h"
#include "src/ir/halide_version.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

bool loads(const Expr &expr) {
    return has_node<ir::Load>(expr, [](const ir::Load & /*any*/) { return true; });
}

class Parter : public ir::IRMutator {
public:
    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    ir::Stmt visit(const ir::IfThenElse *test) override {
        if (test->else_case.defined() || test->condition.as<ir::And>() == nullptr ||
            !test->condition.type().is_scalar() || !loads(test->condition)) {
            return IRMutator::visit(test);
        }
        std::vector<Expr> parts;
        ir::split_into_ands(test->condition, parts);
        std::ranges::stable_partition(parts, std::not_fn(loads));
        ir::Stmt nested = mutate(test->then_case);
        for (const Expr &part : std::views::reverse(parts)) {
            nested = ir::IfThenElse::make(part, nested);
        }
        return nested;
    }
};

} // namespace

ir::Stmt with_loads_behind_their_guards(const ir::Stmt &stmt) {
    return mutated(Parter(), stmt);
}

} // namespace boundsmith
