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
    Checks(const std::string &pipeline, const Halide::Target &target, bool is_terse)
        : routine(pipeline, target), is_terse_(is_terse) {}

    Stmt make(const Expr &failed, const Fault &fault, const Where &where);
    // As the message of an assertion.
    Expr report(size_t check, const std::vector<Expr> &numbers);
    Expr report(size_t check, const Expr &pointer_to_numbers);

    ReportRoutine routine;
    Places places;

private:
    bool is_terse_;
    std::vector<std::string> texts_;
};

} // namespace boundsmith::sanitizer
