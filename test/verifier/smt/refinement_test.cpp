// The solver that proves pipelines, against counting through every case.
#include "verifier/eval/claim.h"
#include "verifier/smt/product_lemmas.h"
#include "verifier/smt/query.h"
#include "verifier/smt/refinement.h"

#include <gtest/gtest.h>

#include <random>

namespace boundsmith {
namespace {

constexpr int reach = 5;

// The same seed gives the same formula, on terms or on known numbers.
class Formula {
public:
    Formula(unsigned seed, std::array<Num, 3> variables) : random_(seed), variables_(variables) {}

    Cond condition(int depth) {
        const Num a = number(depth);
        const Num b = number(depth);
        const auto kind = random_() % 6;
        if (kind < 4 || depth == 0) {
            return kind == 0 ? a == b : kind == 1 ? a >= b : a < b;
        }
        const Cond other = condition(depth - 1);
        return kind == 4 ? a < b && other : a < b || !other;
    }

private:
    Num constant() { return static_cast<int>(random_() % 13) - 6; }

    Num number(int depth) {
        if (depth == 0) {
            return random_() % 4 == 0 ? constant() : variables_.at(random_() % 3);
        }
        const Num a = number(depth - 1);
        const Num b = number(static_cast<int>(random_() % static_cast<unsigned>(depth)));
        switch (random_() % 18) {
        case 0:
            return a + b;
        case 1:
            return a - b;
        case 2:
            return a * b;
        case 3:
            return a / b;
        case 4:
            return a % b;
        case 5:
            return a / constant();
        case 6:
            return a % constant();
        case 7:
            return a * constant();
        case 8:
            return choose(condition(depth - 1), a, b);
        case 9:
            return choose(a < b, b, a) + abs(b);
        case 10:
            return wrapped(types::int8, a * 40) + wrapped(types::uint8, b);
        case 11:
            return a & b;
        case 12:
            return pow2(clamp(a, 0, 5));
        case 13:
            return to_integer(to_real(a) * 0.25 + to_real(b));
        case 14:
            return to_integer(max(0.0 - to_real(a), 2.0));
        case 15:
            return max(a, b);
        default:
            return min(a, b);
        }
    }

    std::mt19937 random_;
    std::array<Num, 3> variables_;
};

// A goal, and a premise.
std::pair<Cond, Cond> conditions_of(unsigned seed, const std::array<Num, 3> &variables) {
    Formula formula(seed, variables);
    const Cond core = formula.condition(3);
    const Cond first = formula.condition(2);
    return {core, first && formula.condition(2)};
}

bool holds_at(unsigned seed, const std::array<Num, 3> &values) {
    const auto [core, premises] = conditions_of(seed, values);
    return (core && premises).is_true();
}

bool holds_somewhere(unsigned seed) {
    constexpr int side = 2 * reach + 1;
    for (int i = 0; i < side * side * side; i++) {
        if (holds_at(seed, {i % side - reach, i / side % side - reach, i / side / side - reach})) {
            return true;
        }
    }
    return false;
}

TEST(RefinementProperty, AgreesWithCountingThroughEveryCase) {
    std::map<Answer, int> counts;
    for (unsigned seed = 0; seed < 300; seed++) {
        TermGraph graph;
        AnswerCache cache;
        std::array<Num, 3> variables;
        Cond ranges = true;
        for (size_t i = 0; i < variables.size(); i++) {
            variables.at(i) = graph.variable("v" + std::to_string(i), types::int32);
            ranges = ranges && Range{-reach, reach}.contains(variables.at(i));
        }
        const auto [core, premises] = conditions_of(seed, variables);
        Effort effort = effort_for(check_resources / 10, false);
        effort.older_arithmetic = seed % 2 == 0;
        const Refined found = refine(
            graph,
            {.core = core && ranges,
             .premises = premises,
             .depth = Inquiry::Depth::exact,
             .wanted = {variables.begin(), variables.end()}},
            cache, effort);
        counts[found.answer]++;
        if (found.answer == Answer::sat) {
            EXPECT_TRUE(holds_at(seed, {found.values.at(0), found.values.at(1), found.values.at(2)})) << seed;
        } else if (found.answer == Answer::unsat) {
            EXPECT_FALSE(holds_somewhere(seed)) << seed;
        }
    }
    EXPECT_GT(counts[Answer::sat], 100);
    EXPECT_GT(counts[Answer::unsat], 40);
    EXPECT_LT(counts[Answer::unknown], 15);
}

class SolverLemmas : public testing::Test {
protected:
    // By Z3's own arithmetic, with no lemma.
    Answer can_fail(Cond lemma, Theory theory = Theory::arithmetic) {
        return answer_of(
            make_query(graph, !lemma, {theory, Detail::full}).text, effort_for(check_resources, true));
    }

    TermGraph graph;
    Num a = graph.variable("a", types::int64), b = graph.variable("b", types::int64);
    Num c = graph.variable("c", types::int64), d = graph.variable("d", types::int64);
    Num x = graph.variable("x", types::real), y = graph.variable("y", types::real);
};

TEST_F(SolverLemmas, OfProductsAreTheorems) {
    EXPECT_EQ(can_fail(quotient_lemma(a, b)), Answer::unsat);
    EXPECT_EQ(can_fail(multiples_lemma(c, a, a * c, b, b * c)), Answer::unsat);
    EXPECT_EQ(can_fail(multiples_lemma(c, a, a * c, b, b * c + 1)), Answer::sat);
    EXPECT_EQ(can_fail(tangent_lemma(
                  {x, y, x * y}, graph.variable("u", types::real), graph.variable("v", types::real))),
              Answer::unsat);
    EXPECT_EQ(can_fail(tangent_lemma({a, b, a * b + 1}, c, d)), Answer::sat);
    EXPECT_EQ(can_fail(fraction_lemma({x, y, x * y})), Answer::unsat);
}

TEST_F(SolverLemmas, OfFloorsWrapsAndMasksAreTheorems) {
    EXPECT_EQ(can_fail(floor_sign_lemma({x, x, to_integer(x)})), Answer::unsat);
    for (const Type type : types::integers) {
        EXPECT_EQ(can_fail(wrap_lemma(type, {a, a, wrapped(type, a)})), Answer::unsat) << type.name();
    }
    EXPECT_EQ(can_fail(mask_lemma({a, b, a & b}), Theory::bit_vectors), Answer::unsat);
    EXPECT_EQ(can_fail(mask_lemma({a, b, a | b}), Theory::bit_vectors), Answer::sat);
}

} // namespace
} // namespace boundsmith
