#include "fuzz/oracle/expression_oracle.h"

#include "fuzz/cases/case_file.h"
#include "fuzz/oracle/claims.h"
#include "fuzz/oracle/compiled_bound.h"
#include "fuzz/oracle/tape.h"
#include "src/ir/children.h"
#include "verifier/eval/sampler.h"
#include "verifier/eval/shrink.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

constexpr size_t most_points = 256;
// For each variable. Its first two are its bounds.
constexpr size_t most_choices = 24;

void set_values(Tape &tape, const Model &values) {
    for (const auto &[name, slot] : tape.variables()) {
        tape[slot] = {values.at(name)};
    }
}

// Nothing, if it is missing or undefined.
std::optional<Num> value_of(const Expr &bound, const Model &values) {
    if (!bound.defined() || bound.type().is_handle()) {
        return std::nullopt;
    }
    if (std::optional<Num> literal = literal_value(bound); literal && !literal->is_real()) {
        return literal;
    }
    try {
        Tape tape;
        const Tape::Slot result = tape.add(bound);
        set_values(tape, values);
        return tape.run() ? std::optional(tape[result].value) : std::nullopt;
    } catch (const HasNoMeaning &) {
        return std::nullopt;
    }
}

ir::Interval claim_for(const ExpressionCase &tried) {
    ir::Scope<ir::Interval> scope;
    tried.push_onto(scope);
    return ir::bounds_of_expr_in_scope(tried.problem.expr, scope, {}, tried.constant_mode);
}

struct Varied {
    std::string name;
    Tape::Slot slot;
    std::vector<Num> choices;
};

// Distinct values inside the variable's interval. None, if its own value is outside.
std::vector<Num> choices_for(const RangedVariable &variable, const Model &values) {
    static thread_local std::map<std::string, std::vector<Num>> edges_by_type;
    std::vector<Num> &edges = edges_by_type[variable.type.name()];
    for (Sampler sampler(1); edges.size() < 4 * most_choices;) {
        edges.push_back(sampler.number(variable.type));
    }
    const Range whole =
        variable.type.is_float() ? limits(variable.type).within(-1e6, 1e6) : limits(variable.type);
    const Num &own = values.at(variable.name);
    const Range range{value_of(variable.lo, values).value_or(min(whole.lo, own)),
                      value_of(variable.hi, values).value_or(max(whole.hi, own))};
    if (!range.contains(own).is_true()) {
        return {};
    }
    std::vector<Num> choices{range.lo, range.hi, own};
    for (size_t i = 0; i < edges.size() && choices.size() < most_choices; i++) {
        const Num near_a_bound = i % 2 == 0 ? range.lo + Num(i / 4 + 1) : range.hi - Num(i / 4 + 1);
        const Num &choice = i % 4 < 2 ? edges[i] : near_a_bound;
        if (range.contains(choice).is_true()) {
            choices.push_back(variable.type.is_float() ? rounded(variable.type, choice) : choice);
        }
    }
    std::sort(choices.begin(), choices.end(), [](const Num &a, const Num &b) { return (a < b).is_true(); });
    choices.erase(
        std::unique(
            choices.begin(), choices.end(), [](const Num &a, const Num &b) { return (a == b).is_true(); }),
        choices.end());
    std::swap(choices.back(), choices[std::min<size_t>(1, choices.size() - 1)]);
    return choices;
}

// Holds one claim against the values of its expression.
class PointChecker {
public:
    PointChecker(ExpressionCase &tried, const std::optional<Num> &lo, const std::optional<Num> &hi)
        : tried_(tried), lo_(lo), hi_(hi), result_(tape_.add(tried.problem.expr)) {
        set_values(tape_, tried.values);
        for (const RangedVariable &variable : tried.problem.variables) {
            if (tried.is_scoped(variable.name) && tape_.variables().contains(variable.name)) {
                varied_.push_back(
                    {variable.name, tape_.variable(variable.name), choices_for(variable, tried.values)});
                combinations_ = std::min(combinations_ * varied_.back().choices.size(), most_points + 1);
            }
        }
    }

    Outcome judge() && {
        if (combinations_ > 0 && check()) {
            for (size_t point = 0;
                 combinations_ > 1 && point < std::min(combinations_, most_points) && !outcome_.is_finding();
                 point++) {
                move_to(point);
                check();
            }
        }
        return outcome_.checks > 0
                   ? outcome_
                   : Outcome{Symptom::not_run,
                             "it is undefined at its values, or they are outside their intervals"};
    }

private:
    // False if the expression is undefined here.
    bool check() {
        if (!tape_.run()) {
            return false;
        }
        const size_t checks = outcome_.checks + 1;
        const Num &value = tape_[result_].value;
        if ((lo_ && (value < *lo_).is_true()) || (hi_ && (value > *hi_).is_true())) {
            for (const Varied &variable : varied_) {
                tried_.values[variable.name] = tape_[variable.slot].value;
            }
            outcome_ = escape_from(lo_, hi_, tried_.problem.expr, value);
        }
        outcome_.checks = checks;
        return true;
    }

