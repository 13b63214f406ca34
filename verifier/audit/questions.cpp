#include "verifier/audit/questions.h"

#include "rules/core/syntax.h"
#include "src/ir/children.h"
#include "src/ir/halide_version.h"
#include "src/ranges/residues.h"
#include "src/ranges/slopes.h"
#include "src/ranges/solver.h"
#include "verifier/recorder/range_claims.h"

#include <fmt/format.h>

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
namespace claims = range_claims;
using stock_answers::from_pair;
using Operands = std::vector<Expr>;

Answered
answered(const std::string &analysis, const Expr &about, const std::string &given, const RangeClaim &said) {
    if (!said.expr.defined()) {
        return {{{ir::const_true(), {}}, {}}};
    }
    Problem problem{said.expr, {}};
    std::map<std::string, Halide::Type> names = free_variables(said.expr);
    for (const Expr &bound : {said.bounds.min, said.bounds.max}) {
        names.merge(bound.type().is_handle() ? decltype(names)() : free_variables(bound));
    }
    for (const Enclosure &one : said.around) {
        for (const Expr &bound : {one.lo, one.hi}) {
            names.merge(bound.defined() ? free_variables(bound) : decltype(names)());
        }
    }
    for (const auto &[name, type] : names) {
        const auto ranged = std::ranges::find(said.around, name, &Enclosure::name);
        const bool is_ranged = ranged != said.around.end();
        problem.variables.push_back(
            {name, from_halide(type), is_ranged ? ranged->lo : Expr(), is_ranged ? ranged->hi : Expr()});
    }
    return {{problem, said.bounds},
            fmt::format("{} of {}{} is {}", analysis, to_string(about), given, said.answer)};
}

bool is_literal(const OperandShape &operand) {
    return operand.form == OperandShape::Form::literal;
}

Expr operand_of(const OperandShape &shape, const std::string &name, Type type) {
    return is_literal(shape) ? make_literal(type, shape.lo.constant)
                             : ir::Variable::make(to_halide(type), name);
}

ConstantInterval ends_of(const OperandShape &shape) {
    const BoundShape &hi = shape.form == OperandShape::Form::point ? shape.lo : shape.hi;
    const Range whole = limits(types::int64);
    const auto end = [](const BoundShape &bound, const Num &missing) {
        return bound.kind == BoundShape::Kind::constant ? bound.constant : missing;
    };
    return as_constant_interval({end(shape.lo, whole.lo - 1), end(hi, whole.hi + 1)});
}

// A probe's expression, with what a shape says of each operand that is no literal.
template <class Value>
struct Scoped {
    Expr expr;
    ir::Scope<Value> scope;
    std::string given;

    Scoped(const Probe &probe, const Shape &shape, const char *verb,
           Value (*value_of)(const OperandShape &)) {
        Operands operands;
        std::ostringstream text;
        for (const NamedType &operand : probe.operands()) {
            const OperandShape &its = shape.at(operands.size());
            operands.push_back(operand_of(its, operand.name, operand.type));
            if (!is_literal(its)) {
                scope.push(operand.name, value_of(its));
                text << (text.view().empty() ? ", where " : " and ") << operand.name << ' ' << verb << ' '
                     << value_of(its);
            }
        }
        expr = probe.build(operands);
        given = text.view().empty() ? "" : text.str() + ",";
    }
};

ir::Monotonic direction_in(const OperandShape &shape) {
    return direction_of(ends_of(shape));
}

HalideInterval interval_in(const OperandShape &shape, Type type) {
    const auto end = [&](const BoundShape &bound) {
        return bound.kind == BoundShape::Kind::constant ? make_literal(type, bound.constant) : Expr();
    };
    return interval_between(
        end(shape.lo), end(shape.form == OperandShape::Form::point ? shape.lo : shape.hi));
}

// The upper end stands for the modulus.
ModulusRemainder residue_in(const OperandShape &shape) {
    const ConstantInterval ends = ends_of(shape);
    const int64_t modulus = ends.is_bounded() ? std::abs(ends.max) : 1;
    return {modulus, modulus == 0 ? ends.min : ir::mod_imp(ends.min, modulus)};
}

const std::string stepped = "x";

Answered ask_slope(const Stock *stock, const Probe &probe, const Shape &shape) {
    const Scoped<ConstantInterval> query(probe, shape, "moves by", ends_of);
    const ConstantInterval answer =
        stock != nullptr
            ? from_pair<ConstantInterval>(stock->ask("derivative_bounds", query.expr, stepped, query.scope))
            : slope_of(query.expr, stepped, query.scope);
    return answered("derivative_bounds", query.expr, query.given,
                    claims::slope(answer, query.expr, stepped, query.scope));
}

