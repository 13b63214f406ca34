#include "verifier/smt/facts.h"

namespace boundsmith {
namespace {

using App = Application;

// Whether going from `from` to `to` cannot lower a value that moves with it when `slope` is positive.
Cond uphill(const Num &from, const Num &to, const Num &slope) {
    return (from <= to && slope >= 0) || (from >= to && slope <= 0);
}

Cond product_of_one(const App &x) {
    const auto by = [&](const Num &a, const Num &factor) {
        return implies(factor == 0, x.result == 0) && implies(factor == 1, x.result == a) &&
               implies(factor >= 1 && a >= 0, x.result >= a) && implies(factor >= 1 && a <= 0, x.result <= a);
    };
    return by(x.a, x.b) && by(x.b, x.a);
}

// These two show that int32 bounds can be multiplied or shifted in int64.
Cond product_size(const App &x) {
    const Range half_words{-pow2(31), pow2(31)};
    return implies(
        half_words.contains(x.a) && half_words.contains(x.b), Range{-pow2(62), pow2(62)}.contains(x.result));
}

Cond power_size(const App &x) {
    return implies(x.a <= 31, x.result <= pow2(31));
}

// Change one factor, then the other.
Cond product_of_two(const App &x, const App &y) {
    const auto reaches = [&](const Num &a, const Num &b) { return uphill(x.a, a, x.b) && uphill(x.b, b, a); };
    return implies(reaches(y.a, y.b) || reaches(y.b, y.a), x.result <= y.result);
}

Cond quotient_of_one(const App &x) {
    const Num &q = x.result;
    return implies(x.b == 0, q == 0) && implies(x.b == 1, q == x.a) &&
           implies(x.b > 0 && x.a >= 0, 0 <= q && q <= x.a) &&
           implies(x.b > 0 && x.a < 0, x.a <= q && q < 0) &&
           implies(x.b < 0 && x.a >= 0, -x.a <= q && q <= 0) &&
           implies(x.b < 0 && x.a < 0, 0 < q && q <= -x.a);
}

Cond quotient_of_two(const App &x, const App &y) {
    const Cond one_sign = (x.b > 0 && y.b > 0) || (x.b < 0 && y.b < 0);
    return implies(one_sign && uphill(x.a, y.a, x.b) && uphill(y.b, x.b, y.a), x.result <= y.result) &&
           implies(x.a == y.a && x.b == -y.b, x.result == -y.result);
}

Cond remainder_of_one(const App &x) {
    return x.result >= 0 && x.result < max(abs(x.b), 1) && implies(x.a >= 0, x.result <= x.a);
}

Cond remainder_of_two(const App &x, const App &y) {
    return implies(x.a == y.a && x.b == -y.b, x.result == y.result);
}

Cond power_of_one(const App &x) {
    return x.result >= 1 && implies(x.a <= 0, x.result == 1);
}

Cond increases(const App &x, const App &y) {
    return implies(x.a <= y.a, x.result <= y.result);
}

Cond floor_of_one(const App &x) {
    return x.result <= x.a && x.a < x.result + 1 && implies(x.a >= 0, x.result >= 0);
}

Cond is_at_least_zero(const App &x) {
    return x.result >= 0;
}

Cond is_within_one(const App &x) {
    return abs(x.result) <= 1;
}

// Taking bits away leaves fewer.
Cond popcount_of_two(const App &x, const App &y) {
    const Num few = wrapped(types::uint64, x.a);
    const Num many = wrapped(types::uint64, y.a);
    return implies((few & many) == few && few != many, x.result < y.result);
}

Cond stays_in_type(const App &x) {
    Cond stays = true;
    for (const Type type : types::integers) {
        const Range whole = limits(type);
        stays = stays && implies(whole.contains(x.a) && whole.contains(x.b), whole.contains(x.result));
    }
    return stays;
}

Cond or_of_one(const App &x) {
    const Range machine_words{limits(types::int64).lo, limits(types::uint64).hi};
    const Num least = choose(x.a >= 0 && x.b >= 0, max(x.a, x.b), min(x.a, x.b));
    return stays_in_type(x) &&
           implies(machine_words.contains(x.a) && machine_words.contains(x.b), x.result >= least);
}

Num power(const Num &n, const Num & /*b*/) {
    return pow2(n);
}

template <Op function>
Num call(const Num &a, const Num & /*b*/) {
    return math(function, a);
}

std::vector<Fact> make_facts() {
    using namespace assumptions;
    using types::integer;
    using types::real;
    return {
        {"lemma.product", Op::mul, integer, operator*, product_of_one, product_of_two},
        {"lemma.product", Op::mul, real, operator*, product_of_one, product_of_two},
        {"lemma.quotient", Op::div, integer, operator/, quotient_of_one, quotient_of_two},
        {"lemma.quotient", Op::div, real, operator/, nullptr, quotient_of_two},
        {"lemma.remainder", Op::mod, integer, operator%, remainder_of_one, remainder_of_two},
        {"lemma.power_of_two", Op::pow2, integer, power, power_of_one, increases},
        {"lemma.floor", Op::to_integer, real, [](const Num &a, const Num &) { return to_integer(a); },
         floor_of_one, increases},
        {.name = "lemma.product",
         .op = Op::mul,
         .domain = integer,
         .compute = operator*,
         .of_one = product_size,
         .is_last_resort = true},
        {.name = "lemma.power_of_two",
         .op = Op::pow2,
         .domain = integer,
         .compute = power,
         .of_one = power_size,
         .is_last_resort = true},
        {"lemma.popcount", Op::popcount, integer, [](const Num &a, const Num &) { return popcount(a); },
         is_at_least_zero, popcount_of_two, nullptr, Theory::bit_vectors, Theory::bit_vectors},
        {"lemma.or", Op::bit_or, integer, operator|, or_of_one, nullptr, nullptr, Theory::bit_vectors},
        {"lemma.xor", Op::bit_xor, integer, operator^, stays_in_type, nullptr, nullptr, Theory::bit_vectors},

        {"axiom.round_to_float16", Op::round_to_float16, real,
         [](const Num &a, const Num &) { return rounded(types::float16, a); }, nullptr, increases,
         &rounding_increases},
        {"axiom.round_to_bfloat16", Op::round_to_bfloat16, real,
         [](const Num &a, const Num &) { return rounded(types::bfloat16, a); }, nullptr, increases,
         &rounding_increases},
        {"axiom.round_to_float32", Op::round_to_float32, real,
         [](const Num &a, const Num &) { return rounded(types::float32, a); }, nullptr, increases,
         &rounding_increases},
        {"axiom.round_to_float64", Op::round_to_float64, real,
         [](const Num &a, const Num &) { return rounded(types::float64, a); }, nullptr, increases,
         &rounding_increases},
        {"axiom.sqrt", Op::sqrt, real, call<Op::sqrt>,
         [](const App &x) { return implies(x.a >= 0, x.result >= 0); },
         [](const App &x, const App &y) { return implies(x.a >= 0, increases(x, y)); }, &math_increases},
        {"axiom.exp", Op::exp, real, call<Op::exp>, is_at_least_zero, increases, &math_increases},
        {"axiom.log", Op::log, real, call<Op::log>, nullptr,
         [](const App &x, const App &y) { return implies(x.a > 0, increases(x, y)); }, &math_increases},
        {"axiom.sin", Op::sin, real, call<Op::sin>, is_within_one, nullptr, &unit_waves},
        {"axiom.cos", Op::cos, real, call<Op::cos>, is_within_one, nullptr, &unit_waves},
    };
}

} // namespace

const std::vector<Fact> &facts() {
    static const std::vector<Fact> all = make_facts();
    return all;
}

} // namespace boundsmith
