#include "rules/solving.h"

namespace boundsmith {
namespace {

using Halide::max;
using Halide::min;
using Role = Rewrite::Role;

class Table {
public:
    std::list<Rewrite> rewrites;

protected:
    void rule(const std::string &name, const Expr &from, const Expr &to, const Expr &when = {},
              Site site = Site::here()) {
        rewrites.emplace_back("solve." + name, from, to, when, site);
    }

    // NOLINTBEGIN(readability-identifier-naming): these are read as algebra.
    const Expr u = Rewrite::wildcard(Role::varying, 'u');
    const Expr v = Rewrite::wildcard(Role::varying, 'v');
    const Expr w = Rewrite::wildcard(Role::varying, 'w');
    const Expr a = Rewrite::wildcard(Role::invariant, 'a');
    const Expr b = Rewrite::wildcard(Role::invariant, 'b');
    const Expr j = Rewrite::wildcard(Role::literal, 'j');
    const Expr k = Rewrite::wildcard(Role::literal, 'k');
    // NOLINTEND(readability-identifier-naming)
};

class Rearrangements : public Table {
public:
    Rearrangements() {
        sums();
        differences();
        products();
        extremes("min", min, max);
        extremes("max", max, min);
        orders();
        equalities("eq", Halide::Internal::EQ::make);
        equalities("ne", Halide::Internal::NE::make);
    }

private:
    using Pick = Expr (*)(Expr, Expr);

    void sums() {
        rule("add.swap", a + u, u + a);
        rule("add.offsets", (u + a) + b, u + (a + b));
        rule("add.left_offset", (u + a) + v, (u + v) + a);
        rule("add.right_offset", u + (v + a), (u + v) + a);
        rule("add.twice", u + u, u * 2);
        rule("add.multiples", u * a + u * b, u * (a + b));
        rule("add.left_multiple", u * a + u, u * (a + 1));
        rule("add.right_multiple", u + u * a, u * (a + 1));
        rule("add.one_factor", u * a + v * a, (u + v) * a);
        rule("add.left_quotient", u / k + v, (u + v * k) / k, k != 0);
        rule("add.right_quotient", v + u / k, (v * k + u) / k, k != 0);
    }

    void differences() {
        rule("sub.invariant", u - a, u + (0 - a));
        rule("sub.varying", a - u, u * -1 + a);
        rule("sub.left_offset", (u + a) - v, (u - v) + a);
        rule("sub.right_offset", u - (v + a), (u - v) - a);
        rule("sub.itself", u - u, 0);
        rule("sub.multiples", u * a - u * b, u * (a - b));
        rule("sub.left_multiple", u * a - u, u * (a - 1));
        rule("sub.right_multiple", u - u * a, u * (1 - a));
        rule("sub.one_factor", u * a - v * a, (u - v) * a);
        rule("sub.quotient", u / k - v, (u - v * k) / k, k != 0);
    }

    void products() {
        rule("mul.swap", a * u, u * a);
        rule("mul.by_one", u * k, u, k == 1);
        rule("mul.offset", (u + a) * b, u * b + a * b);
        rule("mul.factors", (u * a) * b, u * (a * b));
        rule("div.multiple", (u * j) / k, u * (j / k), k != 0 && k * (j / k) == j);
        rule("div.offset", (u * j + a) / k, u * (j / k) + a / k, k != 0 && k * (j / k) == j);
    }

    void extremes(const std::string &name, Pick pick, Pick other) {
        rule(name + ".swap", pick(a, u), pick(u, a));
        rule(name + ".limits", pick(pick(u, a), b), pick(u, pick(a, b)));
        rule(name + ".itself", pick(u, u), u);
        rule(name + ".left_limit", pick(pick(u, a), v), pick(pick(u, v), a));
        rule(name + ".right_limit", pick(u, pick(v, a)), pick(pick(u, v), a));
        rule(name + ".offsets", pick(u + a, u + b), u + pick(a, b));
        rule(name + ".one_offset", pick(u + a, v + a), pick(u, v) + a);
        rule(name + ".left_offset", pick(u + a, u), u + pick(a, 0));
        rule(name + ".right_offset", pick(u, u + a), u + pick(a, 0));
        rule(name + ".rising", pick(u * k, v * k), pick(u, v) * k, k > 0);
        rule(name + ".falling", pick(u * k, v * k), other(u, v) * k, k < 0);
    }

