#include "fuzz/oracle/tape.h"

#include "rules/operators.h"
#include "src/ir/operation.h"
#include "src/ir/text.h"
#include "verifier/eval/evaluator.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

// Division is not among them, since a GPU need not round it correctly.
bool is_exact_when_strict(const Operator &op) {
    static const std::set<std::string> exact{
        "add",  "sub",    "mul",   "min",  "max",   "abs",  "absd",
        "cast", "select", "floor", "ceil", "round", "trunc"};
    return exact.contains(op.definition.name);
}

// What IEEE 754 says, for the operators that tell infinities and NaN from other floats.
std::optional<Num> on_special_floats(const std::string &name, std::span<const Num> values) {
    const double a = values.front().real();
    const double b = values.back().real();
    if (name == "abs") {
        return std::abs(a);
    }
    const std::map<std::string_view, bool> comparisons{
        {"lt", a < b}, {"le", a <= b}, {"gt", a > b}, {"ge", a >= b}, {"eq", a == b}, {"ne", a != b}};
    const auto found = comparisons.find(name);
    return found == comparisons.end() ? std::nullopt : std::optional(Num(found->second ? 1 : 0));
}

// Where these are undefined they give some value. Any other operator is undefined only where it overflows.
bool gives_some_value(const std::string &name, const Signature &signature) {
    return signature.result.is_float() || signature[0].is_float() || name == "extract_bits" ||
           name == "unsafe_promise_clamped" || name == "shift_right" ||
           (name == "shift_left" && !signature.result.overflow_is_undefined());
}

bool is_finite_in(Type type, const Num &value) {
    return !type.is_float() || std::abs(value.real()) <= limits(type).hi.real();
}

Cell meaningless(Type type) {
    return {type.is_float() ? Num(0.0) : Num(0), true, true, !type.is_bool(), !type.is_bool()};
}

// A min confines one side and a max the other. Whatever else is computed from an unconfined number is open.
void pass_on_doubt(const std::string &name, Type type, std::span<const Cell> operands, Cell &result) {
    const auto any = [&](auto member) { return std::ranges::any_of(operands, member); };
    const auto all = [&](auto member) { return std::ranges::all_of(operands, member); };
    result.is_loose |= any(&Cell::is_loose);
    result.is_made_up |= any(&Cell::is_made_up);
    if (!result.is_made_up || type.is_bool()) {
        return;
    }
    if (type.is_integer() && (name == "min" || name == "max")) {
        result.is_open_below = name == "min" ? any(&Cell::is_open_below) : all(&Cell::is_open_below);
        result.is_open_above = name == "max" ? any(&Cell::is_open_above) : all(&Cell::is_open_above);
    } else if (any(&Cell::is_unconfined)) {
        result.is_open_below = result.is_open_above = true;
    }
}

[[noreturn]] void has_no_meaning(const Expr &expr) {
    throw HasNoMeaning(to_string(expr) + " has no stated meaning");
}

} // namespace

Tape::Slot Tape::constant(const Num &value) {
    cells_.push_back({value});
    return static_cast<Slot>(cells_.size() - 1);
}

Tape::Slot Tape::variable(const std::string &name) {
    const auto found = variables_.find(name);
    return found != variables_.end() ? found->second : variables_[name] = constant(0);
}

Tape::Slot Tape::step(const Operator &op, const Signature &signature,
                      std::array<Slot, Operator::max_operands> operands) {
    const bool is_inexact = signature.result.is_float() && !(strict_float_ && is_exact_when_strict(op));
    return steps_.emplace_back(&op, signature, operands, constant(0), is_inexact).result;
}

Tape::Lanes Tape::lanes(const Expr &expr) {
    const auto found = compiled_.find(expr);
    return found != compiled_.end() ? found->second : compiled_.emplace(expr, compile(expr)).first->second;
}

