// A proof is only as good as the meanings that it starts from. These compare each with code that Halide
// compiled and ran, both as the C++ computes it and as Z3 reads it in each theory.
// With BOUNDSMITH_EXHAUSTIVE set, every 8-bit input is executed.
#include "rules/core/syntax.h"
#include "src/ir/operation.h"
#include "verifier/audit/probes.h"
#include "verifier/eval/claim.h"
#include "verifier/eval/sampler.h"
#include "verifier/smt/query.h"

#include <gtest/gtest.h>
#include <z3++.h>

#include <charconv>
#include <numeric>

namespace boundsmith {
namespace {

const bool exhaustive = std::getenv("BOUNDSMITH_EXHAUSTIVE") != nullptr;

using Row = std::vector<Num>;

// Calls `visit` on every input of a narrow probe, or on edges and random ones of a wide one.
// Without BOUNDSMITH_EXHAUSTIVE, three 8-bit operands count as wide.
void for_each_row(const Probe &probe, const std::function<void(const Row &)> &visit) {
    const auto operands = probe.signature.operands();
    const bool narrow = std::all_of(operands.begin(), operands.end(), [](Type t) { return t.bits <= 8; });
    const int bits =
        std::accumulate(operands.begin(), operands.end(), 0, [](int sum, Type t) { return sum + t.bits; });
    Row row(operands.size());
    if (narrow && (bits <= 17 || exhaustive)) {
        for (uint64_t pattern = 0; pattern < uint64_t{1} << bits; pattern++) {
            uint64_t rest = pattern;
            for (size_t i = 0; i < row.size(); rest >>= operands[i++].bits) {
                row[i] = wrapped(operands[i], rest);
            }
            visit(row);
        }
        return;
    }
    Sampler sampler(1);
    for (int i = 0; i < (narrow ? 50'000 : 3000); i++) {
        for (size_t j = 0; j < row.size(); j++) {
            const bool as_weight = operands[j].is_float() && sampler.one_in(4);
            row[j] = as_weight ? Num(static_cast<double>(sampler.below(9)) / 8) : sampler.number(operands[j]);
        }
        visit(row);
    }
}

// Ordinary floats are reals only nearly: Halide approximates math functions, and may fuse or reorder.
bool is_approximate(const Probe &probe) {
    const std::set<std::string> names{"div", "mod", "lerp", "sqrt", "exp", "log", "sin", "cos"};
    return probe.signature.result.is_float() && names.contains(probe.name);
}

// The probe's meaning as Z3 reads it: whether it is defined and has a given value, on given operands.
class Z3Meaning {
public:
    static std::unique_ptr<Z3Meaning> if_expressible(const Probe &probe, Theory theory) {
        TermGraph graph;
        Evaluator evaluator;
        for (const NamedType &operand : probe.operands()) {
            evaluator.bind(operand.name, graph.variable(operand.name, operand.type));
        }
        const Value value = evaluator.evaluate(probe.on_variables());
        const Cond matches =
            value.defined && value.lanes.at(0) == graph.variable("result", probe.signature.result);
        const bool has_reals =
            mentions(graph, matches, [](const Term &term) { return term.sort == Sort::real; });
        if (has_reals && theory == Theory::bit_vectors) {
            return nullptr;
        }
        const Query query = make_query(graph, matches, {theory, Detail::full, true});
        return query.is_exact ? std::make_unique<Z3Meaning>(probe, theory, query.text) : nullptr;
    }

    Z3Meaning(const Probe &probe, Theory theory, const std::string &smtlib)
        : matches_(z3::mk_and(context_.parse_string(smtlib.c_str())).simplify()) {
        std::vector<NamedType> named = probe.operands();
        named.push_back({"result", probe.signature.result});
        for (const auto &[name, type] : named) {
            z3::sort sort = type.is_float() ? context_.real_sort() : context_.int_sort();
            if (theory == Theory::bit_vectors) {
                sort = context_.bv_sort(type.bits + (type.is_unsigned() ? 1U : 0U));
            }
            variables_.push_back(context_.function(symbol_for(name).c_str(), 0, nullptr, sort));
        }
    }

    bool gives(Row row, const Num &result) {
        row.push_back(result);
        z3::model model(context_);
        for (size_t i = 0; i < row.size(); i++) {
            std::array<char, 1400> digits{};
            std::to_chars(
                digits.data(), digits.data() + digits.size(), row[i].real(), std::chars_format::fixed, 200);
            const std::string text = row[i].is_real() ? digits.data() : row[i].to_string();
            z3::expr value(context_, Z3_mk_numeral(context_, text.c_str(), variables_[i].range()));
            model.add_const_interp(variables_[i], value);
        }
        return model.eval(matches_).is_true();
    }

private:
    z3::context context_;
    z3::expr matches_;
    std::vector<z3::func_decl> variables_;
};

class ProbeCheck {
public:
    explicit ProbeCheck(const Probe &probe)
        : probe_(probe), expr_(probe.on_variables()),
          operation_(probe.is_plain ? as_operation(expr_) : std::nullopt), kernel_({expr_}, probe.operands()),
          columns_(probe.signature.arity()) {
        for (const Theory theory : {Theory::arithmetic, Theory::bit_vectors}) {
            if (auto in_z3 = Z3Meaning::if_expressible(probe, theory)) {
                in_z3_.push_back(std::move(in_z3));
            }
        }
        for_each_row(probe, [&](const Row &row) { add(row); });
        flush();
        EXPECT_GT(compared, 0);
        EXPECT_TRUE(compared_in_z3 > 0 || probe.signature.result.is_float());
    }

    size_t compared = 0;
    size_t compared_in_z3 = 0;

private:
    Meaning meaning_of(const Row &row) const {
        if (operation_) {
            return operation_->op->definition.meaning(operation_->signature, row);
        }
        Evaluator evaluator;
        for (size_t i = 0; i < row.size(); i++) {
            evaluator.bind(probe_.operands()[i].name, row[i]);
        }
        const Value value = evaluator.evaluate(expr_);
        return {value.lanes.at(0), value.defined};
    }

    // An input on which the operation is undefined is not run, as it might trap.
    void add(const Row &row) {
        const Meaning meaning = meaning_of(row);
        if (meaning.defined.is_false() ||
            limits(probe_.signature.result).contains(meaning.value).is_false()) {
            for (const auto &in_z3 : in_z3_) {
                EXPECT_FALSE(meaning.defined.is_false() && is_z3s_turn(undefined_++) && in_z3->gives(row, 0))
                    << describe(row);
            }
            return;
        }
        expected_.push_back(meaning);
        for (size_t i = 0; i < row.size(); i++) {
            columns_[i].push_back(row[i]);
        }
        if (expected_.size() == 1U << 16) {
            flush();
        }
    }

    // Z3 takes some microseconds for each input.
    bool is_z3s_turn(size_t count) const {
        const size_t one_in = exhaustive ? 1 : 97;
        return count < 300 || count % (probe_.signature.arity() == 3 ? 97 : one_in) == 0;
    }

    std::string describe(const Row &row) const {
        std::string text = probe_.name + probe_.signature.name() + " on";
        for (const Num &operand : row) {
            text += " " + operand.to_string();
        }
        return text;
    }

    bool agrees(const Meaning &meaning, const Num &executed, const Row &row) const {
        // These round at each step, which shows at half precision.
        if (probe_.signature.result.is_half() &&
            (probe_.name == "ramp" || probe_.name.starts_with("vector_reduce"))) {
            const double size = std::abs(row[0].real()) + 4 * std::abs(row[1].real());
            const double scale =
                std::abs(meaning.value.real()) +
                size * (probe_.name.ends_with("mul") ? std::abs(row[0].real()) + 1 : 1);
            return std::abs(executed.real() - meaning.value.real()) <= scale / 32;
        }
        if (is_approximate(probe_)) {
            return std::abs(executed.real() - meaning.value.real()) <=
                   1e-4 * (std::abs(meaning.value.real()) + 1) + (probe_.name == "lerp" ? 0.02 : 0);
        }
        // Where a meaning leaves latitude because targets differ, this one may give any of it.
        const bool is_target_dependent = meaning.latitude && !probe_.name.starts_with("rounding_shift");
        return (is_target_dependent ? meaning.latitude->contains(executed) : meaning.value == executed)
            .is_true();
    }

    void flush() {
        const std::vector<Num> executed =
            expected_.empty() ? Row() : kernel_.run(columns_, expected_.size()).front();
        for (size_t i = 0; i < executed.size() && !testing::Test::HasFailure(); i++) {
            Row row;
            for (const std::vector<Num> &column : columns_) {
                row.push_back(column[i]);
            }
            EXPECT_TRUE(agrees(expected_[i], executed[i], row))
                << describe(row) << " means " << expected_[i].value.to_string() << " but runs as "
                << executed[i].to_string();
            if (is_z3s_turn(compared++) && is_same_over_reals(row, expected_[i], executed[i])) {
                for (const auto &in_z3 : in_z3_) {
                    compared_in_z3++;
                    EXPECT_TRUE(in_z3->gives(row, executed[i]))
                        << describe(row) << " is not " << executed[i].to_string() << " in Z3";
                }
            }
        }
        expected_.clear();
        std::for_each(columns_.begin(), columns_.end(), std::mem_fn(&std::vector<Num>::clear));
    }

    // Z3 does not round, so it is asked only where nothing was rounded: where all numbers are short.
    bool is_same_over_reals(Row row, const Meaning &meaning, const Num &executed) const {
        row.push_back(executed);
        const auto is_short = [](const Num &n) {
            return std::abs(n.real()) < 4096 && n.real() * 64 == std::floor(n.real() * 64);
        };
        const bool has_floats = std::any_of(row.begin(), row.end(), std::mem_fn(&Num::is_real));
        const bool scales_a_weight =
            probe_.name == "lerp" && probe_.signature[2].bits > 16 && probe_.signature[2].is_integer();
        // A half-precision result is rounded even there. Z3 reads it as it does a float32.
        return (meaning.value == executed).is_true() && !probe_.signature.result.is_half() &&
               (!has_floats || (std::all_of(row.begin(), row.end(), is_short) && !scales_a_weight));
    }

    const Probe &probe_;
    Expr expr_;
    std::optional<Operation> operation_;
    Kernel kernel_;
    std::vector<std::unique_ptr<Z3Meaning>> in_z3_;
    Kernel::Columns columns_;
    std::vector<Meaning> expected_;
    size_t undefined_ = 0;
};

bool halide_cannot_compile(const Probe &probe) {
    const Signature &s = probe.signature;
    return (probe.name.ends_with("mul_shift_right") && s.result.bits == 64) ||
           (probe.name == "lerp" && s.result.is_bool() && s[2].is_bool());
}

class MeaningOf : public testing::TestWithParam<std::string> {};

TEST_P(MeaningOf, IsWhatHalideRuns) {
    size_t compared = 0;
    size_t compared_in_z3 = 0;
    for (const Probe &probe : probes()) {
        // LLVM aborts on these.
        if (probe.name.starts_with("vector_reduce") && probe.signature.result == types::bfloat16) {
            continue;
        }
        if (probe.name == GetParam() && halide_cannot_compile(probe)) {
            EXPECT_THROW(Kernel({probe.on_variables()}, probe.operands()), Halide::Error);
        } else if (probe.name == GetParam()) {
            SCOPED_TRACE(probe.signature.name());
            const ProbeCheck check(probe);
            compared += check.compared;
            compared_in_z3 += check.compared_in_z3;
        }
    }
    EXPECT_GT(compared, 0);
    std::cout << GetParam() << ": " << compared << " inputs executed, " << compared_in_z3
              << " comparisons in Z3\n";
}

std::set<std::string> operator_names() {
    std::set<std::string> names;
    for (const Operator *op : Operator::all()) {
        names.insert(op->definition.name);
    }
    return names;
}

INSTANTIATE_TEST_SUITE_P(Operator, MeaningOf, testing::ValuesIn(operator_names()), [](const auto &test) {
    return test.param;
});

} // namespace
} // namespace boundsmith
