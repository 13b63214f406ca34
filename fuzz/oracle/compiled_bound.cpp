#include "fuzz/oracle/compiled_bound.h"

#include "fuzz/cases/case.h"
#include "fuzz/oracle/tape.h"
#include "src/add_image_checks/exact_values.h"
#include "verifier/eval/evaluator.h"

namespace boundsmith::fuzz {
namespace {

std::optional<Num> evaluated(const Expr &expr, const Model &values, Tape::Overflow overflow) {
    try {
        Tape tape;
        const Tape::Slot result = tape.add(expr);
        for (const auto &[name, slot] : tape.variables()) {
            tape[slot] = {values.at(name)};
        }
        return tape.run(overflow) ? std::optional(tape[result].value) : std::nullopt;
    } catch (const HasNoMeaning &) {
        return std::nullopt;
    }
}

} // namespace

CompiledBound compiled_bound(const Expr &bound, const Model &values) {
    if (bound.type().is_handle()) {
        return {};
    }
    if (const std::optional<Num> exact = evaluated(bound, values, Tape::Overflow::fails)) {
        return {exact};
    }
    const Expr check = ExactValues(ExactValues::Wild::all).fits(bound);
    const std::optional<Num> passes =
        check.defined() ? evaluated(check, values, Tape::Overflow::wraps) : Num(1);
    if (passes && (*passes == 0).is_true()) {
        return {.value = {}, .is_refused = true};
    }
    bool compares = false;
    for_each_node(bound, [&](const Expr &node) { compares = compares || node.type().is_bool(); });
    return {evaluated(bound, values, Tape::Overflow::wraps), false, compares};
}

} // namespace boundsmith::fuzz