Tape::Lanes Tape::compile(const Expr &expr) {
    if (const std::optional<Num> literal = literal_value(expr)) {
        // Among finite values, an infinity does what the type's limit does.
        const Range finite = limits(from_halide(expr.type()));
        return {constant(clamp(*literal, finite.lo, finite.hi))};
    }
    if (const auto *name = expr.as<ir::Variable>()) {
        const auto let = lets_.find(name->name);
        return let != lets_.end() ? let->second : Lanes{variable(name->name)};
    }
    if (const std::optional<Operation> operation = as_operation(expr)) {
        Lanes results(static_cast<size_t>(expr.type().lanes()));
        for (size_t lane = 0; lane < results.size(); lane++) {
            std::array<Slot, Operator::max_operands> operands{};
            for (size_t i = 0; i < operation->signature.arity(); i++) {
                const Lanes operand = lanes(operation->operand(i));
                operands.at(i) = operand.at(operand.size() == 1 ? 0 : lane);
            }
            results[lane] = step(*operation->op, operation->signature, operands);
        }
        return results;
    }
    if (const auto *let = expr.as<ir::Let>()) {
        const Lanes value = lanes(let->value);
        const ir::ScopedValue outer_lets(lets_);
        const ir::ScopedValue outer_nodes(compiled_, {});
        lets_[let->name] = value;
        return lanes(let->body);
    }
    const auto *call = expr.as<ir::Call>();
    return call != nullptr ? compile_call(*call) : compile_vector(expr);
}

Tape::Lanes Tape::compile_call(const ir::Call &call) {
    const Type type = from_halide(call.type);
    if (const Expr *value = passed_through(call)) {
        return lanes(*value);
    }
    if (readers_ && (call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image)) {
        Step read{
            nullptr, {type, {}}, {}, 0, false, readers_(call.name, static_cast<size_t>(call.value_index))};
        for (size_t i = 0; i < call.args.size(); i++) {
            read.operands.at(i) = add(call.args[i]);
            read.signature.push_back(types::int32);
        }
        read.result = constant(0);
        return {steps_.emplace_back(std::move(read)).result};
    }
    if (!call.is_intrinsic(ir::Call::mux) || call.type.is_vector()) {
        has_no_meaning(&call);
    }
    const Type index = from_halide(call.args[0].type());
    Slot result = add(call.args.back());
    for (size_t i = call.args.size() - 1; i-- > 1;) {
        const Slot is_hit =
            step(ops::eq, {types::boolean, {index, index}}, {add(call.args[0]), constant(i - 1)});
        result = step(ops::mux, {type, {types::boolean, type, type}}, {is_hit, add(call.args[i]), result});
    }
    // Positions past the index's type wrap, and then a negative index may pick any of them.
    if ((limits(index).hi < call.args.size() - 2).is_true()) {
        steps_.back().is_inexact = true;
    }
    return {result};
}

Tape::Lanes Tape::compile_vector(const Expr &expr) {
    const Type type = from_halide(expr.type());
    Lanes all;
    for_each_child(expr, [&](const Expr &child) {
        const Lanes part = lanes(child);
        all.insert(all.end(), part.begin(), part.end());
    });
    Lanes results(static_cast<size_t>(expr.type().lanes()));
    for (size_t lane = 0; lane < results.size(); lane++) {
        if (expr.as<ir::Broadcast>() != nullptr) {
            results[lane] = all.at(lane % all.size());
        } else if (const auto *shuffle = expr.as<ir::Shuffle>()) {
            results[lane] = all.at(static_cast<size_t>(shuffle->indices.at(lane)));
        } else if (expr.as<ir::Ramp>() != nullptr && all.size() == 2) {
            const Slot number = constant(type.is_float() ? to_real(lane) : wrapped(type, lane));
            results[lane] = step(ops::ramp, {type, {type, type, type}}, {all[0], all[1], number});
        } else if (const auto *reduce = expr.as<ir::VectorReduce>()) {
            const size_t group = all.size() / results.size();
            results[lane] = all.at(lane * group);
            for (size_t i = 1; i < group; i++) {
                results[lane] = step(ops::reduction_step(reduce->op), {type, {type, type}},
                                     {results[lane], all.at(lane * group + i)});
            }
        } else {
            has_no_meaning(expr);
        }
    }
    return results;
}