Answered ask_direction(const Stock *stock, const Probe &probe, const Shape &shape) {
    const Scoped<ir::Monotonic> query(probe, shape, "is", direction_in);
    const auto slopes = slopes_towards(query.scope);
    const ir::Monotonic answer =
        stock != nullptr
            ? from_pair<ir::Monotonic>(stock->ask("is_monotonic", query.expr, stepped, query.scope))
            : direction_of(slope_of(query.expr, stepped, slopes));
    return answered(
        "is_monotonic", query.expr, query.given, claims::direction(answer, query.expr, stepped, slopes));
}

Answered ask_constants(const Stock *stock, const Probe &probe, const Shape &shape) {
    const Scoped<ConstantInterval> query(probe, shape, "is in", ends_of);
    const ConstantInterval answer =
        stock != nullptr
            ? from_pair<ConstantInterval>(stock->ask("constant_integer_bounds", query.expr, "", query.scope))
            : ConstantRanges(query.scope).interval_of(query.expr);
    return answered("constant_integer_bounds", query.expr, query.given,
                    claims::constants(answer, query.expr, query.scope));
}

Answered ask_residue(const Stock *stock, const Probe &probe, const Shape &shape) {
    const Scoped<ModulusRemainder> query(probe, shape, "has the modulus and remainder", residue_in);
    const ModulusRemainder answer =
        stock != nullptr
            ? from_pair<ModulusRemainder>(stock->ask("modulus_remainder", query.expr, "", query.scope))
            : residue_of(query.expr, query.scope);
    RangeClaim claim = claims::residue(answer, query.expr, query.scope);
    // Z3 decides the remainder of a product or a quotient of two unknowns only if they are small.
    if (probe.name == "mul" || probe.name == "div" || probe.name == "mod") {
        for (const auto &[name, type] :
             query.scope.size() > 1 ? free_variables(query.expr) : std::map<std::string, Halide::Type>()) {
            claim.around.push_back({Obligation::Variable::Role::ranged, name,
                                    ir::make_const(type, type.is_int() ? -20 : 0), ir::make_const(type, 20)});
        }
    }
    return answered("modulus_remainder", query.expr, query.given, claim);
}

template <bool is_for_all>
Answered ask_over_domain(const Stock *stock, const Probe &probe, const Shape &shape) {
    ir::Scope<HalideInterval> scope;
    Operands operands;
    for (const NamedType &operand : probe.operands()) {
        const OperandShape &its = shape.at(operands.size());
        // The last operand stands still, so that the answer has a variable.
        const bool varies = operands.empty() || operands.size() + 1 < shape.size();
        operands.push_back(operand_of(its, operand.name, operand.type));
        if (varies) {
            scope.push(operand.name, interval_in(its, operand.type));
        }
    }
    const Expr condition = probe.build(operands);
    if constexpr (is_for_all) {
        const Expr answer =
            stock != nullptr ? stock->ask("and_condition_over_domain", condition, "", scope).min
                             : condition_for_all(condition, scope);
        return answered(
            "and_condition_over_domain", condition, "", claims::for_all(answer, condition, scope));
    }
    const Expr answer =
        stock != nullptr ? stock->ask("or_condition_over_domain", condition, "", scope).min
                         : condition_for_any(condition, scope);
    return answered("or_condition_over_domain", condition, "", claims::for_any(answer, condition, scope));
}

bool has_only_integers(const Probe &probe) {
    return probe.signature.result.is_integer() &&
           std::ranges::all_of(probe.signature.operands(), &Type::is_integer);
}

// Slopes and moduli are small in practice, and large ones cost Z3 a great deal.
Shapes few_shapes(const Signature &signature, bool is_small) {
    constexpr size_t most_shapes = 60;
    constexpr int reach = 6;
    std::vector<Shape> shapes = shapes_for(signature).constant;
    shapes.resize(std::min(shapes.size(), is_small ? most_shapes : most_shapes / 2));
    for (OperandShape &operand : std::views::join(std::span(shapes).first(is_small ? shapes.size() : 0))) {
        for (BoundShape *bound : {&operand.lo, &operand.hi}) {
            bound->constant = clamp(bound->constant, -reach, reach);
        }
    }
    // Most rules need a literal beside what varies, and few drawn shapes have one.
    for (const int literal : {-4, -1, 0, 2, 3}) {
        for (const auto &[lo, hi] : {std::pair(5, 5), {0, 3}, {1, 6}}) {
            if (is_small && signature.arity() == 2 && !signature[1].is_bool() &&
                (literal >= 0 || signature[1].is_signed())) {
                using enum BoundShape::Kind;
                shapes.push_back({{OperandShape::Form::range, {constant, lo}, {constant, hi}},
                                  {OperandShape::Form::literal, {constant, literal}, {}}});
            }
        }
    }
    return {shapes, {}};
}