    void orders() {
        rule("lt.left", u < a, u <= a - 1);
        rule("lt.right", a < u, u >= a + 1);
        rule("lt.both", u < v, u - v <= -1);
        rule("gt.left", u > a, u >= a + 1);
        rule("gt.right", a > u, u <= a - 1);
        rule("gt.both", u > v, u - v >= 1);

        rule("le.swap", a <= u, u >= a);
        rule("le.both", u <= v, u - v <= 0);
        rule("le.offset", u + a <= b, u <= b - a);
        rule("le.rising_product", u * k <= a, u <= a / k, k > 0);
        rule("le.falling_product", u * k <= a, u >= a / k, k < 0);
        rule("le.rising_quotient", u / k <= a, u <= a * k + (k - 1), k > 0);
        rule("le.falling_quotient", u / k <= a, u >= a * k, k < 0);

        rule("ge.swap", a >= u, u <= a);
        rule("ge.both", u >= v, u - v >= 0);
        rule("ge.offset", u + a >= b, u >= b - a);
        rule("ge.rising_product", u * k >= a, u >= (a - 1) / k + 1, k > 0);
        rule("ge.falling_product", u * k >= a, u <= (a - 1) / k - 1, k < 0);
        rule("ge.rising_quotient", u / k >= a, u >= a * k, k > 0);
        rule("ge.falling_quotient", u / k >= a, u <= a * k - (k + 1), k < 0);
    }

    void equalities(const std::string &name, Pick test) {
        rule(name + ".swap", test(a, u), test(u, a));
        rule(name + ".both", test(u, v), test(u - v, 0));
        rule(name + ".offset", test(u + a, b), test(u, b - a));
    }
};

// A comparison of two invariants has no interval. So each has a case beside it in which the variable decides.
class CaseSplits : public Table {
public:
    CaseSplits() {
        rule("le.max", max(u, a) <= b, u <= b && (a <= b || u >= a));
        rule("le.min", min(u, a) <= b, u <= b || (a <= b && u >= a));
        rule("ge.max", max(u, a) >= b, u >= b || (a >= b && u <= a));
        rule("ge.min", min(u, a) >= b, u >= b && (a >= b || u <= a));
        rule("le.max_of_two", max(u, v) <= b, u <= b && v <= b);
        rule("le.min_of_two", min(u, v) <= b, u <= b || v <= b);
        rule("ge.max_of_two", max(u, v) >= b, u >= b || v >= b);
        rule("ge.min_of_two", min(u, v) >= b, u >= b && v >= b);
        rule("eq.as_orders", u == a, u <= a && u >= a);
        rule("ne.as_orders", u != a, u < a || u > a);
        differences("", a);
        differences("_of_two", v);
    }

private:
    // These come of a comparison whose sides both vary, such as a lane's guard against the end of its tile.
    void differences(const std::string &suffix, const Expr &other) {
        rule("le.max_minus" + suffix, max(u, other) - w <= b, u - w <= b && other - w <= b);
        rule("le.min_minus" + suffix, min(u, other) - w <= b, u - w <= b || other - w <= b);
        rule("ge.max_minus" + suffix, max(u, other) - w >= b, u - w >= b || other - w >= b);
        rule("ge.min_minus" + suffix, min(u, other) - w >= b, u - w >= b && other - w >= b);
        rule("le.minus_max" + suffix, w - max(u, other) <= b, w - u <= b || w - other <= b);
        rule("le.minus_min" + suffix, w - min(u, other) <= b, w - u <= b && w - other <= b);
        rule("ge.minus_max" + suffix, w - max(u, other) >= b, w - u >= b && w - other >= b);
        rule("ge.minus_min" + suffix, w - min(u, other) >= b, w - u >= b || w - other >= b);
    }
};

const Rearrangements all_rearrangements;
const CaseSplits all_case_splits;

} // namespace

const std::list<Rewrite> &solving::rearrangements() {
    return all_rearrangements.rewrites;
}

const std::list<Rewrite> &solving::case_splits() {
    return all_case_splits.rewrites;
}

} // namespace boundsmith
