#include "src/bounds/abbreviations.h"

#include "rules/core/operator.h"
#include "src/bounds/share_through_lets.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr size_t largest_unsimplified = 40;
constexpr size_t largest_unnamed = 32;

} // namespace

Deduced Abbreviations::shortened(Deduced bounds) {
    Interval &interval = bounds.interval_;
    const bool is_point = interval.is_point().is_true();
    if (interval.type.is_opaque() || (is_point && !simplifies())) {
        return bounds;
    }
    interval.lo = shortened(std::move(interval.lo));
    interval.hi = is_point ? interval.lo : shortened(std::move(interval.hi));
    return is_point ? bounds : bounds.unified();
}

Bound Abbreviations::shortened(Bound bound) {
    if (!bound.is_symbolic().is_true() ||
        is_no_larger_than(bound.node, simplifies() ? largest_unsimplified : 1)) {
        return bound;
    }
    if (!simplifies()) {
        bound.node = name_for(share_through_lets(bound.node));
        return bound;
    }
    bound = simplified(std::move(bound));
    if (bound.is_symbolic().is_true() && !is_no_larger_than(bound.node, largest_unnamed)) {
        bound.node = name_for(bound.node);
    }
    return bound;
}

bool Abbreviations::is_large(const Bound &bound) const {
    const auto is_named = [&](const ir::Variable &variable) { return by_name_.contains(variable.name); };
    return bound.node.defined() &&
           (!is_no_larger_than(bound.node, largest_unsimplified) ||
            (simplifies() && has_node<ir::Variable>(bound.node, is_named)));
}

Expr Abbreviations::name_for(const Expr &value) {
    const auto [entry, is_new] = by_value_.emplace(value, named_.size());
    if (is_new) {
        named_.push_back({ir::unique_name('t'), value});
        by_name_.emplace(named_.back().name, entry->second);
    }
    return ir::Variable::make(value.type(), named_[entry->second].name);
}

void Abbreviations::collect_names(const Expr &expr, std::set<size_t> &found) const {
    if (const auto *variable = expr.as<ir::Variable>()) {
        if (const auto entry = by_name_.find(variable->name); entry != by_name_.end()) {
            found.insert(entry->second);
        }
    }
    for_each_child(expr, [&](const Expr &child) { collect_names(child, found); });
}

Expr Abbreviations::spelled_out(const Expr &bound) const {
    Expr whole = share_through_lets(bound);
    std::set<size_t> needed;
    if (!named_.empty()) {
        collect_names(whole, needed);
    }
    // A value mentions only earlier names, so the last goes innermost.
    while (!needed.empty()) {
        const Named &last = named_[needed.extract(std::prev(needed.end())).value()];
        collect_names(last.value, needed);
        whole = ir::Let::make(last.name, last.value, whole);
    }
    return whole;
}

} // namespace boundsmith
