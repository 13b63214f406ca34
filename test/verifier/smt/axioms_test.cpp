// What the float proofs take as given, tested on the functions that fold constant bounds and on those that
// Halide compiles.
#include "verifier/audit/probes.h"
#include "verifier/smt/facts.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

namespace boundsmith {
namespace {

// Floats of every size and both signs, each with its next neighbours, in order.
template <class Float, class Bits>
std::vector<Num> sorted_floats() {
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
    std::vector<Float> values{0};
    while (values.size() < 300'000) {
        const bool ordinary = random() % 2 == 0;
        Float value = ordinary ? static_cast<Float>(static_cast<double>(random() % 2'000'000) / 1e4 - 100)
                               : std::bit_cast<Float>(static_cast<Bits>(random()));
        for (int i = 0; i < 3 && std::isfinite(value); i++) {
            values.push_back(value);
            value = std::nextafter(value, Float{INFINITY});
        }
    }
    std::sort(values.begin(), values.end());
    std::vector<Num> numbers;
    std::transform(values.begin(), values.end(), std::back_inserter(numbers), [](Float value) {
        return Num(double{value});
    });
    return numbers;
}

void expect_holds(const Fact &axiom, const std::vector<Num> &inputs, const std::vector<Num> &results) {
    for (size_t i = 1; i < inputs.size() && !testing::Test::HasFailure(); i++) {
        const Application x{inputs[i - 1], inputs[i - 1], results[i - 1]};
        const Application y{inputs[i], inputs[i], results[i]};
        EXPECT_TRUE((axiom.of_one == nullptr || axiom.of_one(x).is_true()) &&
                    (axiom.of_two == nullptr || axiom.of_two(x, y).is_true()))
            << axiom.name << " at " << x.a.to_string() << " and " << y.a.to_string() << ": "
            << x.result.to_string() << ", " << y.result.to_string();
    }
}

std::vector<Num>
executed(const std::string &name, const Signature &signature, const std::vector<Num> &inputs) {
    const auto probe = std::find_if(probes().begin(), probes().end(), [&](const Probe &p) {
        return p.name == name && p.signature == signature;
    });
    return Kernel({probe->on_variables()}, probe->operands()).run({inputs}, inputs.size()).front();
}

TEST(Axioms, HoldOfTheFunctionsThatFoldConstantEnds) {
    const std::vector<Num> inputs = sorted_floats<double, uint64_t>();
    std::set<const Assumption *> tested;
    for (const Fact &axiom : facts()) {
        if (axiom.axiom != nullptr) {
            std::vector<Num> results;
            std::transform(inputs.begin(), inputs.end(), std::back_inserter(results), [&](const Num &x) {
                return axiom.compute(x, x);
            });
            expect_holds(axiom, inputs, results);
            tested.insert(axiom.axiom);
        }
    }
    EXPECT_EQ(
        tested,
        std::set({&assumptions::rounding_increases, &assumptions::math_increases, &assumptions::unit_waves}));
}

TEST(Axioms, HoldOfWhatHalideCompiles) {
    const std::vector<Num> doubles = sorted_floats<double, uint64_t>();
    const std::vector<Num> floats = sorted_floats<float, uint32_t>();
    for (const Fact &axiom : facts()) {
        const std::string name = axiom.name.substr(axiom.name.find('.') + 1);
        if (axiom.op == Op::round_to_float16 || axiom.op == Op::round_to_bfloat16) {
            const Type half = axiom.op == Op::round_to_float16 ? types::float16 : types::bfloat16;
            expect_holds(axiom, floats, executed("cast", {half, {types::float32}}, floats));
        } else if (axiom.op == Op::round_to_float32) {
            expect_holds(axiom, doubles, executed("cast", {types::float32, {types::float64}}, doubles));
        } else if (axiom.axiom != nullptr && axiom.op != Op::round_to_float64) {
            expect_holds(axiom, doubles, executed(name, {types::float64, {types::float64}}, doubles));
            // Halide's own float32 exp and log are approximations, which the next test measures.
            if (axiom.op != Op::exp && axiom.op != Op::log) {
                expect_holds(axiom, floats, executed(name, {types::float32, {types::float32}}, floats));
            }
        }
    }
}

TEST(Axioms, HalidesFloat32ExpAndLogAreWithinAFewRoundingsOfTheRealOnes) {
    for (const auto &[name, function] : {std::pair{"exp", Op::exp}, {"log", Op::log}}) {
        std::vector<Num> inputs = sorted_floats<float, uint32_t>();
        std::erase_if(inputs, [op = function](const Num &x) {
            return op == Op::exp ? std::abs(x.real()) > 80 : x.real() < 1e-37;
        });
        const std::vector<Num> results = executed(name, {types::float32, {types::float32}}, inputs);
        double worst = 0;
        for (size_t i = 0; i < inputs.size(); i++) {
            const double real = math(function, inputs[i]).real();
            worst = std::max(worst, std::abs(results[i].real() - real) / std::max(std::abs(real), 1e-37));
        }
        EXPECT_LT(worst, 1e-6) << name;
    }
}

TEST(Axioms, AnIntegerIsRoundedOnceAsTheHardwareDoes) {
    // Through a double, this would round to a tie and then down.
    const Num awkward = (uint64_t{1} << 63) + (uint64_t{1} << 39) + 1;
    EXPECT_EQ(rounded(types::float32, awkward).real(),
              executed("cast", {types::float32, {types::uint64}}, {awkward}).front().real());
}

} // namespace
} // namespace boundsmith
