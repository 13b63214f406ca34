#include "src/ranges/overflows.h"

#include "rules/ideal.h"
#include "src/bounds/doubts.h"
#include "src/bounds/leaves.h"
#include "src/ir/halide_version.h"
#include "src/ir/operation.h"
#include "src/ranges/constant_ranges.h"

#include <unordered_set>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::IRNodeType;
using types::int32;

const Range coordinates{-farthest_coordinate, farthest_coordinate};

bool is_step(const Expr &expr) {
    const IRNodeType kind = expr.node_type();
    return expr.type() == Halide::Int(32) &&
           (kind == IRNodeType::Add || kind == IRNodeType::Sub || kind == IRNodeType::Mul ||
            kind == IRNodeType::Div || kind == IRNodeType::Min || kind == IRNodeType::Max);
}

Range ideal_range(IRNodeType kind, const Range &a, const Range &b) {
    switch (kind) {
    case IRNodeType::Add:
        return sum(a, b);
    case IRNodeType::Sub:
        return difference(a, b);
    case IRNodeType::Mul:
        return product(a, b);
    case IRNodeType::Div:
        return hull(nonzero_quotient(a, b), Range::of(0));
    case IRNodeType::Min:
        return {min(a.lo, b.lo), min(a.hi, b.hi)};
    default:
        return {max(a.lo, b.lo), max(a.hi, b.hi)};
    }
}

class NamedValues : public ir::IRVisitor {
public:
    std::unordered_map<std::string, std::vector<Expr>> values;

private:
    using IRVisitor::visit;

    void visit(const ir::LetStmt *outermost) override {
        const ir::LetStmt *last = outermost;
        for (const ir::LetStmt *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            values[let->name].push_back(let->value);
            last = let;
        }
        last->body.accept(this);
    }
    void visit(const ir::For *loop) override {
        values[loop->name].push_back(loop->min);
        values[loop->name].push_back(loop->min + extent_of(*loop));
        loop->body.accept(this);
    }
    void visit(const ir::Store * /*write*/) override {}
    void visit(const ir::Provide * /*write*/) override {}
    void visit(const ir::AssertStmt * /*check*/) override {}
};

} // namespace

void Overflows::index_names() {
    NamedValues finder;
    program_.accept(&finder);
    values_ = std::move(finder.values);
}

Overflows::Known Overflows::of_name(const ir::Variable &variable) {
    if (!program_.defined() || is_scalar_param(variable)) {
        const Range declared = declared_range(variable);
        return {{declared.lo.with_open(false), declared.hi.with_open(false)}};
    }
    if (!values_) {
        index_names();
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): that call has set it.
    const auto &all_values = *values_;
    const auto values = all_values.find(variable.name);
    if (values == all_values.end()) {
        return {coordinates, true};
    }
    // A name that hides another of its own may be met again before it is known. It is first tried as a
    // coordinate.
    if (wild_.contains(variable.name)) {
        return {limits(int32)};
    }
    if (const auto open = is_guess_used_.find(variable.name); open != is_guess_used_.end()) {
        open->second = true;
        return {coordinates, true};
    }
    if (const auto known = names_.find(variable.name); known != names_.end()) {
        return known->second;
    }
    is_guess_used_[variable.name] = false;
    std::optional<Known> all;
    for (const Expr &value : values->second) {
        const Known one = of(value);
        const Range &held = one.in_int32();
        all = Known{all ? hull(all->range, held) : held, one.is_coordinate && (!all || all->is_coordinate)};
    }
    const Known known = all.value_or(Known{limits(int32)});
    if (is_guess_used_.extract(variable.name).mapped() && !known.is_coordinate) {
        wild_.insert(variable.name);
        names_.clear();
        nodes_.clear();
        return {limits(int32)};
    }
    return names_[variable.name] = known;
}

Overflows::Known
Overflows::of_step(const Expr &expr, const Range &ideal, std::initializer_list<Known> operands) {
    if (std::ranges::all_of(operands, &Known::is_coordinate)) {
        return {ideal.within(coordinates), true};
    }
    const Range &a = operands.begin()->in_int32();
    const Range &b = std::prev(operands.end())->in_int32();
    const Range computed = is_step(expr) ? ideal_range(expr.node_type(), a, b) : hull(a, b);
    const bool leaves_int64 = !fits(types::int64, ideal).is_true();
    return {
        ideal.within(limits(types::int64)), false,
        (is_step(expr) && !fits(int32, ideal).is_true()) || std::ranges::any_of(operands, &Known::overflows),
        leaves_int64 || std::ranges::any_of(operands, &Known::overflows_int64),
        fits(int32, computed).is_true() ? computed : limits(int32)};
}