void add_operator_questions(const Stock *stock, std::vector<Question> &all) {
    // Of any other operator, these analyses say nothing unless its operands stand still.
    const std::set<std::string> arithmetic{
        "add", "sub",    "mul",  "div",        "mod",         "min",
        "max", "select", "cast", "shift_left", "shift_right", "saturating_cast"};
    const std::set<std::string> tests{"lt", "le", "gt", "ge", "eq", "ne", "and", "or", "not"};
    for (const Probe &probe : probes()) {
        const auto add =
            [&](const char *analysis, Answered (*ask)(const Stock *, const Probe &, const Shape &),
                bool is_small = true) {
                all.push_back(question_about(probe, analysis, [=, &probe](const Shape &shape) {
                    return ask(stock, probe, shape);
                }));
                all.back().shapes = [&probe, is_small] { return few_shapes(probe.signature, is_small); };
            };
        if (!probe.is_plain || !has_only_integers(probe)) {
            continue;
        }
        // But for constant bounds, their rules ask only whether a type wraps.
        const Type type = probe.signature.subject();
        const bool is_test =
            tests.contains(probe.name) &&
            (type == types::int32 || probe.signature.operands().front().is_bool());
        const bool is_arithmetic =
            arithmetic.contains(probe.name) && (type == types::int32 || type == types::uint8);
        if (is_arithmetic || is_test) {
            add("derivative_bounds", ask_slope);
            add("is_monotonic", ask_direction);
        }
        if (is_arithmetic) {
            add("modulus_remainder", ask_residue);
        }
        if (is_test && !type.is_bool()) {
            add("and_condition_over_domain", ask_over_domain<true>);
            add("or_condition_over_domain", ask_over_domain<false>);
        } else if (!tests.contains(probe.name) &&
                   !(probe.name.ends_with("mul_shift_right") && type.bits == 64)) {
            // Z3 cannot decide a product of 128 bits that is then shifted.
            add("constant_integer_bounds", ask_constants, false);
        }
    }
}

// What is solved for `a`. Each takes a, b and c, and is compared with d.
struct Solvable {
    const char *name;
    Expr (*build)(const Operands &);
};

const std::vector<Solvable> &solvables() {
    static const std::vector<Solvable> all{
        {"add", [](const Operands &x) { return x[1] + x[0]; }},
        {"add", [](const Operands &x) { return x[0] * x[1] + (x[2] + x[0]); }},
        {"sub", [](const Operands &x) { return x[0] - x[1]; }},
        {"sub", [](const Operands &x) { return x[2] - x[0] * x[1]; }},
        {"mul", [](const Operands &x) { return x[0] * x[1]; }},
        {"mul", [](const Operands &x) { return (x[0] + x[2]) * x[1]; }},
        {"div", [](const Operands &x) { return x[0] / x[1]; }},
        {"div", [](const Operands &x) { return (x[0] * x[1] + x[2]) / x[1]; }},
        {"div", [](const Operands &x) { return (x[0] * x[1] - x[2]) / x[1]; }},
        {"mod", [](const Operands &x) { return (x[0] + x[2]) % x[1]; }},
        {"min", [](const Operands &x) { return Halide::min(x[0], x[1]); }},
        {"min", [](const Operands &x) { return Halide::min(x[0] + x[1], x[0] + x[2]); }},
        {"max", [](const Operands &x) { return Halide::max(x[0], x[1]); }},
        {"max", [](const Operands &x) { return Halide::max(Halide::max(x[0], x[1]), x[2] - x[0]); }},
        {"select", [](const Operands &x) { return Halide::select(x[0] < x[1], x[0], x[2]); }}};
    return all;
}

// The first operand is what is solved for. A product or a quotient of two unknowns is asked about alone.
Shapes solving_shapes(Type type) {
    const OperandShape unknown;
    const auto literal = [&](int value) {
        return OperandShape{
            OperandShape::Form::literal,
            {BoundShape::Kind::constant, type.is_signed() ? value : std::abs(value)},
            {}};
    };
    Shapes shapes{{}, {{unknown, unknown, unknown, unknown}}};
    for (const int factor : {2, -1, -4, 3, 0}) {
        shapes.constant.push_back({unknown, literal(factor), literal(-3), literal(5)});
        shapes.constant.push_back({unknown, literal(factor), unknown, unknown});
    }
    return shapes;
}

// Gives int32 arithmetic as a machine computes it.
class Wrapping : public ir::IRMutator {
    using IRMutator::visit;

