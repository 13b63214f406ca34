// Recognises a remainder that is written out, as a - w * (a / w).
#include "rules/boxes.h"
#include "rules/idioms.h"
#include "rules/operators.h"
#include "src/bounds/leaves.h"
#include "src/bounds/walker.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr size_t largest_operand = 64;

// The constant by which `a` exceeds `b`, if there is one: the simplifier moves such terms out of the way.
std::optional<Expr> constant_gap(const Expr &a, const Expr &b) {
    const Expr gap = ir::equal(a, b) ? ir::make_zero(a.type()) : ir::simplify(ir::Sub::make(a, b));
    return is_literal(gap) ? std::optional(gap) : std::nullopt;
}

} // namespace

std::optional<Deduced> Walker::as_remainder(const Expr &node, Place place) {
    const Type type = from_halide(node.type());
    if (!type.is_integer() || type.is_bool() || node.type().is_vector()) {
        return std::nullopt;
    }
    // Sees through a let, such as CSE makes of a quotient that is used twice.
    const auto defined = [&](const Expr &expr, const Binding *&scope) {
        const auto *named = expr.as<ir::Variable>();
        const Binding *let = named == nullptr ? nullptr : shared_.resolve(*named, scope);
        if (let == nullptr || let->value == nullptr) {
            return expr;
        }
        scope = let->place.scope;
        return *let->value;
    };
    const Expr &whole = node.as<ir::Sub>()->a;
    const Binding *at_product = place.scope;
    const auto *product = defined(node.as<ir::Sub>()->b, at_product).as<ir::Mul>();
    if (product == nullptr) {
        return std::nullopt;
    }
    for (const auto &[factor, divisor] :
         {std::tie(product->a, product->b), std::tie(product->b, product->a)}) {
        const Binding *at_quotient = at_product;
        const auto *quotient = defined(factor, at_quotient).as<ir::Div>();
        const bool may_match =
            quotient != nullptr && is_repeatable(quotient, largest_operand, at_quotient == place.scope) &&
            is_repeatable(whole, largest_operand, true) && ir::equal(quotient->b, divisor) &&
            means_the_same(quotient, place.scope, at_quotient) &&
            means_the_same(divisor, place.scope, at_product);
        if (const std::optional<Expr> gap = may_match ? constant_gap(whole, quotient->a) : std::nullopt) {
            const ir::ScopedValue<bool> repeating(repeating_, true);
            const Deduced dividend = visit(quotient->a, place).interval;
            const Deduced remainder =
                Deduced::by(idiom::remainder, type, dividend, visit(divisor, place).interval);
            return Deduced::by(ops::add, type, remainder, literal_interval(*gap));
        }
    }
    return std::nullopt;
}

} // namespace boundsmith
