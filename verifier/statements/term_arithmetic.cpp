#include "verifier/statements/term_arithmetic.h"

#include "rules/ideal.h"
#include "verifier/statements/statement_evaluator.h"

#include <cmath>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Halide's simplifier can leave a bound as a * s + b * s, which no lemma compares with c * s.
Num factored(const TermGraph &graph, const Num &sum) {
    constexpr size_t most_parts = 32;
    std::vector<std::pair<TermId, int>> parts{{sum.term(), 1}};
    std::map<TermId, Num> multipliers;
    Num rest = 0;
    bool is_shorter = false;
    for (size_t i = 0; i < parts.size(); i++) {
        const auto [id, sign] = parts[i];
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the graph grows below.
        const Term term = graph[id];
        if ((term.op == Op::add || term.op == Op::sub) && parts.size() < most_parts) {
            parts.insert(parts.end(),
                         {{term.operands[0], sign}, {term.operands[1], term.op == Op::add ? sign : -sign}});
        } else if (term.op == Op::mul && graph[term.operands[1]].op != Op::constant) {
            is_shorter = is_shorter || multipliers.contains(term.operands[1]);
            Num &multiplier = multipliers[term.operands[1]];
            multiplier = multiplier + graph.number(term.operands[0]) * sign;
        } else {
            rest = rest + graph.number(id) * sign;
        }
    }
    for (const auto &[factor, multiplier] : multipliers) {
        rest = rest + multiplier * graph.number(factor);
    }
    return is_shorter ? rest : sum;
}

bool is_a_shift(const Expr &node) {
    return ir::Call::as_intrinsic(node, {ir::Call::shift_left, ir::Call::shift_right}) != nullptr;
}

} // namespace

TermArithmetic::TermArithmetic(Unknowns &unknowns, const RunOptions &options)
    : unknowns_(unknowns), meanings_(Latitude::any, &unknowns.graph), always_(unknowns),
      at_no_size_(unknowns, 0), data_can_overflow_(options.data_can_overflow) {
    if (options.wraps_up_to) {
        where_it_wraps_.emplace(unknowns, options.wraps_up_to);
    }
}

Cond TermArithmetic::truth(const Value &value) const {
    const Num &number = scalar(value);
    const std::array<TermId, 2> arms{Num(1).term(), Num(0).term()};
    const Term &term = unknowns_.graph[number.term()];
    return term.op == Op::choose && std::ranges::equal(std::span(term.operands).subspan(1), arms)
               ? Cond::from_term(term.operands[0])
               : number == 1;
}

// What the other arm does is of no matter.
Value TermArithmetic::chosen(const Value &test, const Value &if_true, const Value &if_false) const {
    const Cond taken = truth(test);
    return {{choose(taken, scalar(if_true), scalar(if_false))},
            test.defined && implies(taken, if_true.defined) && implies(!taken, if_false.defined)};
}

Value TermArithmetic::apply(const Expr &node, const Operation &operation, std::span<const Value> operands) {
    const Signature &signature = operation.signature;
    if (node.as<ir::Select>() != nullptr) {
        return chosen(operands[0], operands[1], operands[2]);
    }
    Cond defined = true;
    std::vector<Num> numbers;
    for (const Value &operand : operands) {
        defined = defined && operand.defined;
        numbers.push_back(scalar(operand));
    }
    if (node.as<ir::Not>() != nullptr) {
        return {{as_number(!truth(operands[0]))}, defined};
    }
    if (node.as<ir::And>() != nullptr || node.as<ir::Or>() != nullptr) {
        const Cond a = truth(operands[0]);
        const Cond b = truth(operands[1]);
        const bool is_and = node.as<ir::And>() != nullptr;
        return {{as_number(is_and ? a && b : a || b)},
                operands[0].defined && implies(is_and ? a : !a, operands[1].defined)};
    }
    if (node.as<ir::Cast>() != nullptr && signature[0].is_integer() && signature.result.is_float()) {
        return {{converted_to_float(signature.result, numbers[0])}, defined};
    }
    if (signature.result == types::boolean && signature[0].is_integer()) {
        std::ranges::transform(numbers, numbers.begin(), [&](const Num &side) {
            return factored(unknowns_.graph, side);
        });
    }
    Value value =
        is_a_shift(node) && !numbers[1].is_known()
            ? shifted(node, operation, numbers)
            : computed(node, operation, numbers);
    value.defined = defined && value.defined;
    return value;
}

Value TermArithmetic::computed(
    const Expr &node, const Operation &operation, const std::vector<Num> &operands) {
    const Signature &signature = operation.signature;
    Meaning meaning(0);
    if (node.as<ir::Cast>() != nullptr && signature[0].is_float() && signature.result.is_integer()) {
        const Num whole = truncate(Num::from_term(operands[0].term(), true));
        meaning = {whole, limits(signature.result).contains(whole)};
    } else if (const std::optional<Num> plain = without_bit_operations(node, signature, operands)) {
        meaning = {*plain, limits(signature.result).contains(*plain)};
    } else {
        meaning = meaning_of(operation, operands);
    }
    // A remainder is a difference of two numbers the size of the dividend, so rounding can be all there is to
    // it.
    if (node.as<ir::Mod>() != nullptr && signature.result.is_float() &&
        unknowns_.has_data(operands[0].term())) {
        const Num most(signature.result.is_half() ? 0x1p4 : 0x1p20);
        meaning.defined = meaning.defined && -most <= operands[0] && operands[0] <= most;
    }
    using ir::Call;
    const bool can_only_overflow =
        node.as<Call>() == nullptr || is_a_shift(node) ||
        Call::as_intrinsic(node, {Call::widen_right_add, Call::widen_right_sub, Call::widen_right_mul}) !=
            nullptr;
    return settled(
        operation, operands, meaning,
        can_only_overflow && signature.result.overflow_is_undefined() && signature[0].is_integer());
}

