// Halide's solve_expression, and the intervals and conditions that rest on it.
#pragma once

#include "src/ranges/overflows.h"
#include "src/ranges/rearranger.h"

namespace boundsmith {

// While one lives, the queries on its thread come from a pass over this statement.
class SolvingPass {
public:
    // A pass that only reasons with a result, or widens what it emits, may have it over the ideal integers.
    enum class Results : uint8_t { safe_to_emit, ideal };

    SolvingPass(const Halide::Internal::Stmt &program, Results results);
    SolvingPass(const SolvingPass &) = delete;
    SolvingPass &operator=(const SolvingPass &) = delete;
    ~SolvingPass();

    // Null outside any.
    static SolvingPass *current();

    bool takes_ideal_results() const { return results_ == Results::ideal; }
    Overflows &overflows() { return overflows_; }
    bool is_written_in(const std::string &loop, const std::string &buffer);

    // Whether an expression has been left as it was, for fear of overflow.
    bool has_declined = false;

private:
    Halide::Internal::Stmt program_;
    Results results_;
    Overflows overflows_;
    // Each loop, with each buffer that it writes.
    std::optional<std::set<std::pair<std::string, std::string>>> writes_;
    SolvingPass *outer_;
};

// An expression whose rearranged form may overflow where it does not comes back as it was.
Halide::Internal::SolverResult
solve_for(const Expr &expr, const std::string &variable, const Halide::Internal::Scope<Expr> &definitions);

// The condition is true all through an inner interval, and false outside an outer one.
enum class Fit : uint8_t { inner, outer };
Halide::Internal::Interval interval_where(const Expr &condition, const std::string &variable, Fit kind);
// The same, but the caller must see to it that the ends do not overflow.
Halide::Internal::Interval ideal_interval_where(const Expr &condition, const std::string &variable, Fit kind);

// A condition without the scope's variables. The first implies this one for all their values and in all
// lanes, and the second is implied by it for any.
Expr condition_for_all(const Expr &condition,
                       const Halide::Internal::Scope<Halide::Internal::Interval> &scope);
Expr condition_for_any(const Expr &condition,
                       const Halide::Internal::Scope<Halide::Internal::Interval> &scope);

} // namespace boundsmith
