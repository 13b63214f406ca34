// The walk over statements is not proved, so random ones are run, and each access must lie in its box.
#include "src/boxes/box_walker.h"
#include "src/ir/children.h"
#include "src/ir/halide_version.h"
#include "verifier/eval/evaluator.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

int pick(int count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count));
}

// Few names, so that they often hide each other. Each is an argument too, where nothing binds it.
std::string any_name() {
    return std::array{"x", "y", "z"}.at(static_cast<size_t>(pick(3)));
}

// A statement reuses its subexpressions, so that conditions and indices have some in common.
class StatementMaker {
public:
    Stmt statement(int depth) {
        switch (depth == 0 ? pick(2) : 2 + pick(7)) {
        case 0:
            return ir::Evaluate::make(reading(2));
        case 1: {
            const Expr site = number(2);
            return ir::Provide::make("f", {0}, {site}, pick(2) == 0 ? ir::const_true() : truth(1));
        }
        case 2:
        case 3: {
            const std::string name = any_name();
            const Expr min = number(1);
            const Expr extent = pick(2) == 0 ? Expr(pick(6)) : ir::Min::make(number(1), 5);
            return ir::For::make(name, min, extent, ir::ForType::Serial, Halide::Partition::Auto,
                                 Halide::DeviceAPI::None, statement(depth - 1));
        }
        case 4:
        case 5: {
            const std::string name = any_name();
            const Expr value = number(2);
            return ir::LetStmt::make(name, value, statement(depth - 1));
        }
        case 6: {
            const Stmt first = statement(depth / 2);
            return ir::Block::make(first, statement(depth / 2));
        }
        default: {
            const Expr condition = truth(2);
            const Stmt if_true = statement(depth - 1);
            return ir::IfThenElse::make(condition, if_true, pick(2) == 0 ? Stmt() : statement(depth / 2));
        }
        }
    }

private:
    Expr reading(int depth) {
        if (depth == 0 || pick(2) == 0) {
            return ir::Call::make(Halide::Int(32), "f", {number(3)}, ir::Call::Halide);
        }
        const std::vector<Expr> operands{truth(1), reading(depth - 1), reading(depth - 1)};
        return ir::Call::make(Halide::Int(32), ir::Call::if_then_else, operands, ir::Call::PureIntrinsic);
    }

    Expr number(int depth) {
        if (!made_.empty() && pick(4) == 0) {
            return made_.at(static_cast<size_t>(pick(static_cast<int>(made_.size()))));
        }
        if (depth == 0 || pick(5) == 0) {
            return pick(4) == 0 ? Expr(pick(13) - 4) : ir::Variable::make(Halide::Int(32), any_name());
        }
        const Expr a = number(depth - 1);
        const Expr b = number(depth - 1);
        const int constant = pick(2) == 0 ? 1 + pick(4) : -1 - pick(3);
        const std::array<std::function<Expr()>, 10> forms{
            [&] { return ir::Add::make(a, b); },
            [&] { return ir::Sub::make(a, b); },
            [&] { return ir::Mul::make(a, constant); },
            [&] { return ir::Div::make(a, constant); },
            [&] { return ir::Mod::make(a, constant); },
            [&] { return ir::Min::make(a, b); },
            [&] { return ir::Max::make(a, b); },
            [&] { return ir::Select::make(truth(depth - 1), a, b); },
            [&] { return ir::Let::make(any_name(), a, b); },
            [&] { return ir::Sub::make(a, ir::Mul::make(b, ir::Div::make(a, b))); },
        };
        return made_.emplace_back(forms.at(static_cast<size_t>(pick(10)))());
    }

