#include "verifier/statements/term_spans.h"

#include <cmath>

namespace boundsmith {
namespace {

using Span = TermSpans::Span;

constexpr long double endless = std::numeric_limits<long double>::infinity();
constexpr Span any_number{-endless, endless};

Span span_of(Type type) {
    if (!type.is_integer() || type.is_ideal()) {
        return any_number;
    }
    const long double count = std::ldexp(1.0L, type.bits);
    return type.is_signed() ? Span{-count / 2, count / 2 - 1} : Span{0, count - 1};
}

Span truth_of(bool is_sure, bool is_possible) {
    return {is_sure ? 1.0L : 0.0L, is_possible ? 1.0L : 0.0L};
}

Span product_of(const Span &a, const Span &b) {
    const auto times = [](long double x, long double y) { return x == 0 || y == 0 ? 0 : x * y; };
    const auto [lo, hi] =
        std::minmax({times(a.lo, b.lo), times(a.lo, b.hi), times(a.hi, b.lo), times(a.hi, b.hi)});
    return {lo, hi};
}

Span quotient_of(const Span &a, const Span &b, bool is_real) {
    if (b.lo == b.hi && b.lo > 0) {
        return is_real ? Span{a.lo / b.lo, a.hi / b.lo}
                       : Span{std::floor(a.lo / b.lo), std::floor(a.hi / b.lo)};
    }
    const long double size = std::max(-a.lo, a.hi);
    return is_real ? any_number : Span{a.lo >= 0 && b.lo >= 0 ? 0 : -size, size};
}

Span masked(const Span &a, const Span &b) {
    const long double most = std::min(a.lo >= 0 ? a.hi : endless, b.lo >= 0 ? b.hi : endless);
    return a.lo >= 0 || b.lo >= 0 ? Span{0, most} : any_number;
}

// Whole numbers are exact below this.
Span without_what_may_be_rounded(const Span &span) {
    const long double most = std::ldexp(1.0L, std::numeric_limits<long double>::digits);
    return {span.lo <= -most ? -endless : std::min(span.lo, most / 2),
            span.hi >= most ? endless : std::max(span.hi, -most / 2)};
}

} // namespace

Span TermSpans::of(TermId id) {
    if (const auto found = known_.find(id); found != known_.end()) {
        return found->second;
    }
    const Term term = unknowns_.graph[id];
    Span span = any_number;
    if (term.op == Op::constant) {
        const long double value = term.value.real();
        // The nearest double may be a little off.
        const long double slack = std::abs(value) < 0x1p53L ? 0 : std::abs(value) * 0x1p-52L;
        span = {value - slack, value + slack};
    } else if (term.sort != Sort::real || size_) {
        span = term.op == Op::variable ? of_unknown(unknowns_[id]) : of_operation(term);
    }
    return known_[id] = without_what_may_be_rounded(span);
}

Span TermSpans::of_unknown(const Unknown &about) {
    const bool is_a_size = about.kind == Unknown::Kind::symbol && about.type.bits >= 32;
    if (size_ && (is_a_size || (about.kind == Unknown::Kind::loop && *size_ == 0))) {
        const auto most = static_cast<long double>(*size_);
        return {about.type.is_unsigned() ? 0 : -most, most};
    }
    if (about.range) {
        const long double lo = of(about.range->lo.term()).lo;
        return {lo, std::max(lo, of(about.range->hi.term()).hi)};
    }
    return is_sure(about.is_defined) ? of(about.meaning.term()) : span_of(about.type);
}

Span TermSpans::of_operation(const Term &term) {
    const Span a = of(term.operands.front());
    const Span b = of(term.operands.back());
    switch (term.op) {
    case Op::add:
        return {a.lo + b.lo, a.hi + b.hi};
    case Op::sub:
        return {a.lo - b.hi, a.hi - b.lo};
    case Op::mul:
        return product_of(a, b);
    case Op::div:
        return quotient_of(a, b, term.sort == Sort::real);
    case Op::mod:
        return {0, std::max({b.hi, -b.lo, 1.0L}) - 1};
    case Op::min:
    case Op::both:
        return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Op::max:
    case Op::either:
        return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Op::choose: {
        const Span chosen = of(term.operands[1]);
        return a.lo == 1   ? chosen
               : a.hi == 0 ? b
                           : Span{std::min(chosen.lo, b.lo), std::max(chosen.hi, b.hi)};
    }
    case Op::wrap_signed:
    case Op::wrap_unsigned: {
        const Type type =
            (term.op == Op::wrap_signed ? types::int8 : types::uint8).with_bits(static_cast<int>(b.lo));
        const Span whole = span_of(type);
        return whole.lo <= a.lo && a.hi <= whole.hi ? a : whole;
    }
    case Op::bit_and:
        return masked(a, b);
    case Op::bit_or:
    case Op::bit_xor:
        return a.lo >= 0 && b.lo >= 0 ? Span{0, a.hi + b.hi} : any_number;
    case Op::popcount:
        return {0, 64};
    case Op::to_integer:
        return {std::floor(a.lo), std::floor(a.hi)};
    case Op::to_real:
    case Op::ignore_rounding:
    case Op::round_to_float16:
    case Op::round_to_bfloat16:
    case Op::round_to_float32:
    case Op::round_to_float64:
        return a;
    case Op::less:
        return truth_of(a.hi < b.lo, a.lo < b.hi);
    case Op::equal:
        return truth_of(a.lo == b.hi && a.hi == b.lo, a.lo <= b.hi && b.lo <= a.hi);
    case Op::negation:
        return {1 - a.hi, 1 - a.lo};
    default:
        return term.sort == Sort::boolean ? Span{0, 1} : any_number;
    }
}

} // namespace boundsmith
