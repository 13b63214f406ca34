#include "src/bounds/doubts.h"

#include "rules/operators.h"

namespace boundsmith {
namespace {

enum class Domain : uint8_t { doubtful, total, overflows, amount, divisor, promise, lerp };

Domain domain_named(std::string_view name) {
    static const std::map<Domain, std::string_view> members{
        {Domain::total,
         " min max abs absd mod eq ne lt le gt ge and or not select if_then_else cast "
         "saturating_cast reinterpret bitwise_and bitwise_or bitwise_xor bitwise_not popcount "
         "count_leading_zeros count_trailing_zeros concat_bits saturating_add saturating_sub "
         "halving_add halving_sub rounding_halving_add widening_add widening_sub widening_mul "},
        {Domain::overflows, " add sub mul div widen_right_add widen_right_sub widen_right_mul "},
        {Domain::amount,
         " shift_left shift_right rounding_shift_left rounding_shift_right widening_shift_left "
         "widening_shift_right mul_shift_right rounding_mul_shift_right extract_bits "},
        {Domain::divisor, " div_round_to_zero mod_round_to_zero "},
        {Domain::promise, " promise_clamped unsafe_promise_clamped "},
        {Domain::lerp, " lerp "}};
    const std::string word = " " + std::string(name) + " ";
    for (const auto &[domain, names] : members) {
        if (names.find(word) != std::string_view::npos) {
            return domain;
        }
    }
    return Domain::doubtful;
}

Domain domain_of(const Operator &op) {
    static const auto domains = [] {
        std::unordered_map<const Operator *, Domain> all;
        for (const Operator *known : Operator::all()) {
            all.emplace(known, domain_named(known->definition.name));
        }
        return all;
    }();
    const auto found = domains.find(&op);
    return found == domains.end() ? Domain::doubtful : found->second;
}

bool reaches_a_limit(const Interval &interval) {
    const Range whole = limits(interval.type);
    return (interval.range.lo <= whole.lo || interval.range.hi >= whole.hi).is_true();
}

// Where affine int32 bounds overflow, the pipeline's own check fails. Nothing checks data, a bound that
// saturates, or an int64.
bool may_overflow_unseen(const Interval &result) {
    const auto is_checked = [](const Bound &bound) {
        return bound.type == types::int32 && (bound.present && bound.affine).is_true();
    };
    return result.type.overflow_is_undefined() && !(is_checked(result.lo) && is_checked(result.hi)) &&
           reaches_a_limit(result);
}

// Most float operators can make a NaN or an infinity of finite operands, or pass their bounds by far.
bool keeps_finite(const Operation &operation, std::span<const Bounded> operands) {
    const Operator *op = operation.op;
    if (op == &ops::div) {
        return !operands[1].interval->range.contains(Num(0.0)).is_true();
    }
    static const std::set<std::string_view> roundings{"floor", "ceil", "round", "trunc"};
    const Domain domain = domain_of(*op);
    return (domain == Domain::total && op != &ops::mod) || domain == Domain::overflows ||
           domain == Domain::promise || roundings.contains(op->definition.name);
}

} // namespace

bool is_total(const Operator &op) {
    return domain_of(op) == Domain::total;
}

std::optional<int> amount_limit(const Operation &operation) {
    if (domain_of(*operation.op) != Domain::amount) {
        return std::nullopt;
    }
    const Signature &s = operation.signature;
    return s.arity() == 3 ? 2 * s.result.bits
           : operation.op->definition.name == "extract_bits"
               ? s[0].bits
               : s.result.bits;
}

bool passes_word_on(const Operation &operation) {
    const Signature &s = operation.signature;
    const Domain domain = domain_of(*operation.op);
    return domain == Domain::overflows || domain == Domain::promise ||
           (operation.op == &ops::cast && s[0].bits <= s.result.bits);
}

bool only_picks(const Operator &op) {
    return &op == &ops::min || &op == &ops::max;
}

bool converts_exactly(const Operation &operation, const Bounded &operand) {
    const Signature &s = operation.signature;
    return operation.op == &ops::cast && s[0].is_float() && s.result.is_integer() &&
           (operand.sources & (sources::not_finite | sources::rounded)) == 0 &&
           (operand.interval->is_constant() && operand.interval->range.lo > limits(s.result).lo - 1 &&
            operand.interval->range.hi < limits(s.result).hi + 1)
               .is_true();
}

Sources doubts_of(const Operation &operation, std::span<const Bounded> operands, const Interval &result) {
    const Signature &s = operation.signature;
    const Domain domain = domain_of(*operation.op);
    const Sources promised =
        domain == Domain::promise && operation.op->definition.name != "promise_clamped"
            ? sources::users_word
            : 0;
    if (s.result.is_float()) {
        const bool is_finite = keeps_finite(operation, operands) && !reaches_a_limit(result);
        return only_picks(*operation.op)
                   ? 0
                   : promised | sources::rounded | (is_finite ? 0 : sources::not_finite);
    }
    const Range &last = operands.back().interval->range;
    const auto hope_if = [](bool is_in_doubt) { return is_in_doubt ? sources::hope : 0; };
    switch (domain) {
    case Domain::total:
        // Compiled code may round a float otherwise than it rounds the bounds.
        return hope_if(s[0].is_float() && !s.result.is_bool());
    case Domain::overflows:
        return may_overflow_unseen(result) ? sources::users_word : 0;
    case Domain::amount: {
        const int most = amount_limit(operation).value_or(0) - 1;
        const bool may_grow = operation.op != &ops::shift_right || (last.lo < 0).is_true();
        return hope_if(
            !Range{-most, most}.contains(last).is_true() || (may_grow && may_overflow_unseen(result)));
    }
    case Domain::divisor:
        return hope_if(last.contains(Num(0)).is_true() || may_overflow_unseen(result));
    case Domain::promise:
        return promised | hope_if((operands.front().sources & sources::hoped_read) != 0);
    case Domain::lerp:
        return hope_if(s[2].is_float());
    case Domain::doubtful:
        break;
    }
    return sources::hope;
}

Sources doubts_of_sum(const Interval &sum) {
    return sum.type.is_float() ? sources::hope | sources::rounded
           : may_overflow_unseen(sum)
               ? sources::users_word
               : 0;
}

Sources doubts_of_leaf(const Interval &leaf) {
    if (leaf.type.is_float()) {
        return reaches_a_limit(leaf) ? sources::not_finite : 0;
    }
    const bool is_extreme =
        leaf.type.is_integer() &&
        !Range{-farthest_coordinate, farthest_coordinate}.contains(leaf.range).is_true();
    return is_extreme ? sources::extreme : 0;
}

bool says_nothing(const Interval &interval) {
    return interval.type.is_opaque() ||
           (interval.is_constant() && interval.range.contains(limits(interval.type))).is_true();
}

} // namespace boundsmith