bool Tape::run(Overflow overflow) {
    std::array<Num, Operator::max_operands> values;
    for (const Step &next : steps_) {
        const size_t arity = next.signature.arity();
        bool is_loose = next.is_inexact;
        for (size_t i = 0; i < arity; i++) {
            values[i] = cells_[next.operands[i]].value;
            is_loose |= cells_[next.operands[i]].is_loose;
        }
        Cell &result = cells_[next.result];
        if (next.op == nullptr) {
            Site site{};
            for (size_t i = 0; i < arity; i++) {
                site[i] = static_cast<int>(values[i].integer().low_bits());
            }
            result = next.read(site);
            result.is_loose |= is_loose;
            continue;
        }
        const Meaning meaning = next.op->definition.meaning(next.signature, {values.data(), arity});
        if (overflow == Overflow::wraps && next.signature.result == types::int32 &&
            (next.op == &ops::add || next.op == &ops::sub || next.op == &ops::mul)) {
            result = {wrapped(types::int32, meaning.value), is_loose};
            continue;
        }
        const bool is_finite =
            !next.signature.result.is_float() ||
            std::abs(meaning.value.real()) <= limits(next.signature.result).hi.real();
        if (!meaning.defined.is_true() || !is_finite) {
            return false;
        }
        result = {meaning.value, is_loose || (meaning.latitude && !meaning.latitude->is_single().is_true())};
    }
    return true;
}

std::optional<Cell> Tape::forgiving_result(const Step &next) const {
    const Signature &signature = next.signature;
    const std::string &name = next.op->definition.name;
    std::array<Cell, Operator::max_operands> operands;
    std::array<Num, Operator::max_operands> all_values;
    bool is_finite = true;
    for (size_t i = 0; i < signature.arity(); i++) {
        operands[i] = cells_[next.operands[i]];
        all_values[i] = operands[i].value;
        is_finite = is_finite && is_finite_in(signature[i], all_values[i]);
    }
    const std::span<const Num> values(all_values.data(), signature.arity());
    Cell result;
    if (!is_finite) {
        const std::optional<Num> exact = strict_float_ ? on_special_floats(name, values) : std::nullopt;
        result = exact ? Cell{*exact} : meaningless(signature.result);
    } else if (const Meaning meaning = next.op->definition.meaning(signature, values);
               meaning.defined.is_true() && is_finite_in(signature.result, meaning.value)) {
        // It has no signed value, which is what Halide's simplifier takes it to have.
        const bool is_abs_of_least =
            name == "abs" && signature[0].overflow_is_undefined() &&
            (values[0] == limits(signature[0]).lo).is_true();
        result = {meaning.value, next.is_inexact || is_abs_of_least ||
                                     (meaning.latitude && !meaning.latitude->is_single().is_true())};
    } else if (gives_some_value(name, signature)) {
        result = meaningless(signature.result);
    } else {
        return std::nullopt;
    }
    pass_on_doubt(name, signature.result, {operands.data(), signature.arity()}, result);
    return result;
}

bool Tape::run_forgivingly() {
    for (const Step &next : steps_) {
        if (next.op != nullptr) {
            const std::optional<Cell> result = forgiving_result(next);
            if (!result) {
                return false;
            }
            cells_[next.result] = *result;
            continue;
        }
        Site site{};
        Cell doubt;
        for (size_t i = 0; i < next.signature.arity(); i++) {
            const Cell &index = cells_[next.operands[i]];
            if (index.is_unconfined()) {
                return false;
            }
            site[i] = static_cast<int>(index.value.integer().low_bits());
            doubt.is_loose |= index.is_loose;
            doubt.is_made_up |= index.is_made_up;
        }
        Cell result = next.read(site);
        result.is_loose |= doubt.is_loose;
        result.is_made_up |= doubt.is_made_up;
        cells_[next.result] = result;
    }
    return true;
}

} // namespace boundsmith::fuzz