    Expr truth(int depth) {
        const int form = depth == 0 ? pick(6) : pick(11);
        const Expr a = form < 6 ? number(depth) : truth(depth - 1);
        const Expr b = form < 6 ? number(depth / 2) : truth(depth - 1);
        const std::array<std::function<Expr()>, 11> forms{
            [&] { return ir::LT::make(a, b); },
            [&] { return ir::LE::make(a, b); },
            [&] { return ir::GT::make(a, b); },
            [&] { return ir::GE::make(a, b); },
            [&] { return ir::EQ::make(a, b); },
            [&] { return ir::NE::make(a, b); },
            [&] { return ir::And::make(a, b); },
            [&] { return ir::Or::make(a, b); },
            [&] { return ir::Not::make(a); },
            [&] { return Halide::likely(a); },
            [&] { return ir::Let::make(any_name(), number(1), a); },
        };
        return forms.at(static_cast<size_t>(form))();
    }

    std::vector<Expr> made_;
};

using Values = std::map<std::string, int>;

int value_of(const Expr &expr, const Values &values) {
    Evaluator evaluator;
    for (const auto &[name, value] : values) {
        evaluator.bind(name, value);
    }
    const Value result = evaluator.evaluate(expr);
    RC_PRE(result.defined.is_true());
    return static_cast<int>(result.lanes.at(0).real());
}

void run(const Expr &reading, const Values &values, std::set<int> &sites) {
    const auto *call = reading.as<ir::Call>();
    if (call->call_type == ir::Call::Halide) {
        sites.insert(value_of(call->args[0], values));
    } else {
        run(call->args[value_of(call->args[0], values) != 0 ? 1 : 2], values, sites);
    }
}

void run(const Stmt &stmt, Values values, std::set<int> &sites) {
    if (const auto *loop = stmt.as<ir::For>()) {
        const int min = value_of(loop->min, values);
        const int extent = value_of(extent_of(*loop), values);
        for (int i = min; i < min + extent; i++) {
            values[loop->name] = i;
            run(loop->body, values, sites);
        }
    } else if (const auto *let = stmt.as<ir::LetStmt>()) {
        values[let->name] = value_of(let->value, values);
        run(let->body, values, sites);
    } else if (const auto *test = stmt.as<ir::IfThenElse>()) {
        run(value_of(test->condition, values) != 0 ? test->then_case : test->else_case, values, sites);
    } else if (const auto *block = stmt.as<ir::Block>()) {
        run(block->first, values, sites);
        run(block->rest, values, sites);
    } else if (const auto *reading = stmt.as<ir::Evaluate>()) {
        run(reading->value, values, sites);
    } else if (const auto *write = stmt.as<ir::Provide>();
               write != nullptr && value_of(write->predicate, values) != 0) {
        sites.insert(value_of(write->args[0], values));
    }
}

TEST(BoxesProperty, EveryAccessLiesInsideItsBox) {
    size_t cases = 0;
    size_t with_accesses = 0;
    EXPECT_TRUE(rc::check([&] {
        const Stmt stmt = StatementMaker().statement(1 + pick(6));
        const Box box = find_boxes(stmt, {true, true, "", IntervalScope::empty_scope(), {}}).at("f");
        RC_LOG() << stmt << box[0].min << " to " << box[0].max << '\n';
        bool is_checked = false;
        for (int round = 0; round < 4; round++) {
            const Values arguments{{"x", pick(11) - 5}, {"y", pick(11) - 5}, {"z", pick(11) - 5}};
            std::set<int> sites;
            run(stmt, arguments, sites);
            if (sites.empty()) {
                continue;
            }
            RC_ASSERT((!box.used.defined() || value_of(box.used, arguments) == 1));
            RC_ASSERT((!box[0].has_lower_bound() || value_of(box[0].min, arguments) <= *sites.begin()));
            RC_ASSERT((!box[0].has_upper_bound() || value_of(box[0].max, arguments) >= *sites.rbegin()));
            is_checked |= box[0].is_bounded();
        }
        cases++;
        with_accesses += is_checked ? 1U : 0U;
    }));
    EXPECT_GT(with_accesses, cases / 2);
}

} // namespace
} // namespace boundsmith
