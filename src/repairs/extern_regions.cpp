#include "src/repairs/extern_regions.h"

#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// The call that gives the outer region's last point, if this is `first + min(0, outer_last - last)`.
const ir::Call *outer_end_in(const Expr &value) {
    const auto *shifted = value.as<ir::Add>();
    const auto *shift = shifted != nullptr ? shifted->b.as<ir::Min>() : nullptr;
    const auto *room = shift != nullptr ? shift->b.as<ir::Sub>() : nullptr;
    const auto *end = room != nullptr ? room->a.as<ir::Call>() : nullptr;
    const auto *query =
        end != nullptr && end->name == ir::Call::buffer_get_max ? end->args[0].as<ir::Variable>() : nullptr;
    return query != nullptr && query->name.ends_with(".outer_bounds_query") ? end : nullptr;
}

class Holder : public ir::IRMutator {
public:
    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    ir::Stmt visit(const ir::LetStmt *let) override {
        const ir::Call *last = let->name.ends_with(".min") ? outer_end_in(let->value) : nullptr;
        if (last == nullptr) {
            return IRMutator::visit(let);
        }
        const Expr first = ir::Call::make(last->type, ir::Call::buffer_get_min, last->args, last->call_type);
        return ir::LetStmt::make(let->name, Halide::max(let->value, first), mutate(let->body));
    }
};

} // namespace

ir::Stmt with_extern_regions_inside(const ir::Stmt &stmt, const FuncsByName &funcs) {
    const auto is_extern = [](const auto &entry) { return entry.second.has_extern_definition(); };
    return std::ranges::any_of(funcs, is_extern) ? mutated(Holder(), stmt) : stmt;
}

} // namespace boundsmith
