#include "verifier/eval/claim.h"

#include "rules/core/syntax.h"
#include "verifier/smt/query.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

std::vector<Encoding> encodings_for(const TermGraph &graph, Cond condition) {
    const Encoding linear{Theory::arithmetic, Detail::linear, true};
    const Encoding arithmetic{Theory::arithmetic, Detail::full, true};
    const Encoding bits{Theory::bit_vectors, Detail::full, true};
    const auto uses = [&](std::initializer_list<Op> ops) {
        return mentions(graph, condition, [&](const Term &term) {
            return std::find(ops.begin(), ops.end(), term.op) != ops.end();
        });
    };
    if (mentions(graph, condition, [](const Term &term) { return term.sort == Sort::real; })) {
        return {linear, arithmetic};
    }
    if (uses({Op::bit_and, Op::bit_or, Op::bit_xor, Op::smear, Op::popcount, Op::pow2})) {
        return {bits, linear, arithmetic};
    }
    return {linear, arithmetic, bits};
}

std::optional<Num> value_of_bound(Evaluator &evaluator, const Expr &bound) {
    return bound.defined() ? std::optional(evaluator.evaluate(bound).lanes.at(0)) : std::nullopt;
}

bool is_symbolic(const Expr &bound) {
    bool has_variable = false;
    if (bound.defined()) {
        try {
            Evaluator().evaluate(bound);
        } catch (const HasNoMeaning &) {
            has_variable = true;
        }
    }
    return has_variable;
}

// A model of a relaxed query counts only if it can be checked.
std::optional<Model>
real_model(const Query &query, const Effort &effort, const std::function<bool(const Model &)> &is_real) {
    if (!is_real && !query.is_exact) {
        return std::nullopt;
    }
    Solution found = solve(query.text, effort);
    if (found.answer != Answer::sat || (is_real && !is_real(found.model))) {
        return std::nullopt;
    }
    return std::move(found.model);
}

} // namespace

ir::Interval interval_between(const Expr &lo, const Expr &hi) {
    return {lo.defined() ? lo : ir::Interval::neg_inf(), hi.defined() ? hi : ir::Interval::pos_inf()};
}

void Problem::bind(Evaluator &evaluator, const Model &values) const {
    for (const RangedVariable &variable : variables) {
        evaluator.bind(variable.name, value_in(values, variable.name, variable.type));
    }
}

std::vector<Num *> Problem::entries_in(Model &values) const {
    std::vector<Num *> entries;
    entries.reserve(variables.size());
    for (const RangedVariable &variable : variables) {
        const Num value = value_in(values, variable.name, variable.type);
        entries.push_back(&(values[variable.name] = value));
    }
    return entries;
}

void Problem::bind_unknowns(Evaluator &evaluator, TermGraph &graph, Model &terms) const {
    for (const RangedVariable &variable : variables) {
        if (!terms.contains(variable.name)) {
            terms[variable.name] = graph.variable(variable.name, variable.type);
        }
        evaluator.bind(variable.name, terms[variable.name]);
    }
}

Value Problem::evaluate(Evaluator &evaluator) const {
    Cond inside = true;
    for (const RangedVariable &variable : variables) {
        const Num value =
            evaluator.evaluate(ir::Variable::make(to_halide(variable.type), variable.name)).lanes.at(0);
        inside = inside && limits(variable.type).contains(value);
        if (variable.lo.defined()) {
            const Value lo = evaluator.evaluate(variable.lo);
            inside = inside && lo.defined && lo.lanes.at(0) <= value;
        }
        if (variable.hi.defined()) {
            const Value hi = evaluator.evaluate(variable.hi);
            inside = inside && hi.defined && value <= hi.lanes.at(0);
        }
    }
    Value value = evaluator.evaluate(expr);
    value.defined = inside && value.defined && evaluator.take_finite();
    return value;
}

Cond Claim::bounds_are_defined(Evaluator &evaluator) const {
    const Cond lo = bounds.has_lower_bound() ? evaluator.evaluate(bounds.min).defined : true;
    const Cond hi = bounds.has_upper_bound() ? evaluator.evaluate(bounds.max).defined : true;
    return lo && hi && evaluator.take_finite();
}

Cond Claim::is_escaped(Evaluator &evaluator) const {
    const Value value = problem.evaluate(evaluator);
    const Cond defined = value.defined && bounds_are_defined(evaluator);
    Cond outside = false;
    for (const bool upper : {false, true}) {
        if (upper ? !bounds.has_upper_bound() : !bounds.has_lower_bound()) {
            continue;
        }
        const Value bound = evaluator.evaluate(upper ? bounds.max : bounds.min);
        // A bound at the type's limit cannot be passed, and no solver need be asked.
        const Range whole = limits(from_halide(problem.expr.type()));
        for (const Num &lane :
             (bound.lanes.at(0) == (upper ? whole.hi : whole.lo)).is_true()
                 ? std::vector<Num>()
                 : value.lanes) {
            outside = outside || (upper ? lane > bound.lanes[0] : lane < bound.lanes[0]);
        }
    }
    return defined && outside;
}

bool Claim::is_escaped_at(const Model &values) const {
    Evaluator evaluator;
    problem.bind(evaluator, values);
    return is_escaped(evaluator).is_true();
}

