#include "verifier/check/stated_claim.h"

#include "rules/core/syntax.h"
#include "verifier/eval/subexpressions.h"
#include "verifier/parser/parser.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// The recorder writes a float by its bits.
Expr with_plain_floats(const Expr &node) {
    const auto *bits = node.as<ir::Reinterpret>();
    const std::optional<uint64_t> word =
        bits != nullptr && node.type().is_float() ? ir::as_const_uint(bits->value) : std::nullopt;
    return word ? make_literal(from_halide(node.type()), from_bits(from_halide(node.type()), *word)) : node;
}

} // namespace

StatedClaim::StatedClaim(const Obligation &obligation, const Supported &supported)
    : analysis(obligation.analysis) {
    VariableTypes declared;
    const auto read = [&](const std::string &text) {
        return text.empty() ? Expr() : rewritten(parse_expr_as_written(text, declared), with_plain_floats);
    };
    for (const Obligation::Variable &variable : obligation.variables) {
        const Halide::Type type = parse_type(variable.type).value();
        const Expr hi = read(variable.hi);
        claim.problem.variables.push_back(
            {variable.name, from_halide(type), variable.lo == variable.hi ? hi : read(variable.lo), hi});
        if (const std::optional<Range> range = supported.range_of(variable.source, from_halide(type))) {
            RangedVariable &symbol = claim.problem.variables.back();
            const Expr least = make_literal(symbol.type, range->lo);
            const Expr most = make_literal(symbol.type, range->hi);
            symbol.lo = symbol.lo.defined() ? Halide::max(symbol.lo, least) : least;
            symbol.hi = symbol.hi.defined() ? Halide::min(symbol.hi, most) : most;
        }
        roles.push_back(variable.role);
        declared[variable.name] = type;
    }
    claim.problem.expr = read(obligation.expr);
    claim.bounds = interval_between(read(obligation.lo), read(obligation.hi));
    other = interval_between(read(obligation.other_lo), read(obligation.other_hi));
}

Expr StatedClaim::spelled_out(const Expr &expr) const {
    Expr whole = expr;
    for (size_t i = roles.size(); whole.defined() && i-- > 0;) {
        const RangedVariable &let = claim.problem.variables[i];
        whole = roles[i] == Role::let ? ir::graph_substitute(let.name, let.hi, whole) : whole;
    }
    return whole;
}

Claim StatedClaim::limited_to(int most) const {
    Claim limited = claim;
    for (size_t i = 0; i < roles.size(); i++) {
        RangedVariable &symbol = limited.problem.variables[i];
        if (roles[i] == Role::symbol && symbol.type.is_integer() && symbol.type.bits >= 32) {
            const Range range = Range{-most, most}.within(limits(symbol.type));
            symbol.lo = symbol.lo.defined() ? symbol.lo : make_literal(symbol.type, range.lo);
            symbol.hi = symbol.hi.defined() ? symbol.hi : make_literal(symbol.type, range.hi);
        }
    }
    return limited;
}

ir::Interval with_wrapping_products(const ir::Interval &bounds) {
    const auto wrapping = [](const Expr &node) {
        const auto *product = node.as<ir::Mul>();
        if (product == nullptr || node.type() != Halide::Int(32) || ir::is_const(product->a) ||
            ir::is_const(product->b)) {
            return node;
        }
        const auto wide = [](const Expr &factor) { return ir::Cast::make(Halide::Int(64), factor); };
        return ir::Cast::make(Halide::Int(32), ir::Mul::make(wide(product->a), wide(product->b)));
    };
    return {rewritten(bounds.min, wrapping), rewritten(bounds.max, wrapping)};
}

} // namespace boundsmith
