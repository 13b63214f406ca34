#include "fuzz/generate/shared_memory.h"

#include "src/bounds/expr_bounds.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

constexpr int64_t tile = 8;
constexpr int64_t too_wide = 1 << 12;
// Of at most eight bytes each, and a few such Funcs and their shadows may share a kernel.
constexpr int64_t most_elements = 1024;

// When each coordinate and each Param ranges over so many values.
int64_t width_of(const Expr &index, int64_t reach) {
    IntervalScope scope;
    for_each_node(index, [&](const Expr &node) {
        if (const auto *variable = node.as<ir::Variable>();
            variable != nullptr && node.type() == Halide::Int(32)) {
            scope.push(variable->name, {0, static_cast<int>(reach) - 1});
        }
    });
    // A product grows with the place of the tile.
    const bool is_steady =
        !has_node<ir::Mul>(index, [](const ir::Mul &product) { return !ir::is_const(product.b); });
    const ir::Interval bounds = boundsmith::bounds_of_expr_in_scope(
        index, is_steady ? scope : IntervalScope::empty_scope(), {}, true);
    const std::optional<int64_t> least = ir::as_const_int(bounds.min);
    const std::optional<int64_t> most = ir::as_const_int(bounds.max);
    return least && most ? std::min(*most - *least + 1, too_wide) : too_wide;
}

// A guess at the longest side of what a tile needs.
int64_t reach_of(const PipelineCase &pipeline, const std::string &func) {
    int64_t widest = tile;
    for (const FuncSpec &other : pipeline.funcs) {
        std::vector<Expr> indices;
        for_each_expr(other, [&](const Expr &expr) {
            for_each_node(expr, [&](const Expr &node) {
                if (const ir::Call *read = as_read(node);
                    read != nullptr && Element::named(read->name).owner == func) {
                    indices.insert(indices.end(), read->args.begin(), read->args.end());
                }
            });
        });
        for (const Update &update : other.name == func ? other.updates : std::vector<Update>()) {
            indices.insert(indices.end(), update.site.begin(), update.site.end());
        }
        const int64_t theirs = indices.empty() || other.name == func ? tile : reach_of(pipeline, other.name);
        for (const Expr &index : indices) {
            widest = std::max(widest, width_of(index, theirs));
        }
    }
    return widest;
}

} // namespace

bool fits_shared_memory(const PipelineCase &pipeline, const std::string &func) {
    const FuncSpec &spec = *pipeline.func(func);
    // The accesses may lie side by side, and not on top of each other.
    const auto side = static_cast<double>(2 * reach_of(pipeline, func));
    return std::pow(side, spec.dimensions) * static_cast<double>(spec.values.size()) <= most_elements;
}

} // namespace boundsmith::fuzz