std::optional<Counterexample> Claim::execute(const Model &values) const {
    Evaluator evaluator;
    problem.bind(evaluator, values);
    Counterexample example{
        .expression = to_string(problem.expr),
        .failure = "the value lies outside the claimed interval",
        .executed = true};
    std::vector<NamedType> variables;
    std::vector<Num> inputs;
    for (const RangedVariable &variable : problem.variables) {
        variables.push_back({variable.name, variable.type});
        inputs.push_back(value_in(values, variable.name, variable.type));
        const auto spelled = [](const Expr &bound, const char *missing) {
            return bound.defined() ? to_string(bound) : missing;
        };
        example.operands.push_back(
            {variable.name,
             variable.type,
             inputs.back(),
             {value_of_bound(evaluator, variable.lo), value_of_bound(evaluator, variable.hi)},
             is_symbolic(variable.lo) || is_symbolic(variable.hi)
                 ? "that is [" + spelled(variable.lo, "-inf") + ", " + spelled(variable.hi, "inf") + "]"
                 : ""});
    }
    const int lanes = problem.expr.type().lanes();
    const Expr placeholder = ir::make_zero(problem.expr.type().element_of());
    std::vector<Expr> outputs{bounds.has_lower_bound() ? bounds.min : placeholder,
                              bounds.has_upper_bound() ? bounds.max : placeholder};
    for (int lane = 0; lane < lanes; lane++) {
        outputs.push_back(lanes == 1 ? problem.expr : ir::Shuffle::make_extract_element(problem.expr, lane));
    }
    const std::vector<Num> results = Kernel(outputs, variables).run_once(inputs);
    const Counterexample::Bounds claimed{
        bounds.has_lower_bound() ? std::optional(results[0]) : std::nullopt,
        bounds.has_upper_bound() ? std::optional(results[1]) : std::nullopt};
    const auto escaped = std::find_if(results.begin() + 2, results.end(), [&](const Num &value) {
        return (claimed.lo && (value < *claimed.lo).is_true()) ||
               (claimed.hi && (value > *claimed.hi).is_true());
    });
    if (escaped == results.end()) {
        return std::nullopt;
    }
    example.claimed = claimed;
    example.value = *escaped;
    return example;
}

Effort effort_for(unsigned resources, bool preprocess) {
    constexpr unsigned steps_in_a_millisecond = 1000;
    return {.resources = resources,
            .milliseconds = std::max(resources / steps_in_a_millisecond, 500U),
            .preprocess = preprocess};
}

bool is_too_long(const std::string &query, unsigned resources) {
    return query.size() > std::max(size_t{resources} * 2, size_t{1} << 19U);
}

Search search(TermGraph &graph, Cond condition, AnswerCache &cache, unsigned resources,
              const std::function<bool(const Model &)> &is_real) {
    if (condition.is_false()) {
        return {Answer::unsat, {}};
    }
    const std::vector<Encoding> encodings = encodings_for(graph, condition);
    // A short try of each comes before a long one of any.
    std::vector<bool> gave_a_false_model(encodings.size());
    for (const unsigned limit : {resources / 20, resources}) {
        for (size_t i = 0; i < encodings.size(); i++) {
            if (gave_a_false_model[i]) {
                continue;
            }
            const Query query = make_query(graph, condition, encodings[i]);
            if (is_too_long(query.text, resources)) {
                continue;
            }
            const Effort effort =
                effort_for(limit, encodings[i].detail != Detail::linear || limit == resources);
            const Answer answer = cache.answer(query.text, effort);
            if (answer == Answer::unsat) {
                return {answer, {}};
            }
            if (answer != Answer::sat) {
                continue;
            }
            if (std::optional<Model> model = real_model(query, effort, is_real)) {
                return {answer, std::move(*model)};
            }
            gave_a_false_model[i] = true;
        }
    }
    return {};
}

Answer can_bounds_be(bool defined, const Claim &claim, AnswerCache &cache, unsigned resources) {
    const auto condition = [&](Evaluator &evaluator) {
        const Cond has_value = claim.problem.evaluate(evaluator).defined;
        const Cond bounds_defined = claim.bounds_are_defined(evaluator);
        return has_value && (defined ? bounds_defined : !bounds_defined);
    };
    TermGraph graph;
    Model terms;
    Evaluator on_terms(Latitude::typical, &graph);
    claim.problem.bind_unknowns(on_terms, graph, terms);
    const auto is_real = [&](const Model &model) {
        Evaluator on_values;
        claim.problem.bind(on_values, model);
        return condition(on_values).is_true();
    };
    return search(graph, condition(on_terms), cache, resources, is_real).answer;
}

Search find_escape(std::span<const Claim> claims, AnswerCache &cache, unsigned resources) {
    TermGraph graph;
    Model terms;
    Cond escaped = false;
    for (const Claim &claim : claims) {
        Evaluator evaluator(Latitude::typical, &graph);
        claim.problem.bind_unknowns(evaluator, graph, terms);
        escaped = escaped || claim.is_escaped(evaluator);
    }
    return search(graph, escaped, cache, resources, [&](const Model &model) {
        return std::any_of(claims.begin(), claims.end(), [&](const Claim &claim) {
            return claim.is_escaped_at(model);
        });
    });
}

} // namespace boundsmith
