#include "verifier/eval/exact_hull.h"

#include "rules/core/syntax.h"
#include "verifier/eval/jit.h"

namespace boundsmith {
namespace {

// The values of a type in order, numbered by consecutive integers. A float's number is its bit pattern.
Num position_of_largest(Type type) {
    return type.is_float() ? Num(to_bits(type, limits(type).hi)) : limits(type).hi;
}

Num value_at(Type type, const Num &position) {
    if (!type.is_float()) {
        return position;
    }
    const Num size = from_bits(type, abs(position).integer().low_bits());
    return (position < 0).is_true() ? -size : size;
}

} // namespace

ExactHull exact_hull(const Problem &problem, AnswerCache &cache, unsigned resources) {
    const Type type = from_halide(problem.expr.type());
    TermGraph graph;
    Evaluator evaluator(Latitude::typical, &graph);
    Model terms;
    problem.bind_unknowns(evaluator, graph, terms);
    const Value value = problem.evaluate(evaluator);
    ExactHull hull{search(graph, value.defined, cache, resources, {}).answer, {}};

    // Bisects for the tightest limit that no lane passes.
    const auto extreme = [&](int direction) {
        const Num top = position_of_largest(type);
        const Num bottom = type.is_float() ? -top : limits(type).lo;
        Num safe = direction > 0 ? top : bottom;
        Num passed = direction > 0 ? bottom - 1 : top + 1;
        while (hull.answer == Answer::sat && (abs(safe - passed) > 1).is_true()) {
            const Num middle = (safe + passed) / 2;
            Cond passes = false;
            for (const Num &lane : value.lanes) {
                passes =
                    passes || (direction > 0 ? lane > value_at(type, middle) : lane < value_at(type, middle));
            }
            const Answer answer = search(graph, value.defined && passes, cache, resources, {}).answer;
            (answer == Answer::sat ? passed : safe) = middle;
            hull.answer = answer == Answer::unknown ? answer : hull.answer;
        }
        return value_at(type, safe);
    };
    hull.range = {extreme(-1), extreme(1)};
    return hull;
}

} // namespace boundsmith
