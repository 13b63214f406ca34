// Halide's operators on terms, as a running pipeline has them. One that is undefined gives any value of its
// type. Only an overflow or a float division by zero that comes of sizes and Params is assumed away, and
// `defined` says so.
#pragma once

#include "src/ir/operation.h"
#include "verifier/statements/term_spans.h"
#include "verifier/statements/trace.h"

namespace boundsmith {

class TermArithmetic {
public:
    TermArithmetic(Unknowns &unknowns, const RunOptions &options);

    Value apply(const Expr &node, const Operation &operation, std::span<const Value> operands);
    Value chosen(const Value &test, const Value &if_true, const Value &if_false) const;
    // Of a bool.
    Cond truth(const Value &value) const;

    // The terms that wrap only because of `wraps_up_to`.
    const std::set<TermId> &wrapped_terms() const { return wrapped_terms_; }

    // Floats that come of sizes and Params alone, and that `defined` takes not to be zero.
    const std::set<TermId> &assumed_divisors() const { return assumed_divisors_; }

private:
    Meaning meaning_of(const Operation &operation, std::vector<Num> operands);
    Value computed(const Expr &node, const Operation &operation, const std::vector<Num> &operands);
    Value shifted(const Expr &node, const Operation &operation, const std::vector<Num> &operands);
    static std::optional<Num>
    without_bit_operations(const Expr &node, const Signature &signature, std::span<const Num> operands);
    Num converted_to_float(Type type, const Num &integer);
    Value settled(const Operation &operation, const std::vector<Num> &operands, const Meaning &meaning,
                  bool is_overflow);
    Num tidied(const Num &value);

    Unknowns &unknowns_;
    Evaluator meanings_;
    TermSpans always_;
    // What data alone contributes.
    TermSpans at_no_size_;
    bool data_can_overflow_;
    std::optional<TermSpans> where_it_wraps_;
    std::set<TermId> wrapped_terms_;
    std::set<TermId> assumed_divisors_;
};

} // namespace boundsmith
