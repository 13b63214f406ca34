#include "verifier/recorder/comparison.h"

#include "src/ir/children.h"
#include "src/ir/halide_version.h"
#include "src/ir/text.h"
#include "src/ir/unknown.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

constexpr size_t largest_simplified = 20'000;

HalideInterval simplified(const HalideInterval &bounds) {
    const auto simple = [](const Expr &bound) {
        return is_no_larger_than(bound, largest_simplified) ? ir::simplify(bound) : bound;
    };
    const Expr lo = simple(bounds.min);
    return {lo, bounds.max.same_as(bounds.min) ? lo : simple(bounds.max)};
}

bool are_alike(const HalideInterval &a, const HalideInterval &b) {
    return ir::graph_equal(a.min, b.min) && ir::graph_equal(a.max, b.max);
}

bool holds(const HalideInterval &outer, const HalideInterval &inner) {
    const auto is_ordered = [](const Expr &low, const Expr &high) {
        return ir::graph_equal(low, high) || (low.type() == high.type() && ir::can_prove(low <= high));
    };
    return (!outer.has_lower_bound() || (inner.has_lower_bound() && is_ordered(outer.min, inner.min))) &&
           (!outer.has_upper_bound() || (inner.has_upper_bound() && is_ordered(inner.max, outer.max)));
}

bool is_surely_wider(const HalideInterval &outer, const HalideInterval &inner) {
    return (inner.has_lower_bound() && (!outer.has_lower_bound() || ir::can_prove(outer.min < inner.min))) ||
           (inner.has_upper_bound() && (!outer.has_upper_bound() || ir::can_prove(inner.max < outer.max)));
}

std::vector<std::string> inputs_read_by(const HalideInterval &bounds) {
    std::set<std::string> reads;
    for (const Expr &bound : {bounds.min, bounds.max}) {
        has_node<ir::Call>(bound, [&](const ir::Call &call) {
            if (call.call_type == ir::Call::Image) {
                reads.insert(to_string(&call));
            }
            return false;
        });
    }
    return {reads.begin(), reads.end()};
}

// A box that is absent holds nothing.
HalideInterval dimension_of(const Comparison::Box &box, size_t dimension) {
    return dimension < box.size() ? box[dimension] : HalideInterval(1, 0);
}

HalideInterval truth(const Comparison::Box &box) {
    return {ir::const_false(), box.used.defined() ? box.used : ir::const_true()};
}

Expr bound_or_nothing(const Expr &bound) {
    return bound.type().is_handle() ? Expr() : bound;
}

} // namespace

std::vector<Enclosure> Comparison::given(const Scope &scope, const ir::Stmt &code) {
    struct Finder : ir::IRGraphVisitor {
        std::set<std::string> names;

        using IRGraphVisitor::visit;
        void visit(const ir::Variable *variable) override { names.insert(variable->name); }
        void visit(const ir::For *loop) override {
            names.insert({loop->name + loop_min_suffix, loop->name + loop_max_suffix});
            IRGraphVisitor::visit(loop);
        }
    } finder;
    code.accept(&finder);
    std::vector<Enclosure> around;
    for (const std::string &name : finder.names) {
        if (const HalideInterval *bounds = scope.find(name)) {
            around.push_back(
                {Role::ranged, name, bound_or_nothing(bounds->min), bound_or_nothing(bounds->max), true});
        }
    }
    return around;
}

std::optional<size_t> Comparison::open(const std::string &about, const std::string &func,
                                       const HalideInterval &claimed, const HalideInterval &other) {
    ClaimedInterval interval{
        about, func, "", "", claimed.is_bounded(), other.is_bounded(), inputs_read_by(claimed)};
    bool is_open = judges_all_ && !claimed.is_everything();
    if (!is_open && !are_alike(claimed, other)) {
        // Halide simplifies a bound before it uses it, and that is where some go wrong.
        const HalideInterval outer = simplified(claimed);
        const HalideInterval inner = simplified(other);
        is_open = !are_alike(outer, inner) && !(is_trusted_ && holds(outer, inner));
        record_.is_looser |= !is_open && !are_alike(outer, inner) && is_surely_wider(outer, inner);
    }
    if (is_open || !interval.lifted.empty()) {
        interval.claimed = to_string(simplified(claimed));
        interval.other = to_string(simplified(other));
        record_.intervals.push_back(interval);
    }
    return is_open ? std::optional(record_.intervals.size() - 1) : std::nullopt;
}

