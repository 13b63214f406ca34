// What the runs of a statement on terms have in common, before it is flattened and after. Each loop's
// variable is one unknown, which stands for any iteration.
#pragma once

#include "verifier/statements/statement_evaluator.h"
#include "verifier/statements/term_arithmetic.h"
#include "verifier/statements/trace.h"

namespace boundsmith {

// "in", for the variable "in.buffer". Empty for anything else.
std::string buffer_named_by(const Expr &handle);

class TermRun : public StatementEvaluator {
protected:
    TermRun(Unknowns &unknowns, const RunOptions &options, PathId start = 0);

    Unknowns &unknowns() { return unknowns_; }
    const RunOptions &options() const { return options_; }
    TermArithmetic &arithmetic() { return arithmetic_; }
    PathId path() const { return path_; }
    Position here() { return {path_, open_loops_, next_order_++}; }
    const std::vector<Loop> &loops() const { return loops_; }

    Num named(const std::string &name, Type type = types::int32);
    // Two loads of one site agree until something may have been stored.
    Num loaded(const std::string &name, int element, Halide::Type type, std::vector<Num> site, bool is_input);
    void note_a_store() { stores_++; }
    void assume(const PathFact &premise) { path_ = unknowns_.extended(path_, premise); }

    // Goes on with what the check says as a premise.
    void pass(const Halide::Internal::AssertStmt &check, const Value &passes);

    template <class Work>
    void under(const PathFact &premise, Work work) {
        const PathId outside = path_;
        assume(premise);
        work();
        path_ = outside;
    }

    Value symbol(const Halide::Internal::Variable &variable) override;
    Value operated(const Expr &expr) override;
    Value branch(const Halide::Internal::Call &call) override;
    Value opaque(const Expr &expr, const std::vector<Value> &operands) override;
    void run_loop(const Halide::Internal::For &loop) override;
    void run_branches(const Halide::Internal::IfThenElse &test) override;

    // What an if_then_else with no else gives in its place.
    virtual Value gap(Halide::Type type) { return evaluate(Halide::Internal::make_zero(type)); }
    bool has_extern_stage() const { return has_extern_stage_; }

private:
    Limits answered_dimension(const std::vector<Value> &buffer_and_dimension);

    Unknowns &unknowns_;
    const RunOptions &options_;
    TermArithmetic arithmetic_;
    PathId path_;
    std::vector<Loop> loops_;
    std::vector<size_t> open_loops_;
    size_t next_order_ = 0;
    // From the run's start, so that no load of one run is taken for another's.
    TermId first_term_;
    size_t stores_ = 0;
    // The numbers that each struct was made of, and the shape that each buffer was given.
    std::map<TermId, std::vector<Value>> shapes_;
    bool has_extern_stage_ = false;
};

std::vector<Num> scalars(std::span<const Value> values);

} // namespace boundsmith
