// Turns the prover on a Halide's own bounds function, and on its other analyses of ranges.
#pragma once

#include "verifier/audit/stock.h"
#include "verifier/eval/counterexample.h"
#include "verifier/prove/selection.h"
#include "verifier/smt/answer_cache.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

// One operator at one type. The search stops at the first refutation.
struct AuditRow {
    // For an analysis other than bounds, its name and a dot come first.
    std::string op;
    Type type;
    size_t shapes = 0;
    // Those of the shapes that Z3 could not decide, or whose witness did not fail when it was run.
    size_t undecided = 0;
    // Those for which Halide threw an error and gave no bounds, and the first line of one such error.
    size_t errors = 0;
    std::string error;
    std::optional<Counterexample> counterexample;
    // Halide's maintainers hold that a cast to int32 or int64 must not overflow.
    bool outside_contract = false;
    // Whether that Halide lacks the operator or the analysis.
    bool is_absent = false;
};

struct AuditOptions {
    Selection selection;
    unsigned jobs = 1;
    unsigned resources = 4'000'000;
    Progress progress{};
    // If it is null, the questions go to the engine's other analyses. Its bounds have `prove`.
    const Stock *stock = &Stock::own();
};

// By operator, then by type.
std::vector<AuditRow> audit(const AuditOptions &options, AnswerCache &cache);

} // namespace boundsmith
