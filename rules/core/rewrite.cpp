#include "rules/core/rewrite.h"

#include "rules/core/operator.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using types::int32;

template <class... Nodes>
std::pair<Expr, Expr> operands_among(const Expr &form) {
    std::pair<Expr, Expr> found;
    (..., (form.as<Nodes>() != nullptr ? found = {form.as<Nodes>()->a, form.as<Nodes>()->b} : found));
    return found;
}

std::pair<Expr, Expr> operands_of(const Expr &form) {
    return operands_among<ir::Add, ir::Sub, ir::Mul, ir::Div, ir::Min, ir::Max, ir::EQ, ir::NE, ir::LT,
                          ir::LE, ir::GT, ir::GE, ir::And, ir::Or>(form);
}

void add_wildcards(const Expr &form, std::vector<std::string> &names) {
    if (const auto *wildcard = form.as<ir::Variable>()) {
        if (std::ranges::find(names, wildcard->name) == names.end()) {
            names.push_back(wildcard->name);
        }
    } else if (form.as<ir::IntImm>() == nullptr) {
        const auto [a, b] = operands_of(form);
        add_wildcards(a, names);
        add_wildcards(b, names);
    }
}

std::vector<std::string> wildcards_in(const Expr &form) {
    std::vector<std::string> names;
    add_wildcards(form, names);
    return names;
}

Signature signature_for(const Expr &pattern, size_t arity) {
    Signature signature(from_halide(pattern.type()), {});
    for (size_t i = 0; i < arity; i++) {
        signature.push_back(int32);
    }
    return signature;
}

const Operator &operator_of(const Expr &form) {
    return **std::ranges::find_if(Operator::all(), [&](const Operator *op) {
        const Syntax &syntax = op->definition.syntax;
        return syntax.form == Syntax::Form::node && syntax.node_type == form.node_type();
    });
}

} // namespace

Expr Rewrite::wildcard(Role role, char name) {
    return ir::Variable::make(Halide::Int(32), {name, static_cast<char>('0' + static_cast<int>(role))});
}

Rewrite::Role Rewrite::role_of(const ir::Variable &wildcard) {
    return static_cast<Role>(wildcard.name.back() - '0');
}

Rewrite::Rewrite(const std::string &name, Expr from, Expr to, Expr when, Site site)
    : from_(std::move(from)), to_(std::move(to)), when_(std::move(when)), wildcards_(wildcards_in(from_)),
      rule_({.name = name,
             .signatures = {signature_for(from_, wildcards_.size())},
             .meaning = [this](const Signature & /*types*/,
                               std::span<const Num> operands) { return value_of(from_, operands); },
             .body = {[this, site](const Signature & /*types*/, std::span<const Bound> operands) {
                          return run(operands, site);
                      },
                      site}}) {}

size_t Rewrite::position_of(const ir::Variable &wildcard) const {
    return static_cast<size_t>(std::ranges::find(wildcards_, wildcard.name) - wildcards_.begin());
}

// Over the ideal integers. An operator's value at int32 is that, whether or not it is defined there.
Num Rewrite::value_of(const Expr &form, std::span<const Num> operands) const {
    if (const auto *wildcard = form.as<ir::Variable>()) {
        return operands[position_of(*wildcard)];
    }
    if (const std::optional<Num> literal = literal_value(form)) {
        return *literal;
    }
    const auto [a, b] = operands_of(form);
    const Type type = from_halide(a.type());
    const Num left = value_of(a, operands);
    return operator_of(form)
        .meaning_at({from_halide(form.type()), {type, type}}, left, value_of(b, operands))
        .value;
}

Bound Rewrite::built(const Expr &form, std::span<const Bound> operands) const {
    if (const auto *wildcard = form.as<ir::Variable>()) {
        return operands[position_of(*wildcard)];
    }
    if (const std::optional<Num> literal = literal_value(form)) {
        return {int32, true, true, Range::of(*literal), form};
    }
    const auto [a, b] = operands_of(form);
    const std::array sides{built(a, operands), built(b, operands)};
    const Type type = from_halide(form.type());
    if (observer != nullptr) {
        observer->assume_defined(assumptions::rearranged_fits, operator_of(form).at,
                                 {type, {sides[0].type, sides[1].type}}, sides);
    }
    return {type, true, true, limits(type),
            Syntax::node(form.node_type()).make(form.type(), {sides[0].expr(), sides[1].expr()})};
}

Bound Rewrite::run(std::span<const Bound> operands, Site site) const {
    if (!when_.defined()) {
        return built(to_, operands);
    }
    Cond are_known = true;
    std::vector<Num> literals;
    for (size_t i = 0; i < operands.size(); i++) {
        const bool is_literal = wildcards_[i].back() - '0' == static_cast<int>(Role::literal);
        are_known = are_known && (is_literal ? operands[i].range.is_single() : true);
        literals.push_back(operands[i].range.lo);
    }
    return holds(are_known && value_of(when_, literals) == 1, site)
               ? built(to_, operands)
               : Bound::missing(from_halide(from_.type()));
}

Expr Rewrite::apply(std::span<const Expr> operands) const {
    std::vector<Bound> bounds;
    bounds.reserve(operands.size());
    for (const Expr &operand : operands) {
        const std::optional<Num> literal = literal_value(operand);
        bounds.push_back({int32, true, true, literal ? Range::of(*literal) : limits(int32), operand});
    }
    const Bound result = rule_.call(rule_.signatures.front(), bounds);
    return result.present.is_true() ? result.node : Expr();
}

} // namespace boundsmith
