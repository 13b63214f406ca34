#include "src/boxes/deduced_box.h"

#include "rules/boxes.h"
#include "rules/operators.h"
#include "src/bounds/leaves.h"
#include "src/ir/children.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using types::int32;

Deduced truth_of(const Expr &condition) {
    return is_literal(condition)
               ? literal_interval(condition)
               : point_interval(condition, limits(types::boolean));
}

Expr used_or_true(const DeducedBox &region) {
    return region.used.defined() ? region.used : ir::const_true();
}

template <class Combine>
std::vector<Deduced> by_dimension(const DeducedBox &a, const DeducedBox &b, Combine combine) {
    if (a.dimensions.size() != b.dimensions.size()) {
        throw Halide::InternalError(
            "boundsmith: boxes of " + std::to_string(a.dimensions.size()) + " and " +
            std::to_string(b.dimensions.size()) + " dimensions cannot be merged\n");
    }
    std::vector<Deduced> dimensions;
    dimensions.reserve(a.dimensions.size());
    for (size_t i = 0; i < a.dimensions.size(); i++) {
        dimensions.push_back(combine(a.dimensions[i], b.dimensions[i].sharing_with(a.dimensions[i])));
    }
    return dimensions;
}

bool are_opposite(const Expr &a, const Expr &b) {
    const auto negates = [](const Expr &negation, const Expr &of) {
        return negation.as<ir::Not>() != nullptr && ir::graph_equal(negation.as<ir::Not>()->a, of);
    };
    return negates(a, b) || negates(b, a);
}

Expr simplified_use(const Expr &used) {
    const Expr simple = ir::simplify(used);
    return ir::is_const_one(simple) ? Expr() : simple;
}

// Halide works out max + 1 - min in int32, and refuses a program in which constants overflow.
bool has_room(const Interval &dimension) {
    const Range whole = limits(int32);
    const Cond at_limit =
        (dimension.lo.is_constant() && dimension.lo.range.lo == whole.lo) ||
        (dimension.hi.is_constant() && dimension.hi.range.hi == whole.hi);
    const Cond too_wide =
        dimension.lo.is_constant() && dimension.hi.is_constant() &&
        abs(dimension.hi.range.hi - dimension.lo.range.lo) >= whole.hi;
    return (!at_limit && !too_wide).is_true();
}

void collect_names(const Expr &expr, std::vector<const std::string *> &names) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        names.push_back(&variable->name);
    }
    for_each_child(expr, [&](const Expr &child) { collect_names(child, names); });
}

bool names_any(const Expr &expr, const std::vector<const std::string *> &names) {
    return has_node<ir::Variable>(expr, [&](const ir::Variable &variable) {
        return std::any_of(names.begin(), names.end(), [&](const std::string *name) {
            return *name == variable.name;
        });
    });
}

// The simplifier can make nothing of the lesser or the greater of two bounds with no name in common.
bool is_settled(const Bound &bound) {
    constexpr size_t largest_searched = 4096;
    const auto are_unrelated = [&](const auto *node) {
        std::vector<const std::string *> names;
        if (node == nullptr || !is_no_larger_than(node->b, 8) ||
            !is_no_larger_than(node->a, largest_searched)) {
            return false;
        }
        collect_names(node->b, names);
        return !names.empty() && !names_any(node->a, names);
    };
    return are_unrelated(bound.node.as<ir::Min>()) || are_unrelated(bound.node.as<ir::Max>());
}

} // namespace

bool is_usable(const Deduced &dimension) {
    return (dimension->lo.present && dimension->hi.present).is_true() && has_room(*dimension);
}

DeducedBox deduced_from(const Box &box) {
    DeducedBox region{box.used.defined() && !ir::is_const_one(box.used) ? box.used : Expr(), {}};
    region.dimensions.reserve(box.size());
    for (const HalideInterval &dimension : box.bounds) {
        region.dimensions.push_back(dimension_from(dimension));
    }
    return region;
}

Box to_box(const DeducedBox &region, const Abbreviations *abbreviations) {
    const auto spelled = [&](const Bound &bound) {
        return abbreviations != nullptr ? abbreviations->spelled_out(bound.expr()) : bound.expr();
    };
    Box box;
    box.used = region.used;
    for (const Deduced &deduced : region.dimensions) {
        const Interval &dimension = *deduced;
        HalideInterval bounds = HalideInterval::everything();
        if (has_room(dimension)) {
            bounds.min = dimension.lo.present.is_true() ? spelled(dimension.lo) : bounds.min;
            bounds.max =
                dimension.is_point().is_true() ? bounds.min
                : dimension.hi.present.is_true()
                    ? spelled(dimension.hi)
                    : bounds.max;
        }
        box.push_back(bounds);
    }
    return box;
}

DeducedBox merged(const DeducedBox &a, const DeducedBox &b) {
    const auto hull = [](const Deduced &x, const Deduced &y) { return Deduced::by(box::hull, int32, x, y); };
    const auto sometimes = [&](const Deduced &x, const Deduced &y) {
        return Deduced::by(box::merge, int32, truth_of(b.used), x, y);
    };
    if (a.used.defined() == b.used.defined() && (!a.used.defined() || ir::graph_equal(a.used, b.used))) {
        return {a.used, by_dimension(a, b, hull)};
    }
    if (!a.used.defined()) {
        return {{}, by_dimension(a, b, sometimes)};
    }
    if (!b.used.defined()) {
        return merged(b, a);
    }
    if (are_opposite(a.used, b.used)) {
        const DeducedBox if_true{{}, a.dimensions};
        const DeducedBox if_false{{}, b.dimensions};
        return chosen(a.used, &if_true, &if_false);
    }
    const DeducedBox with_a{{}, by_dimension(a, b, sometimes)};
    return chosen(a.used, &with_a, &b);
}

DeducedBox chosen(const Expr &condition, const DeducedBox *if_true, const DeducedBox *if_false) {
    if (if_true == nullptr || if_false == nullptr) {
        const DeducedBox &only = if_true != nullptr ? *if_true : *if_false;
        const Expr taken = if_true != nullptr ? condition : ir::Not::make(condition);
        return {only.used.defined() ? ir::And::make(only.used, taken) : taken, only.dimensions};
    }
    const auto choose = [&](const Deduced &x, const Deduced &y) {
        return Deduced::by(ops::select, int32, truth_of(condition), x, y);
    };
    const bool is_always_used = !if_true->used.defined() && !if_false->used.defined();
    const Expr used =
        is_always_used
            ? Expr()
            : simplified_use(ir::Select::make(condition, used_or_true(*if_true), used_or_true(*if_false)));
    return {used, by_dimension(*if_true, *if_false, choose)};
}

DeducedBox tidied(DeducedBox region, const DeducedBox &a, const DeducedBox &b) {
    for (size_t i = 0; i < region.dimensions.size(); i++) {
        const auto is_new = [&](Bound Interval::*which) {
            const Bound &bound = (*region.dimensions[i]).*which;
            return !(same(bound, (*a.dimensions[i]).*which) || same(bound, (*b.dimensions[i]).*which))
                        .is_true() &&
                   !is_settled(bound);
        };
        region.dimensions[i] = region.dimensions[i].simplified(is_new(&Interval::lo), is_new(&Interval::hi));
    }
    return region;
}

} // namespace boundsmith