Overflows::Known Overflows::of_node(const Expr &expr) {
    if (expr.type() != Halide::Int(32)) {
        return {limits(int32)};
    }
    if (const std::optional<Num> literal = literal_value(expr)) {
        return {Range::of(*literal), (abs(*literal) <= largest_tame_constant).is_true()};
    }
    if (const auto *variable = expr.as<ir::Variable>()) {
        return of_name(*variable);
    }
    if (is_step(expr)) {
        const std::vector<Expr> sides = children_of(expr);
        const Known a = of(sides[0]);
        const Known b = of(sides[1]);
        return of_step(expr, ideal_range(expr.node_type(), a.range, b.range), {a, b});
    }
    if (const auto *choice = expr.as<ir::Select>()) {
        const Known a = of(choice->true_value);
        const Known b = of(choice->false_value);
        return of_step(expr, hull(a.range, b.range), {a, b});
    }
    if (expr.as<ir::Let>() != nullptr) {
        return of(ir::substitute_in_all_lets(expr));
    }
    if (const auto *modulo = expr.as<ir::Mod>(); modulo != nullptr && of(modulo->b).is_coordinate) {
        return {ConstantRanges().of(expr).within(coordinates), true};
    }
    const auto *call = expr.as<ir::Call>();
    if (call != nullptr &&
        (call->is_intrinsic(ir::Call::promise_clamped) || ir::Call::as_tag(expr) != nullptr)) {
        return of(call->args[0]);
    }
    const bool is_of_a_buffer = call != nullptr && call->name.starts_with("_halide_buffer_get_");
    return is_of_a_buffer && program_.defined() ? Known{coordinates, true} : Known{ConstantRanges().of(expr)};
}

Overflows::Known Overflows::of(const Expr &expr) {
    if (const auto known = nodes_.find(expr.get()); known != nodes_.end()) {
        return known->second.second;
    }
    const Known known = of_node(expr);
    nodes_.try_emplace(expr.get(), expr, known);
    return known;
}

bool Overflows::may_overflow(const Expr &expr, const std::function<bool(const Expr &)> &is_excused) {
    std::unordered_set<const void *> seen;
    const std::function<bool(const Expr &)> search = [&](const Expr &node) {
        if (!seen.insert(node.get()).second) {
            return false;
        }
        if (is_step(node) && of(node).overflows) {
            if (is_excused && is_excused(node)) {
                return false;
            }
            // An excused operand fits, so this step is judged on what it can then be.
            const std::vector<Expr> sides = children_of(node);
            const auto held = [&](const Expr &side) { return of(side).range.within(limits(int32)); };
            if (!fits(int32, ideal_range(node.node_type(), held(sides[0]), held(sides[1]))).is_true()) {
                return true;
            }
        }
        bool found = false;
        for_each_child(node, [&](const Expr &child) { found = found || search(child); });
        return found;
    };
    return search(expr);
}

Expr Overflows::widened(const Expr &expr, std::unordered_map<const void *, Expr> &done) {
    if (!of(expr).overflows) {
        return Halide::cast<int64_t>(expr);
    }
    if (const auto known = done.find(expr.get()); known != done.end()) {
        return known->second;
    }
    std::vector<Expr> operands = children_of(expr);
    if (expr.as<ir::Call>() != nullptr) {
        return widened(operands[0], done);
    }
    for (Expr &operand : operands) {
        operand = operand.type().is_bool() ? operand : widened(operand, done);
    }
    return done[expr.get()] = Syntax::node(expr.node_type()).make(Halide::Int(64), operands);
}

std::optional<Overflows::Exact> Overflows::exactly(const Expr &expr) {
    const Known known = of(expr);
    std::unordered_map<const void *, Expr> done;
    return known.overflows_int64 ? std::nullopt : std::optional(Exact{widened(expr, done), known.range});
}

} // namespace boundsmith
