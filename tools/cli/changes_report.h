// The output of `audit --against`.
#pragma once

#include "tools/cli/output.h"
#include "tools/findings/junit.h"
#include "verifier/audit/changes.h"

namespace boundsmith {

// A Halide's version, and its folder as it was given.
struct AuditedHalide {
    std::string version;
    std::string folder;
};

std::string changes_as_text(const Changes &changes, const AuditedHalide &later, const AuditedHalide &earlier,
                            double seconds);
Json changes_as_json(const Changes &changes, const AuditedHalide &later, const AuditedHalide &earlier);
std::vector<findings::TestCase> changes_as_test_cases(const Changes &changes);

bool has_a_regression(const Changes &changes);
bool has_an_undecided_change(const Changes &changes);

} // namespace boundsmith
