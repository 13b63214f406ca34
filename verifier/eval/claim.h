// Someone's bounds for an expression, and the search for a value that escapes them.
#pragma once

#include "verifier/eval/counterexample.h"
#include "verifier/eval/evaluator.h"
#include "verifier/eval/jit.h"
#include "verifier/smt/answer_cache.h"

namespace boundsmith {

// A scalar variable. An undefined bound is a missing one. Bounds may mention the other variables.
struct RangedVariable {
    std::string name;
    Type type;
    Expr lo;
    Expr hi;
};

// In Halide's form, with its sentinels for bounds that are undefined.
Halide::Internal::Interval interval_between(const Expr &lo, const Expr &hi);

// An expression, and every variable that it or a bound mentions.
struct Problem {
    Expr expr;
    std::vector<RangedVariable> variables;

    void bind(Evaluator &evaluator, const Model &values) const;
    // Gives `values` an entry for each variable, and points to those entries.
    std::vector<Num *> entries_in(Model &values) const;
    // Binds each variable to a term of its name, unless `terms` has one already.
    void bind_unknowns(Evaluator &evaluator, TermGraph &graph, Model &terms) const;
    // The expression's lanes. It is `defined` only where every variable lies in its type and its range too.
    Value evaluate(Evaluator &evaluator) const;
};

struct Claim {
    Problem problem;
    Halide::Internal::Interval bounds;

    Cond bounds_are_defined(Evaluator &evaluator) const;
    // Whether a lane is outside the interval, where the expression and both bounds are defined.
    Cond is_escaped(Evaluator &evaluator) const;
    bool is_escaped_at(const Model &values) const;
    // Has Halide compile and run the expression and both bounds. Nothing, unless the value then escapes.
    std::optional<Counterexample> execute(const Model &values) const;
};

struct Solver {
    AnswerCache &cache;
    unsigned resources;
};

inline constexpr unsigned check_resources = 5'000'000;

// Sizes and Params up to this are ones that any user may pass.
inline constexpr int ordinary_size = 4096;

// Z3 does not count all of its work, so a try has a time limit too. It is far more than the steps need.
Effort effort_for(unsigned resources, bool preprocess);

// Z3 reads a query before any of its limits apply.
bool is_too_long(const std::string &query, unsigned resources);

struct Search {
    Answer answer = Answer::unknown;
    Model model;
};

// Looks for a model of `condition`, in each encoding that suits it. A model of an encoding that leaves
// something out may be false: `is_real` judges each model, or if it is empty only exact encodings count.
// Floats are reals.
Search search(TermGraph &graph, Cond condition, AnswerCache &cache, unsigned resources,
              const std::function<bool(const Model &)> &is_real);

// Whether the bounds can be `defined`, or else undefined, at the same time as the expression has a value.
Answer can_bounds_be(bool defined, const Claim &claim, AnswerCache &cache, unsigned resources);

// Looks for values that escape any of some claims. Variables of one name must have one type.
Search find_escape(std::span<const Claim> claims, AnswerCache &cache, unsigned resources);

} // namespace boundsmith