    template <class Node>
    Expr in_bits(const Node *node) {
        const auto bits = [&](const Expr &operand) { return Halide::cast<uint32_t>(mutate(operand)); };
        return node->type == Halide::Int(32)
                   ? Halide::cast<int32_t>(Node::make(bits(node->a), bits(node->b)))
                   : IRMutator::visit(node);
    }
    Expr visit(const ir::Add *node) override { return in_bits(node); }
    Expr visit(const ir::Sub *node) override { return in_bits(node); }
    Expr visit(const ir::Mul *node) override { return in_bits(node); }
};

const std::string solved_for = "a";

template <bool wraps>
Answered ask_rearranged(const Stock *stock, const Expr &condition) {
    const auto &none = ir::Scope<Expr>::empty_scope();
    const Expr answer =
        stock != nullptr ? stock->ask("solve_expression", condition, solved_for).min
                         : solve_for(condition, solved_for, none).result;
    RangeClaim claim = claims::rearranged(wraps ? mutated(Wrapping(), answer) : answer, condition, none);
    claim.answer = to_string(answer) + (wraps ? ", which may overflow" : "");
    return answered("solve_expression", condition, "", claim);
}

Answered ask_inner(const Stock *stock, const Expr &condition) {
    const HalideInterval answer =
        stock != nullptr ? stock->ask("solve_for_inner_interval", condition, solved_for)
                         : interval_where(condition, solved_for, Fit::inner);
    return answered(
        "solve_for_inner_interval", condition, "", claims::inner_interval(answer, condition, solved_for));
}

Answered ask_outer(const Stock *stock, const Expr &condition) {
    const HalideInterval answer =
        stock != nullptr ? stock->ask("solve_for_outer_interval", condition, solved_for)
                         : interval_where(condition, solved_for, Fit::outer);
    return answered(
        "solve_for_outer_interval", condition, "", claims::outer_interval(answer, condition, solved_for));
}

void add_solving_questions(const Stock *stock, std::vector<Question> &all) {
    using Build = std::function<Expr(const Operands &)>;
    const auto add = [&](const std::string &name, Type type, const Build &build,
                         Answered (*ask)(const Stock *, const Expr &)) {
        all.push_back(
            {.name = name,
             .type = type,
             .shapes = [=] { return solving_shapes(type); },
             .ask =
                 [=](const Shape &shape) {
                     Operands operands;
                     for (const OperandShape &operand : shape) {
                         operands.push_back(
                             operand_of(operand, {static_cast<char>('a' + operands.size())}, type));
                     }
                     return ask(stock, build(operands));
                 }});
    };
    const auto add_intervals = [&](const std::string &name, const Build &build) {
        add("solve_for_inner_interval." + name, types::int32, build, ask_inner);
        add("solve_for_outer_interval." + name, types::int32, build, ask_outer);
    };
    for (const Solvable &form : solvables()) {
        for (Expr (*compare)(Expr, Expr) :
             {ir::LT::make, ir::LE::make, ir::GT::make, ir::GE::make, ir::EQ::make, ir::NE::make}) {
            const Build build = [=](const Operands &x) { return compare(form.build(x), x[3]); };
            for (const Type type : {types::uint8, types::int32}) {
                add(std::string("solve_expression.") + form.name, type, build, ask_rearranged<false>);
            }
            add("solve_expression.overflow", types::int32, build, ask_rearranged<true>);
            add_intervals(form.name, build);
        }
    }
    add_intervals("and", [](const Operands &x) { return x[1] <= x[0] && x[0] <= x[2]; });
    add_intervals("or", [](const Operands &x) { return x[0] <= x[2] || x[3] <= x[0]; });
    add_intervals("or", [](const Operands &x) { return x[0] == x[2] || x[0] == x[3]; });
    add_intervals("not", [](const Operands &x) { return !(x[2] <= x[0] && x[0] <= x[3]); });
    add_intervals("eq", [](const Operands &x) { return (x[0] < x[2]) == (x[0] < x[3]); });
    add_intervals("ne", [](const Operands &x) { return (x[0] < x[2]) != (x[0] < x[3]); });
}

} // namespace

Question
question_about(const Probe &probe, const std::string &analysis, std::function<Answered(const Shape &)> ask) {
    const Signature &signature = probe.signature;
    return {analysis.empty() ? probe.name : analysis + "." + probe.name,
            signature.subject(),
            signature.result.is_half() || std::ranges::any_of(signature.operands(), &Type::is_half),
            probe.name == "cast" && signature.result.overflow_is_undefined(),
            [&signature] { return shapes_for(signature); },
            std::move(ask)};
}

std::vector<Question> range_questions(const Stock *stock) {
    std::vector<Question> all;
    add_operator_questions(stock, all);
    add_solving_questions(stock, all);
    return all;
}

} // namespace boundsmith