    // All combinations if they are few, or else the corners and then a scatter.
    void move_to(size_t point) {
        const bool is_exhaustive = combinations_ <= most_points;
        const bool is_corner = !is_exhaustive && varied_.size() < 8 && point < size_t{1} << varied_.size();
        uint64_t digits = is_exhaustive || is_corner ? point : point * 0x9E3779B97F4A7C15 >> 8;
        for (const Varied &variable : varied_) {
            const size_t base =
                is_corner ? std::min<size_t>(2, variable.choices.size()) : variable.choices.size();
            tape_[variable.slot].value = variable.choices[digits % base];
            digits /= base;
        }
    }

    ExpressionCase &tried_;
    std::optional<Num> lo_;
    std::optional<Num> hi_;
    Tape tape_;
    Tape::Slot result_;
    std::vector<Varied> varied_;
    size_t combinations_ = 1;
    Outcome outcome_;
};

Outcome judge_claim(ExpressionCase &tried, const ir::Interval &claimed) {
    const Expr &expr = tried.problem.expr;
    for (const Expr &bound : {claimed.min, claimed.max}) {
        const auto is_named = [&](const std::string &name) { return ir::expr_uses_var(bound, name); };
        if (!bound.type().is_handle() &&
            (bound.type() != expr.type() ||
             std::any_of(tried.scoped.begin(), tried.scoped.end(), is_named))) {
            return {Symptom::internal_error, operator_name(expr),
                    "the end " + to_string(bound) + " has the wrong type, or names a variable that varies"};
        }
    }
    const CompiledBound lo = compiled_bound(claimed.min, tried.values);
    const CompiledBound hi = compiled_bound(claimed.max, tried.values);
    if (lo.is_refused || hi.is_refused) {
        return {Symptom::not_run, "an end overflows, which a pipeline reports as an error"};
    }
    if (!lo.value && !hi.value) {
        return {Symptom::not_run, "no end is finite and defined"};
    }
    Outcome outcome = PointChecker(tried, lo.value, hi.value).judge();
    if (outcome.is_finding() && (lo.may_compare_wrapped_values || hi.may_compare_wrapped_values)) {
        outcome.assumption = assumptions::index_arithmetic.name;
    }
    return outcome;
}

bool has_bound_past_sign_bit(const ExpressionCase &tried) {
    const auto is_past = [&](const ExpressionCase &part) {
        const Expr &expr = part.problem.expr;
        return ir::Call::as_intrinsic(expr, {ir::Call::abs, ir::Call::absd}) != nullptr &&
               (breaks_abs_of_ends(expr, value_of(expr, part.values)) ||
                breaks_abs_of_ends(expr, value_of(claim_for(part).max, part.values)));
    };
    ExpressionCase flat = tried;
    flat.problem.expr = ir::substitute_in_all_lets(tried.problem.expr);
    const std::vector<ExpressionCase> parts = parts_of(flat);
    return is_past(flat) || std::any_of(parts.begin(), parts.end(), has_bound_past_sign_bit);
}

// A float remainder is a difference of two numbers as large as the dividend, and has their rounding error.
bool is_remainder_of_a_great_float(const ExpressionCase &tried) {
    const auto *modulo = tried.problem.expr.as<ir::Mod>();
    return modulo != nullptr && modulo->type.is_float() &&
           std::abs(value_of(modulo->a, tried.values).value_or(0).real()) > 1e6;
}

void drop_unused_variables(ExpressionCase &tried) {
    std::set<std::string> used;
    add_names(tried.problem.expr, used);
    std::erase_if(tried.scoped, [&](const std::string &name) { return !used.contains(name); });
    for (const RangedVariable &variable : tried.problem.variables) {
        for (const Expr &bound : {variable.lo, variable.hi}) {
            if (bound.defined() && tried.is_scoped(variable.name)) {
                add_names(bound, used);
            }
        }
    }
    std::erase_if(tried.problem.variables, [&](const RangedVariable &one) {
        return !used.contains(one.name);
    });
    for (RangedVariable &variable : tried.problem.variables) {
        variable =
            tried.is_scoped(variable.name) ? variable : RangedVariable{variable.name, variable.type, {}, {}};
    }
}

// Takes the candidate if it fails in the same way, even after a trip through a file.
bool adopt(const ExpressionCase &candidate, ExpressionCase &tried, Outcome &outcome) {
    ExpressionCase saved = candidate;
    drop_unused_variables(saved);
    if (judge_expression(saved).symptom != outcome.symptom) {
        return false;
    }
    try {
        saved = std::get<ExpressionCase>(case_from_text(to_text({saved})).tried);
    } catch (const std::invalid_argument &) {
        return false;
    }
    const Outcome again = judge_expression(saved);
    if (again.symptom != outcome.symptom || again.gist != outcome.gist) {
        return false;
    }
    tried = saved;
    outcome = again;
    return true;
}

