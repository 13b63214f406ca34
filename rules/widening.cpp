// Operators that widen an operand first. Each has the bounds of the same thing written with casts.
#include "rules/operators.h"
#include "rules/shift.h"

namespace boundsmith {
namespace {

// `plain`, on operands that have been cast to the width of the result.
Operator::Definition after_widening(const std::string &name, std::vector<Signature> signatures,
                                    const Operator &plain, Site site = Site::here()) {
    const bool second_is_amount = &plain == &ops::shift_left || &plain == &ops::shift_right;
    const auto wide = [second_is_amount](const Signature &s) {
        return Signature(s.result, {s.result, second_is_amount ? s[1].with_bits(s.result.bits) : s.result});
    };
    const auto meaning = [&plain, wide](const Signature &s, const Num &a, const Num &b) {
        return plain.meaning_at(wide(s), a, b);
    };
    const auto range = [&plain, wide](const Signature &s, const Range &a, const Range &b) {
        return plain.range_at(wide(s), a, b);
    };
    const auto bounds = [&plain, wide](const Signature &s, const Interval &a, const Interval &b) {
        const Interval wide_a = a.type == s.result ? a : ops::cast(s.result, a);
        return bounds_of(plain(s.result, wide_a, ops::cast(wide(s)[1], b)));
    };
    return {.name = name,
            .syntax = Syntax::intrinsic(name),
            .signatures = std::move(signatures),
            .meaning = {meaning, site},
            .range = {range, site},
            .bounds = {bounds, site}};
}

std::vector<Signature> both_narrow() {
    return at_each(types::widenable, [](Type t) { return Signature(t.widened(), {t, t}); });
}

std::vector<Signature> mixed_signs() {
    return at_each(types::widenable, [](Type t) {
        return Signature(t.widened().as_signed(), {t, t.is_signed() ? t.as_unsigned() : t.as_signed()});
    });
}

std::vector<Signature> signed_result() {
    return at_each(types::widenable, [](Type t) { return Signature(t.widened().as_signed(), {t, t}); });
}

std::vector<Signature> right_narrow() {
    return at_each(types::widenable, [](Type t) { return Signature(t.widened(), {t.widened(), t}); });
}

std::vector<Signature> narrow_shifts() {
    std::vector<Signature> signatures = shifting(types::widenable);
    for (Signature &s : signatures) {
        s.result = s.result.widened();
    }
    return signatures;
}

const Operator widening_add{after_widening("widening_add", both_narrow(), ops::add)};
const Operator widening_sub{after_widening("widening_sub", signed_result(), ops::sub)};
const Operator widening_mul{after_widening("widening_mul", both_narrow() + mixed_signs(), ops::mul)};
const Operator widening_shift_left{after_widening("widening_shift_left", narrow_shifts(), ops::shift_left)};
const Operator widening_shift_right{
    after_widening("widening_shift_right", narrow_shifts(), ops::shift_right)};
const Operator widen_right_add{after_widening("widen_right_add", right_narrow(), ops::add)};
const Operator widen_right_sub{after_widening("widen_right_sub", right_narrow(), ops::sub)};
const Operator widen_right_mul{after_widening("widen_right_mul", right_narrow(), ops::mul)};

} // namespace
} // namespace boundsmith
