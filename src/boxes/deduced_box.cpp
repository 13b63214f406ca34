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

Expr used_or_true(const Region &region) {
    return region.used.defined() ? region.used : ir::const_true();
}

template <class Combine>
std::vector<Deduced> side_by_side(const Region &a, const Region &b, Combine combine) {
    if (a.sides.size() != b.sides.size()) {
        throw Halide::InternalError(
            "boundsmith: boxes of " + std::to_string(a.sides.size()) + " and " +
            std::to_string(b.sides.size()) + " dimensions cannot be merged\n");
    }
    std::vector<Deduced> sides;
    sides.reserve(a.sides.size());
    for (size_t i = 0; i < a.sides.size(); i++) {
        sides.push_back(combine(a.sides[i], b.sides[i].sharing_with(a.sides[i])));
    }
    return sides;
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
bool has_room(const Interval &side) {
    const Range whole = limits(int32);
    const Cond at_limit =
        (side.lo.is_constant() && side.lo.range.lo == whole.lo) ||
        (side.hi.is_constant() && side.hi.range.hi == whole.hi);
    const Cond too_wide =
        side.lo.is_constant() && side.hi.is_constant() &&
        abs(side.hi.range.hi - side.lo.range.lo) >= whole.hi;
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

// The simplifier can make nothing of the lesser or the greater of two ends with no name in common.
bool is_settled(const End &end) {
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
    return are_unrelated(end.node.as<ir::Min>()) || are_unrelated(end.node.as<ir::Max>());
}

} // namespace

bool is_usable(const Deduced &side) {
    return (side->lo.present && side->hi.present).is_true() && has_room(*side);
}

Region region_from(const Box &box) {
    Region region{box.used.defined() && !ir::is_const_one(box.used) ? box.used : Expr(), {}};
    region.sides.reserve(box.size());
    for (const HalideInterval &side : box.bounds) {
        region.sides.push_back(side_from(side));
    }
    return region;
}

Box to_box(const Region &region, const Abbreviations *abbreviations) {
    const auto spelled = [&](const End &end) {
        return abbreviations != nullptr ? abbreviations->spelled_out(end.expr()) : end.expr();
    };
    Box box;
    box.used = region.used;
    for (const Deduced &deduced : region.sides) {
        const Interval &side = *deduced;
        HalideInterval ends = HalideInterval::everything();
        if (has_room(side)) {
            ends.min = side.lo.present.is_true() ? spelled(side.lo) : ends.min;
            ends.max =
                side.is_point().is_true() ? ends.min
                : side.hi.present.is_true()
                    ? spelled(side.hi)
                    : ends.max;
        }
        box.push_back(ends);
    }
    return box;
}

Region merged(const Region &a, const Region &b) {
    const auto hull = [](const Deduced &x, const Deduced &y) { return Deduced::by(box::hull, int32, x, y); };
    const auto sometimes = [&](const Deduced &x, const Deduced &y) {
        return Deduced::by(box::merge, int32, truth_of(b.used), x, y);
    };
    if (a.used.defined() == b.used.defined() && (!a.used.defined() || ir::graph_equal(a.used, b.used))) {
        return {a.used, side_by_side(a, b, hull)};
    }
    if (!a.used.defined()) {
        return {{}, side_by_side(a, b, sometimes)};
    }
    if (!b.used.defined()) {
        return merged(b, a);
    }
    if (are_opposite(a.used, b.used)) {
        const Region if_true{{}, a.sides};
        const Region if_false{{}, b.sides};
        return chosen(a.used, &if_true, &if_false);
    }
    const Region with_a{{}, side_by_side(a, b, sometimes)};
    return chosen(a.used, &with_a, &b);
}

Region chosen(const Expr &condition, const Region *if_true, const Region *if_false) {
    if (if_true == nullptr || if_false == nullptr) {
        const Region &only = if_true != nullptr ? *if_true : *if_false;
        const Expr taken = if_true != nullptr ? condition : ir::Not::make(condition);
        return {only.used.defined() ? ir::And::make(only.used, taken) : taken, only.sides};
    }
    const auto choose = [&](const Deduced &x, const Deduced &y) {
        return Deduced::by(ops::select, int32, truth_of(condition), x, y);
    };
    const bool is_always_used = !if_true->used.defined() && !if_false->used.defined();
    const Expr used =
        is_always_used
            ? Expr()
            : simplified_use(ir::Select::make(condition, used_or_true(*if_true), used_or_true(*if_false)));
    return {used, side_by_side(*if_true, *if_false, choose)};
}

Region tidied(Region region, const Region &a, const Region &b) {
    for (size_t i = 0; i < region.sides.size(); i++) {
        const auto is_new = [&](End Interval::*which) {
            const End &end = (*region.sides[i]).*which;
            return !(same(end, (*a.sides[i]).*which) || same(end, (*b.sides[i]).*which)).is_true() &&
                   !is_settled(end);
        };
        region.sides[i] = region.sides[i].simplified(is_new(&Interval::lo), is_new(&Interval::hi));
    }
    return region;
}

} // namespace boundsmith