// The operand becomes a variable whose interval is what is claimed for it.
std::optional<ExpressionCase> with_variable_for(const ExpressionCase &whole, const ExpressionCase &part) {
    const Expr &operand = part.problem.expr;
    const std::optional<Num> value = value_of(operand, whole.values);
    if (!value || operand.as<ir::Variable>() != nullptr || ir::is_const(operand)) {
        return std::nullopt;
    }
    ExpressionCase simpler = whole;
    std::string name = "a1";
    while (whole.values.contains(name)) {
        name[1]++;
    }
    const ir::Interval claimed = claim_for(part);
    simpler.problem.variables.push_back(
        {name, from_halide(operand.type()), claimed.has_lower_bound() ? claimed.min : Expr(),
         claimed.has_upper_bound() ? claimed.max : Expr()});
    simpler.scoped.push_back(name);
    simpler.values[name] = *value;
    simpler.problem.expr =
        ir::graph_substitute(operand, ir::Variable::make(operand.type(), name), whole.problem.expr);
    return simpler;
}

void shrink_bounds(ExpressionCase &tried, Outcome &outcome) {
    for (const std::string &name : std::vector(tried.scoped)) {
        for (const auto which : {&RangedVariable::lo, &RangedVariable::hi}) {
            const ExpressionCase before = tried;
            const auto variable = std::find_if(
                before.problem.variables.begin(), before.problem.variables.end(),
                [&](const RangedVariable &one) { return one.name == name; });
            std::optional<Num> bound = value_of((*variable).*which, before.values);
            if (!bound) {
                continue;
            }
            const auto still_fails = [&] {
                if (!limits(variable->type).contains(*bound).is_true()) {
                    return false;
                }
                ExpressionCase changed = before;
                changed.problem.variables[static_cast<size_t>(variable - before.problem.variables.begin())].*
                    which = make_literal(variable->type, *bound);
                changed.values[name] =
                    (which == &RangedVariable::lo ? max : min)(changed.values[name], *bound);
                return adopt(changed, tried, outcome);
            };
            if (still_fails()) {
                shrink_numbers({&*bound}, still_fails);
            }
        }
    }
}

} // namespace

Outcome judge_expression(ExpressionCase &tried) {
    ir::Interval claimed;
    try {
        claimed = claim_for(tried);
    } catch (...) {
        Outcome failure = outcome_of_exception();
        failure.symptom = failure.is_finding() ? failure.symptom : Symptom::internal_error;
        return failure;
    }
    Outcome outcome = judge_claim(tried, claimed);
    if (outcome.symptom == Symptom::outside_interval && has_bound_past_sign_bit(tried)) {
        outcome.assumption = assumptions::abs_of_ends.name;
    } else if (outcome.symptom == Symptom::outside_interval && is_remainder_of_a_great_float(tried)) {
        outcome.assumption = assumptions::floats_as_reals.name;
    }
    return outcome;
}

std::vector<ExpressionCase> parts_of(const ExpressionCase &whole) {
    std::vector<Expr> pending = children_of(whole.problem.expr);
    if (const auto *let = whole.problem.expr.as<ir::Let>()) {
        // The body stands alone only if the let hides a variable.
        pending.resize(whole.values.contains(let->name) ? 2 : 1);
        pending.push_back(ir::substitute(let->name, let->value, let->body));
    }
    std::vector<ExpressionCase> parts;
    for (size_t i = 0; i < pending.size(); i++) {
        if (const Expr part = pending[i]; part.type().is_scalar()) {
            parts.emplace_back(whole).problem.expr = part;
        } else {
            for_each_child(part, [&](const Expr &child) { pending.push_back(child); });
        }
    }
    return parts;
}

void narrow_to_cause(ExpressionCase &tried, Outcome &outcome) {
    const ExpressionCase whole = tried;
    innermost_wrong_part(whole.problem.expr, [&](const Expr &expr) {
        if (expr.same_as(whole.problem.expr) || expr.type().is_vector()) {
            return false;
        }
        ExpressionCase part = whole;
        part.problem.expr = expr;
        const Outcome inner = judge_expression(part);
        if (inner.is_finding()) {
            tried = part;
            outcome = inner;
        }
        return inner.is_finding();
    });
    drop_unused_variables(tried);
}

void shrink_expression(ExpressionCase &tried, Outcome &outcome) {
    for (size_t i = 0; i < parts_of(tried).size() && tried.problem.expr.as<ir::Let>() == nullptr; i++) {
        if (const std::optional<ExpressionCase> simpler = with_variable_for(tried, parts_of(tried)[i])) {
            adopt(*simpler, tried, outcome);
        }
    }
    ExpressionCase ordinary = tried;
    ordinary.constant_mode = false;
    adopt(ordinary, tried, outcome);
    shrink_bounds(tried, outcome);
}

} // namespace boundsmith::fuzz
