// Halide's constant_integer_bounds, from the operators' range rules.
#pragma once

#include "rules/core/interval.h"

namespace boundsmith {

using Halide::Internal::ConstantInterval;

// Instruction selection relies on these, so unlike an index's bounds they allow for int32 and int64 to wrap.
class ConstantRanges {
public:
    using Names = Halide::Internal::Scope<ConstantInterval>;
    using Cache = std::map<Expr, ConstantInterval, Halide::ExprCompare>;

    explicit ConstantRanges(const Names &outer = Names::empty_scope(), Cache *cache = nullptr,
                            const Halide::Internal::FuncValueBounds *funcs = nullptr);

    // Of all lanes of an integer or a bool.
    Range of(const Expr &expr);
    // Says nothing of any other type.
    ConstantInterval interval_of(const Expr &expr);
    [[nodiscard]] Halide::Internal::ScopedBinding<ConstantInterval> bind(const Halide::Internal::Let &let);

private:
    Range of_node(const Expr &expr, Type type);
    Range of_reduction(const Halide::Internal::VectorReduce &reduce, Type type);
    Range of_read(const Halide::Internal::Call &read, Type type);
    Range of_operation(const Expr &expr, Type type);

    Names names_;
    Cache *cache_;
    const Halide::Internal::FuncValueBounds *funcs_;
};

// An end that is open, or does not fit int64, is missing.
ConstantInterval as_constant_interval(const Range &range);
// The part that lies in `whole`, which also supplies the missing ends.
Range as_range(const ConstantInterval &interval, const Range &whole);

} // namespace boundsmith
