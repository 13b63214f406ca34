// A rule runs on known numbers in the engine and on terms under proof. These show that the two agree.
#include "verifier/eval/sampler.h"
#include "verifier/smt/query.h"
#include "verifier/smt/solver.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

using Binary = Num (*)(const Num &, const Num &);

const std::map<std::string, Binary> operations{
    {"add", operator+ },
     {"sub", operator- },
      {"mul", operator* },
       {"div", operator/ },
        {"mod", operator% }, {"min", min}, {"max", max},
         {"and", operator& },
          {"or", operator| },
           {
               "xor",
               operator^ },
               {"not", [](const Num &a, const Num &) { return ~a; }},
               {"compare",
                [](const Num &a, const Num &b) {
                    return as_number(a < b) + 2 * as_number(a == b || !(a < 0 && b > 0));
                }},
               {"pow2", [](const Num &a, const Num &) { return pow2(a); }},
               {"times_pow2", [](const Num &a, const Num &b) { return a * pow2(min(b, 63)); }},
               {"over_pow2", [](const Num &a, const Num &b) { return a / pow2(b); }},
               {"by_constants", [](const Num &a, const Num &) { return a * 8 / 4 % -7 + a / -3 + a / 0; }},
               {"product_over_sum", [](const Num &a, const Num &b) { return a * b / (a + b); }},
               {"wrap_int8", [](const Num &a, const Num &b) { return wrapped(types::int8, a * b); }},
               {"wrap_uint64", [](const Num &a, const Num &b) { return wrapped(types::uint64, a * b); }},
               {"smear", [](const Num &a, const Num &) { return smear(a); }},
               {"popcount", [](const Num &a, const Num &) { return popcount(a); }},
          };

TEST(Numbers, KnownOnesAgreeWithZ3InBothTheories) {
    Sampler sampler(1);
    for (const auto &[name, operation] : operations) {
        int decided = 0;
        for (int i = 0; i < 40; i++) {
            const Type type = types::integers.at(sampler.below(types::integers.size()));
            const Num a = sampler.number(type);
            const Num b = sampler.number(type);
            const Num known = operation(a, b);
            for (const Theory theory : {Theory::arithmetic, Theory::bit_vectors}) {
                TermGraph graph;
                const Num x = graph.variable("x", type);
                const Num y = graph.variable("y", type);
                const Query query =
                    make_query(graph, x == a && y == b && operation(x, y) != known, {theory, Detail::full});
                if (query.is_exact) {
                    decided++;
                    EXPECT_EQ(solve(query.text, {}).answer, Answer::unsat)
                        << name << " " << a.to_string() << " " << b.to_string();
                }
            }
        }
        EXPECT_GE(decided, 40) << name;
    }
}

TEST(Numbers, AModelGivesBackNamesAndValuesWhateverTheyHold) {
    for (const Theory theory : {Theory::arithmetic, Theory::bit_vectors}) {
        TermGraph graph;
        const std::string name = "t2 |) (assert false) é%41";
        const Num least = limits(types::int64).lo;
        const Solution solution =
            solve(make_query(graph, graph.variable(name, types::int64) == least, {theory}).text, {});
        EXPECT_EQ(value_in(solution.model, name, types::int64).to_string(), "-9223372036854775808");
    }
}

TEST(Wide, HoldsTheProductOfAnyTwoWords) {
    const Wide most = UINT64_MAX;
    EXPECT_EQ((most * most).to_string(), "340282366920938463426481119284349108225");
    EXPECT_EQ((-most * most / most).to_string(), "-18446744073709551615");
    EXPECT_EQ(Wide::parse("-340282366920938463426481119284349108225"), -most * most);
}

TEST(Wide, DividesAsHalideDoes) {
    EXPECT_EQ(Wide(-7) / 2, -4);
    EXPECT_EQ(Wide(-7) / -2, 4);
    EXPECT_EQ(Wide(7) / -2, -3);
    EXPECT_EQ(Wide(-7) % -2, 1);
    EXPECT_EQ(Wide(5) / 0, 0);
    EXPECT_EQ(Wide(5) % 0, 0);
}

TEST(Wide, ThrowsRatherThanOverflow) {
    const Wide huge = Wide::power_of_two(127);
    EXPECT_THROW(huge + huge, std::overflow_error);
    EXPECT_THROW(huge * -2, std::overflow_error);
    EXPECT_THROW(huge & 1, std::overflow_error);
    EXPECT_EQ(Wide::parse("340282366920938463463374607431768211456"), std::nullopt);
}

} // namespace
} // namespace boundsmith