Meaning TermArithmetic::meaning_of(const Operation &operation, std::vector<Num> operands) {
    // Even constants stay terms, since computing a float from them here would round it.
    for (Num &operand : operands) {
        operand = operation.signature.result.is_float()
                      ? Num::from_term(operand.term(), operand.is_real())
                      : operand;
    }
    Meaning meaning = meanings_.apply(operation.op->range, operation.signature, operands);
    meaning.value = tidied(meaning.value);
    return meaning;
}

// One case for each amount, since each of those is linear.
Value TermArithmetic::shifted(
    const Expr &node, const Operation &operation, const std::vector<Num> &operands) {
    const int bits = operation.signature.result.bits;
    const Num &amount = operands[1];
    const TermSpans::Span amounts = always_.of(amount.term());
    const int least = operation.signature[1].is_signed() ? 1 - bits : 0;
    std::optional<Num> result;
    Cond fits = true;
    for (int by = least; by < bits; by++) {
        if (amounts.lo <= by && by <= amounts.hi) {
            const Value one = computed(node, operation, {operands[0], by});
            result = result ? choose(amount == by, scalar(one), *result) : scalar(one);
            fits = fits && implies(amount == by, one.defined);
        }
    }
    return {settled(operation, operands, {result.value_or(0), Range{least, bits - 1}.contains(amount)}, false)
                .lanes,
            fits};
}

// Halide's later passes write some products and remainders with bits.
std::optional<Num> TermArithmetic::without_bit_operations(
    const Expr &node, const Signature &signature, std::span<const Num> operands) {
    if (operands.size() != 2 || !operands[1].is_known() || !signature.result.is_integer() ||
        (operands[1] < 0).is_true()) {
        return std::nullopt;
    }
    const Num &constant = operands[1];
    if (ir::Call::as_intrinsic(node, {ir::Call::bitwise_and}) != nullptr &&
        ((constant & (constant + 1)) == 0).is_true()) {
        return operands[0] % (constant + 1);
    }
    const bool is_product =
        ir::Call::as_intrinsic(node, {ir::Call::shift_left}) != nullptr &&
        signature.result.overflow_is_undefined() && (constant < signature.result.bits - 1).is_true();
    return is_product ? std::optional(operands[0] * pow2(constant)) : std::nullopt;
}

// A coordinate is taken to be exact, as the rest of float arithmetic is. Data can be too large for that.
Num TermArithmetic::converted_to_float(Type type, const Num &integer) {
    const TermSpans::Span data = at_no_size_.of(integer.term());
    const int digits =
        type == types::float64   ? 53
        : type == types::float32 ? 24
        : type == types::float16
            ? 11
            : 8;
    const bool is_exact = std::max(-data.lo, data.hi) <= std::ldexp(1.0L, digits) && !type.is_half();
    return is_exact || integer.is_known() ? nearest(type, integer) : rounded(type, integer);
}

Value TermArithmetic::settled(
    const Operation &operation, const std::vector<Num> &operands, const Meaning &meaning, bool is_overflow) {
    const Type type = operation.signature.result;
    // Most goals need no reals, so a step out of them is always an unknown, whose meaning can be left out.
    const bool is_from_a_float =
        operation.signature[0].is_float() && type.is_integer() && !meaning.value.is_known();
    if (!is_from_a_float && always_.is_sure(meaning.defined)) {
        return {{meaning.value}};
    }
    if (const TermId divisor = operands.back().term();
        operation.op->definition.name == "div" && type.is_float() && !meaning.defined.is_false() &&
        !unknowns_.has_data(divisor) && !unknowns_.has(divisor, Unknown::Kind::loop)) {
        assumed_divisors_.insert(divisor);
        return {{meaning.value}, meaning.defined};
    }
    const TermSpans::Span data = at_no_size_.of(meaning.value.term());
    const bool comes_of_sizes =
        is_overflow && !meaning.defined.is_false() &&
        (!data_can_overflow_ || !unknowns_.has_data(meaning.value.term()) ||
         std::max(-data.lo, data.hi) <= std::ldexp(1.0L, type.bits - 2));
    if (!comes_of_sizes) {
        return {{unknowns_.named(
            " " + operation.op->definition.name + operation.signature.name(),
            {.kind = Unknown::Kind::result,
             .name = operation.op->definition.name,
             .type = type,
             .site = operands,
             .meaning = meaning.value,
             .is_defined = meaning.defined})}};
    }
    const TermId term = meaning.value.term();
    if (where_it_wraps_ && unknowns_.graph[term].op == Op::mul &&
        !unknowns_.has(term, Unknown::Kind::result) && !where_it_wraps_->is_sure(meaning.defined)) {
        const Num wraps = wrapped(type, meaning.value);
        wrapped_terms_.insert(wraps.term());
        return {{wraps}, meaning.defined};
    }
    return {{meaning.value}, meaning.defined};
}

// Drops a wrap that changes nothing.
Num TermArithmetic::tidied(const Num &value) {
    if (value.is_known()) {
        return value;
    }
    const Term term = unknowns_.graph[value.term()];
    if (term.op != Op::wrap_signed && term.op != Op::wrap_unsigned) {
        return value;
    }
    const int bits = static_cast<int>(unknowns_.graph.number(term.operands[1]).real());
    const Num unwrapped = unknowns_.graph.number(term.operands[0]);
    const Type type = (term.op == Op::wrap_signed ? types::int8 : types::uint8).with_bits(bits);
    return always_.is_sure(limits(type).contains(unwrapped)) ? unwrapped : value;
}

} // namespace boundsmith
