// Halide would make a loop scalar for an assertion in it, and a kernel can have none. So until loops have
// been vectorized a check is a store, whose predicate is that it failed and whose value has its numbers.
#pragma once

#include "src/sanitizer/report_routine.h"

namespace boundsmith::sanitizer {

struct Check {
    size_t number;
    // These are vectors in a vectorized loop.
    Expr failed;
    std::vector<Expr> numbers;
};

std::optional<Check> as_check(const ir::Store &store);
std::optional<Check> as_check(const Stmt &stmt);

// All of one pipeline's.
class Checks {
public:
    Checks(const std::string &pipeline, const Halide::Target &target) : routine(pipeline, target) {}

    Stmt make(const Expr &failed, const Fault &fault, const Where &where);
    const std::string &form_text(size_t check) const { return texts_.at(check); }

    ReportRoutine routine;

private:
    std::vector<std::string> texts_;
};

} // namespace boundsmith::sanitizer
