// What an answer of one of Halide's other analyses of ranges says, as an interval that an expression lies in.
#pragma once

#include "verifier/recorder/obligation_writer.h"

namespace boundsmith {

struct RangeClaim {
    // As the analysis gave it.
    std::string answer;
    // Undefined if the answer says nothing.
    Expr expr{};
    HalideInterval bounds{};
    // All are ranged.
    std::vector<Enclosure> around{};
};

namespace range_claims {

using Halide::Internal::ConstantInterval;
using Halide::Internal::ModulusRemainder;
using Halide::Internal::Monotonic;
template <class Value>
using Names = Halide::Internal::Scope<Value>;

// Each takes the answer, and then the query's arguments. The second value of a name is called NAME.next.
RangeClaim slope(const ConstantInterval &answer, const Expr &expr, const std::string &variable,
                 const Names<ConstantInterval> &slopes);
RangeClaim direction(Monotonic answer, const Expr &expr, const std::string &variable,
                     const Names<ConstantInterval> &slopes);
RangeClaim rearranged(const Expr &answer, const Expr &expr, const Names<Expr> &definitions);
RangeClaim inner_interval(const HalideInterval &answer, const Expr &condition, const std::string &variable);
RangeClaim outer_interval(const HalideInterval &answer, const Expr &condition, const std::string &variable);
RangeClaim for_all(const Expr &answer, const Expr &condition, const Names<HalideInterval> &scope);
RangeClaim for_any(const Expr &answer, const Expr &condition, const Names<HalideInterval> &scope);
RangeClaim constants(const ConstantInterval &answer, const Expr &expr, const Names<ConstantInterval> &scope);
RangeClaim residue(const ModulusRemainder &answer, const Expr &expr, const Names<ModulusRemainder> &scope);

} // namespace range_claims
} // namespace boundsmith
