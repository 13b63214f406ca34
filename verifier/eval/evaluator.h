// The value of a Halide expression, from the meanings stated beside the rules. It runs on known numbers and
// on terms alike, and uses neither Halide's simplifier nor any bounds.
#pragma once

#include "rules/core/rule.h"
#include "verifier/smt/term_graph.h"

#include <unordered_map>

namespace boundsmith {

// Which value to take where a meaning leaves latitude.
enum class Latitude : uint8_t { typical, lowest, highest, any };

struct Value {
    std::vector<Num> lanes;
    Cond defined = true;
};

// Thrown for a load, a Func call or anything else that has no stated meaning.
class HasNoMeaning : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Evaluator {
public:
    // The graph is for work on terms.
    explicit Evaluator(Latitude latitude = Latitude::typical, TermGraph *graph = nullptr)
        : latitude_(latitude), graph_(graph) {}

    void bind(const std::string &name, std::vector<Num> lanes) { variables_[name] = {std::move(lanes)}; }
    void bind(const std::string &name, const Num &value) { bind(name, std::vector{value}); }

    virtual ~Evaluator() = default;

    virtual Value evaluate(const Expr &expr);
    // The meaning of a rule, with its latitude resolved.
    Meaning apply(const Rule &rule, const Signature &signature, std::span<const Num> operands);

    // Whether every float computed since the last call was finite.
    Cond take_finite() { return std::exchange(finite_, true); }

protected:
    // One node, from what evaluate() gives for its children.
    Value compute(const Expr &expr);

private:
    Value compute_call(const Halide::Internal::Call &call);
    Value compute_let(const Halide::Internal::Let &let);
    Value compute_ramp(const Halide::Internal::Ramp &ramp);
    Value compute_reduction(const Halide::Internal::VectorReduce &reduce);
    Value concatenate(const std::vector<Expr> &parts);
    Value lane_by_lane(const Rule &rule, const Signature &signature, const std::vector<Value> &operands);

    Latitude latitude_;
    TermGraph *graph_;
    Cond finite_ = true;
    std::unordered_map<std::string, Value> variables_;
    std::map<Expr, Value, Halide::ExprCompare> known_;
};

} // namespace boundsmith