void Comparison::oblige(size_t interval, const std::vector<Enclosure> &around, const Expr &expr,
                        const HalideInterval &claimed, const HalideInterval &other) try {
    Obligation obligation = write_obligation(around, expr, claimed, other, belief_);
    obligation.interval = interval;
    if (written_.insert(to_line(Record{.obligations = {obligation}})).second) {
        record_.obligations.push_back(std::move(obligation));
    }
} catch (const Unwritable &) {
    record_.obstacle = "it has a type with no rules, or a constant that overflowed";
}

void Comparison::interval(
    const std::string &about, const std::string &func, const Expr &expr, const std::vector<Enclosure> &around,
    const HalideInterval &claimed, const HalideInterval &other) {
    if (const std::optional<size_t> interval = open(about, func, claimed, other)) {
        oblige(*interval, around, expr, simplified(claimed), simplified(other));
    }
}

void Comparison::boxes(const ir::Stmt &stmt, const Scope &scope, AccessKinds kinds, const std::string &only,
                       const Boxes &claimed, const Boxes &other) {
    struct Open {
        size_t interval;
        // Nothing for the condition under which the box is used.
        std::optional<size_t> dimension;
        HalideInterval claimed;
        HalideInterval other;
    };
    std::map<std::string, std::vector<Open>> opens;
    Boxes first = claimed;
    Boxes second = other;
    for (const auto &[func, box] : other) {
        first[func];
    }
    for (const auto &[func, box] : first) {
        const Box &theirs = second[func];
        for (size_t i = 0; i < std::max(box.size(), theirs.size()); i++) {
            if (const auto interval = open(func + ", dimension " + std::to_string(i), func,
                                           dimension_of(box, i), dimension_of(theirs, i))) {
                opens[func].push_back(
                    {*interval, i, simplified(dimension_of(box, i)), simplified(dimension_of(theirs, i))});
            }
        }
        if (const auto interval =
                box.maybe_unused() ? open(func + ", whether it is used", func, truth(box), truth(theirs))
                                   : std::nullopt) {
            opens[func].push_back({*interval, std::nullopt, truth(box), truth(theirs)});
        }
    }
    if (opens.empty()) {
        return;
    }
    if (const std::string unknown = first_unknown_in(stmt); !unknown.empty()) {
        record_.obstacle = "it has " + unknown + ", which this release of Boundsmith does not know";
    }
    for_each_access(
        stmt, given(scope, stmt), kinds,
        [&](const std::string &func, const std::vector<Expr> &site, const std::vector<Enclosure> &around) {
            for (const Open &one : only.empty() || func == only ? opens[func] : std::vector<Open>()) {
                const Expr expr =
                    one.dimension ? Halide::cast<int32_t>(site.at(*one.dimension)) : ir::const_true();
                oblige(one.interval, around, expr, one.claimed, one.other);
            }
        });
}

void Comparison::points_of(const std::vector<const Box *> &all_of, size_t dimension, size_t interval,
                           const Box &claimed, const Box &other) {
    const Expr point = ir::Variable::make(Halide::Int(32), "a.point");
    std::vector<Enclosure> around;
    for (const Box *box : all_of) {
        const HalideInterval bounds = dimension_of(*box, dimension);
        if (around.empty()) {
            around.push_back(
                {Role::ranged, "a.point", bound_or_nothing(bounds.min), bound_or_nothing(bounds.max), true});
        } else {
            const Expr is_inside =
                (bounds.has_lower_bound() ? bounds.min <= point : ir::const_true()) &&
                (bounds.has_upper_bound() ? point <= bounds.max : ir::const_true());
            around.push_back({Role::guard, "condition", ir::const_true(), is_inside});
        }
        around.push_back({Role::guard, "condition", ir::const_true(), truth(*box).max});
    }
    oblige(interval, around, point, dimension_of(claimed, dimension), dimension_of(other, dimension));
}

void Comparison::hull(const Box &a, const Box &b, const Box &claimed, const Box &other) {
    for (size_t i = 0; i < claimed.size(); i++) {
        if (const auto interval =
                open("dimension " + std::to_string(i), "", claimed[i], dimension_of(other, i))) {
            points_of({&a}, i, *interval, claimed, other);
            points_of({&b}, i, *interval, claimed, other);
        }
    }
}

void Comparison::intersection(const Box &a, const Box &b, const Box &claimed, const Box &other) {
    for (size_t i = 0; i < claimed.size(); i++) {
        if (const auto interval =
                open("dimension " + std::to_string(i), "", claimed[i], dimension_of(other, i))) {
            points_of({&a, &b}, i, *interval, claimed, other);
        }
    }
}

void Comparison::decision(bool safe, bool claimed, bool other) {
    record_.is_looser = claimed == safe && other != safe;
    if (claimed != safe && (other == safe || judges_all_)) {
        record_.obstacle = "it rests on a proof by Halide's simplifier";
    }
}

} // namespace boundsmith
