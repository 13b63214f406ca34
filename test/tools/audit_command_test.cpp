#include "test/tools/program.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Audit : public ProgramTest {};

long double number(const json &text) {
    return std::stold(text.get<std::string>());
}

bool is_within(const json &value, const json &interval) {
    return (interval["min"].is_null() || number(interval["min"]) <= number(value)) &&
           (interval["max"].is_null() || number(value) <= number(interval["max"]));
}

TEST_F(Audit, RefutesHalide21WithWitnessesThatWereExecuted) {
    const json result = run_json({"audit"}, 1);
    EXPECT_EQ(result["summary"]["undecided"], 0);
    std::map<std::string, std::set<std::string>> refuted;
    for (const json &row : result["rows"]) {
        if (row["verdict"] != "refuted") {
            continue;
        }
        refuted[row["rule"]].insert(row["type"].get<std::string>());
        const json &example = row["counterexample"];
        EXPECT_EQ(example["executed"], true) << row;
        EXPECT_FALSE(is_within(example["value"], example["claimed"])) << row;
        for (const json &operand : example["operands"]) {
            EXPECT_TRUE(is_within(operand["value"], operand["interval"])) << row;
        }
        EXPECT_EQ(row["outside_contract"],
                  row["rule"] == "cast" ||
                      (row["rule"].get<std::string>().ends_with(".cast") && row["outside_contract"] == true))
            << row;
    }
    const std::map<std::string, std::string> known{
        {"add", "uint64"},
        {"mul", "uint64"},
        {"cast", "uint32"},
        {"saturating_sub", "uint8"},
        {"shift_left", "int32"},
        {"shift_right", "int8"},
        {"rounding_shift_left", "int32"},
        {"rounding_shift_right", "uint8"},
        {"widening_shift_left", "int16"},
        {"widening_shift_right", "int8"},
        {"widen_right_add", "uint64"},
        {"widen_right_mul", "uint64"},
        {"mod", "float32"},
        {"vector_reduce_add", "uint8"},
        {"if_then_else", "int32"},
        {"derivative_bounds.div", "int32"},
        {"derivative_bounds.lt", "int32"},
        {"is_monotonic.add", "uint8"},
        {"solve_expression.div", "int32"},
        {"solve_expression.overflow", "int32"},
        {"solve_for_inner_interval.div", "int32"},
        {"solve_for_outer_interval.eq", "int32"},
        {"constant_integer_bounds.shift_left", "int64"},
        {"modulus_remainder.mul", "uint8"}};
    for (const auto &[op, type] : known) {
        EXPECT_THAT(refuted[op], testing::Contains(type)) << op;
    }
    EXPECT_EQ(refuted["add"], std::set<std::string>{"uint64"});
    EXPECT_EQ(refuted["mod"], std::set<std::string>({"float32", "float64"}));
}

TEST_F(Audit, SaysNoMoreThanThatARuleHoldsForTheShapesTried) {
    const json result = run_json({"audit", "min", "--type", "int32"}, 0);
    EXPECT_EQ(result["rows"][0]["verdict"], "holds for the shapes tried");
    EXPECT_GT(result["rows"][0]["shapes"], 100);
}

TEST_F(Audit, PrintsTheWitnessAndMarksWhatIsOutsideTheContract) {
    const std::string text = run({"audit", "cast", "--type", "uint32"}).out;
    EXPECT_THAT(text, HasSubstr("cast is refuted at uint32 (outside Halide's contract"));
    EXPECT_THAT(text, HasSubstr("(executed by Halide's JIT)"));
}

TEST_F(Audit, ReportsShapesOnWhichHalideThrows) {
    EXPECT_GT(run_json({"audit", "add", "--type", "uint8"}, 0)["rows"][0]["halide_errors"], 0);
}

TEST_F(Audit, RunningOutOfResourcesIsUndecided) {
    EXPECT_EQ(run_json({"audit", "div", "--type", "int32", "--rlimit", "20"}, 3)["rows"][0]["verdict"],
              "undecided");
}

TEST_F(Audit, RefusesAnUnknownOperator) {
    expect_bad_input({"audit", "mull"}, "the nearest is 'mul'");
}

} // namespace
} // namespace boundsmith
