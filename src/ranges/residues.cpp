#include "src/ranges/residues.h"

#include "rules/core/syntax.h"
#include "rules/residues.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

struct Residue {
    Num modulus = 1;
    Num remainder = 0;
};

// Only a guess: a rule checks each modulus that it is given.
Num common_divisor(Num a, Num b) {
    while (!(b == 0).is_true()) {
        a = std::exchange(b, a % b);
    }
    return abs(a);
}

std::optional<Num> apply(const RangeRule &rule, std::initializer_list<Residue> values, const Num &last) {
    std::vector<Range> operands;
    for (const Residue &value : values) {
        operands.insert(
            operands.end(), {limits(types::int64), Range::of(value.modulus), Range::of(value.remainder)});
    }
    operands.push_back(Range::of(last));
    const Signature &signature = rule.signatures.front();
    return rule.precondition(signature, operands).is_true()
               ? std::optional(rule.call(signature, operands).lo)
               : std::nullopt;
}

Residue coarsened(const Residue &value, const Num &modulus) {
    const std::optional<Num> remainder = apply(residue::coarsened, {value}, modulus);
    const bool is_small =
        remainder && fits(types::int64, hull(Range::of(*remainder), Range::of(modulus))).is_true();
    return is_small ? Residue{modulus, *remainder} : Residue{};
}

Residue reduced(const Num &modulus, const std::optional<Num> &remainder) {
    return remainder ? coarsened({modulus, *remainder}, abs(modulus)) : Residue{};
}

Residue combined(const RangeRule &rule, const Residue &a, const Residue &b) {
    const Num modulus = common_divisor(a.modulus, b.modulus);
    return reduced(modulus, apply(rule, {a, b}, modulus));
}

Residue product_of(const Residue &a, const Residue &b) {
    const Num modulus = common_divisor(
        a.modulus * b.modulus, common_divisor(a.modulus * b.remainder, b.modulus * a.remainder));
    return reduced(modulus, apply(residue::product, {a, b}, modulus));
}

Residue either(const Residue &a, const Residue &b) {
    const Num modulus = common_divisor(common_divisor(a.modulus, b.modulus), a.remainder - b.remainder);
    const Residue first = coarsened(a, modulus);
    const Residue second = coarsened(b, modulus);
    return (first.modulus == second.modulus && first.remainder == second.remainder).is_true()
               ? first
               : Residue{};
}

Residue quotient_of(const Residue &a, const Residue &b) {
    return (b.modulus == 0).is_true()
               ? reduced(a.modulus / b.remainder, apply(residue::quotient, {a}, b.remainder))
               : Residue{};
}

// a % b is a less a multiple of b, but zero if b is.
Residue modulo_of(const Residue &a, const Residue &b) {
    const bool is_constant = (a.modulus == 0 && b.modulus == 0).is_true();
    const Residue multiple = product_of(b, is_constant ? quotient_of(a, b) : Residue{});
    const Residue rest = combined(residue::difference, a, multiple);
    return (b.remainder == 0).is_true() ? either(rest, {0, 0}) : rest;
}

// Wrapping adds a multiple of the type's size.
Residue wrapped_to(Type type, const Residue &ideal) {
    const bool is_kept = (ideal.modulus == 0 && limits(type).contains(ideal.remainder)).is_true();
    return is_kept ? ideal : combined(residue::sum, ideal, {pow2(type.bits), 0});
}

class Residues {
public:
    explicit Residues(const ir::Scope<ModulusRemainder> &outer) : outer_(outer) {}

    Residue of(const Expr &expr) {
        const Type type = from_halide(expr.type());
        if (!type.is_integer() || type.is_bool() || expr.type().is_vector()) {
            return {};
        }
        if (const std::optional<Num> literal = literal_value(expr)) {
            return reduced(0, literal);
        }
        if (const std::optional<Residue> ideal = of_arithmetic(expr)) {
            return type.wraps() ? wrapped_to(type, *ideal) : *ideal;
        }
        return of_other(expr, type);
    }

private:
    std::optional<Residue> of_arithmetic(const Expr &expr) {
        if (const auto *node = expr.as<ir::Add>()) {
            return combined(residue::sum, of(node->a), of(node->b));
        }
        if (const auto *node = expr.as<ir::Sub>()) {
            return combined(residue::difference, of(node->a), of(node->b));
        }
        if (const auto *node = expr.as<ir::Mul>()) {
            return product_of(of(node->a), of(node->b));
        }
        const auto *node = expr.as<ir::Div>();
        return node != nullptr ? std::optional(quotient_of(of(node->a), of(node->b))) : std::nullopt;
    }

    Residue of_other(const Expr &expr, Type type) {
        switch (expr.node_type()) {
        case ir::IRNodeType::Variable:
            return of_name(expr.as<ir::Variable>()->name);
        case ir::IRNodeType::Let: {
            const ir::Let &let = *expr.as<ir::Let>();
            const ir::ScopedBinding<Residue> named(lets_, let.name, of(let.value));
            return of(let.body);
        }
        case ir::IRNodeType::Cast: {
            const Expr &value = expr.as<ir::Cast>()->value;
            return expr.type().can_represent(value.type()) ? of(value) : wrapped_to(type, of(value));
        }
        case ir::IRNodeType::Mod:
            return modulo_of(of(expr.as<ir::Mod>()->a), of(expr.as<ir::Mod>()->b));
        case ir::IRNodeType::Min:
            return either(of(expr.as<ir::Min>()->a), of(expr.as<ir::Min>()->b));
        case ir::IRNodeType::Max:
            return either(of(expr.as<ir::Max>()->a), of(expr.as<ir::Max>()->b));
        case ir::IRNodeType::Select:
            return either(of(expr.as<ir::Select>()->true_value), of(expr.as<ir::Select>()->false_value));
        default:
            return {};
        }
    }

    Residue of_name(const std::string &name) const {
        if (const Residue *known = lets_.find(name)) {
            return *known;
        }
        const ModulusRemainder *given = outer_.find(name);
        return given == nullptr ? Residue{} : reduced(given->modulus, given->remainder);
    }

    const ir::Scope<ModulusRemainder> &outer_;
    ir::Scope<Residue> lets_;
};

} // namespace

ModulusRemainder residue_of(const Expr &expr, const ir::Scope<ModulusRemainder> &names) {
    const Residue found = Residues(names).of(expr);
    return {static_cast<int64_t>(found.modulus.integer().low_bits()),
            static_cast<int64_t>(found.remainder.integer().low_bits())};
}

} // namespace boundsmith
