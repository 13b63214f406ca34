#include "fuzz/parser/parser_fault.h"
#include "fuzz/parser/printable_exprs.h"
#include "src/ir/halide_version.h"
#include "src/ir/text.h"
#include "src/ir/unknown.h"
#include "verifier/parser/parser.h"

#include <gtest/gtest.h>

#include <bit>
#include <set>

namespace boundsmith {
namespace {

using namespace Halide;
using namespace Halide::Internal;

// Lists the node kinds and the calls of the trees it is given, in the order it meets them.
class Census : public IRGraphVisitor {
public:
    std::set<IRNodeType> kinds;
    std::vector<std::pair<std::string, Call::CallType>> calls;

    void add(const Expr &expr) { include(expr); }

private:
    using IRGraphVisitor::include;
    void include(const Expr &expr) override {
        kinds.insert(expr.node_type());
        if (const Call *call = expr.as<Call>()) {
            calls.emplace_back(call->name, call->call_type);
        }
        expr.accept(this);
    }
};

auto calls_in(const Expr &expr) {
    Census census;
    census.add(expr);
    return census.calls;
}

// RapidCheck's default of 100 cases is too few to meet each intrinsic.
template <typename Property>
bool holds(int cases, const Property &property) {
    rc::detail::TestParams params = rc::detail::configuration().testParams;
    params.maxSuccess = std::max(params.maxSuccess, cases);
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
    const bool success = result.template is<rc::detail::SuccessResult>();
    if (!success) {
        rc::detail::printResultMessage(result, std::cerr);
    }
    return success;
}

TEST(ParserProperty, PrintedTreesComeBackEqual) {
    EXPECT_TRUE(holds(3000, [] {
        const Expr original = *printable_exprs();
        const Expr parsed = parse_expr(to_string(original));
        RC_ASSERT(to_string(parsed) == to_string(original));
        // Halide's main orders types of pointer by the addresses of their descriptions.
        const bool is_comparable =
            halide_version() < "22" || to_string(original).find('*') == std::string::npos;
        RC_ASSERT(!is_comparable || equal(parsed, original));
        RC_ASSERT(calls_in(parsed) == calls_in(original));
    }));
}

TEST(ParserProperty, GeneratorReachesEveryNodeKindAndIntrinsic) {
    Census census;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        census.add(printable_exprs()(rc::Random(seed), rc::kNominalSize).value());
    }
    EXPECT_EQ(census.kinds.size(), static_cast<size_t>(StrongestExprNodeType) + 1);
    const std::map<std::string, Call::CallType> seen(census.calls.begin(), census.calls.end());
    for (int op = 0; op < Call::IntrinsicOpCount; op++) {
        const char *name = Call::get_intrinsic_name(static_cast<Call::IntrinsicOp>(op));
        // The parser treats alike all that have no rule, and some of those are not in every Halide.
        EXPECT_TRUE(seen.contains(name) ||
                    std::ranges::count(intrinsics_without_a_rule(), std::string_view(name)) > 0)
            << name;
    }
}

TEST(ParserProperty, EveryFloatKeepsItsPrintedForm) {
    EXPECT_TRUE(holds(2000, [] {
        const uint64_t bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>());
        const auto low = static_cast<uint16_t>(bits);
        for (const Expr &literal :
             {Expr(std::bit_cast<double>(bits)), Expr(std::bit_cast<float>(static_cast<uint32_t>(bits))),
              Expr(float16_t::make_from_bits(low)), Expr(bfloat16_t::make_from_bits(low))}) {
            const std::string text = to_string(Add::make(Variable::make(literal.type(), "x"), literal));
            RC_ASSERT(to_string(parse_expr(text)) == text || has_float_on_notation_threshold(text));
        }
    }));
}

std::string any_token() {
    static const std::vector<std::string> tokens = {
        "(",
        ")",
        "[",
        "]",
        ",",
        ":",
        "=",
        "+",
        "-",
        "*",
        "/",
        "%",
        "<",
        ">",
        "<<",
        "==",
        "&&",
        "|",
        "!",
        "~",
        " ",
        "x",
        "y",
        "0",
        "1",
        "-1",
        "300",
        "1.5",
        "2.0h",
        "1e40f",
        "inf",
        "nan",
        "true",
        "\"",
        "\\",
        "\n",
        "\xC2",
        "uint8",
        "(uint8)",
        "(float32x4)",
        "(void *)",
        "let x = ",
        " in ",
        " if ",
        " aligned(",
        "min(",
        "select(",
        "x4(",
        "ramp(",
        "shuffle(",
        "abs(",
        "lerp(",
        "sqrt(",
        "reinterpret<",
        "99999999999999999999",
        "x:int8=["};
    return *rc::gen::elementOf(tokens);
}

size_t at_most(size_t limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit + 1));
}

TEST(ParserProperty, MutatedTextsParseOrFailCleanly) {
    EXPECT_TRUE(holds(1500, [] {
        const Expr original = *printable_exprs();
        std::string text = to_string(original);
        if (at_most(3) == 3) {
            text = "v=[-inf, " + text + "]";
        }
        for (size_t edits = 1 + at_most(2); edits > 0; edits--) {
            const size_t start = at_most(text.size());
            const size_t length = at_most(4);
            text.replace(start, length, at_most(2) == 0 ? "" : any_token());
        }
        RC_ASSERT(find_parser_fault(text).value_or("") == "");
    }));
}

TEST(ParserProperty, TokenSoupParsesOrFailsCleanly) {
    EXPECT_TRUE(holds(3000, [] {
        std::string text;
        for (size_t count = at_most(10); count > 0; count--) {
            text += any_token();
        }
        RC_ASSERT(find_parser_fault(text).value_or("") == "");
    }));
}

// Collects the outermost expressions of a statement.
class OutermostExprs : public IRGraphVisitor {
public:
    std::vector<Expr> exprs;

private:
    using IRGraphVisitor::include;
    void include(const Expr &expr) override { exprs.push_back(expr); }
};

TEST(ParserProperty, ExpressionsOfALoweredPipelineKeepTheirPrintedForm) {
    const ImageParam input(UInt(8), 2, "in");
    const Param<float> gain("gain");
    const Var x("x"), y("y"), xi("xi"), yi("yi");
    const RDom r(0, 8, "r");
    const Func edged = BoundaryConditions::repeat_edge(input);
    Func blur("blur"), total("total"), out("out");
    blur(x, y) = (cast<uint16_t>(edged(x - 1, y)) + edged(x + 1, y) + 1) >> 1;
    total(x, y) += cast<int32_t>(blur(x + r, y)) * blur(2 * x, y + r);
    out(x, y) = select(
        x % 2 == 0, saturating_cast<uint8_t>(sqrt(total(x, y) * gain)), lerp(edged(x, y), edged(y, x), gain));
    out.tile(x, y, xi, yi, 16, 4, TailStrategy::GuardWithIf).vectorize(xi).parallel(y);
    blur.compute_at(out, y).vectorize(x, 8, TailStrategy::Predicate);
    total.compute_at(out, x).update().atomic().vectorize(r);

    OutermostExprs found;
    const Module module = out.compile_to_module({input, gain}, "out", Target("x86-64-linux-avx2"));
    for (const LoweredFunc &function : module.functions()) {
        function.body.accept(&found);
    }
    EXPECT_GT(found.exprs.size(), 100U);
    for (const Expr &expr : found.exprs) {
        const std::string text = to_string(expr);
        EXPECT_NO_THROW(EXPECT_EQ(to_string(parse_expr(text)), text)) << text;
    }
}

} // namespace
} // namespace boundsmith
