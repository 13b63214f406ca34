#include "verifier/eval/problem_builder.h"

#include "rules/core/syntax.h"
#include "src/ir/halide_version.h"

namespace boundsmith {

namespace ir = Halide::Internal;

class ProblemBuilder::Rewriter : public ir::IRMutator {
public:
    explicit Rewriter(ProblemBuilder &builder) : builder_(builder) {}

    Expr bound(const Expr &given, bool present) { return present ? mutate(given) : Expr(); }

private:
    using IRMutator::visit;

    Expr visit(const ir::Let *let) override {
        const Expr value = mutate(let->value);
        const ir::ScopedBinding<> bound(lets_, let->name);
        return ir::Let::make(let->name, value, mutate(let->body));
    }

    Expr visit(const ir::Variable *variable) override {
        if (lets_.contains(variable->name)) {
            return variable;
        }
        const ir::Interval *range = builder_.scope_.find(variable->name);
        builder_.has_constant_bounds_ &= range != nullptr || variable->type.is_vector();
        return stand_in(variable, variable->name, range == nullptr ? ir::Interval() : *range);
    }

    Expr visit(const ir::Load *load) override { return stand_in(load, to_string(load), {}); }

    Expr visit(const ir::Call *call) override {
        const bool has_a_meaning = call->is_intrinsic() || call->call_type == ir::Call::PureExtern;
        return has_a_meaning ? IRMutator::visit(call) : stand_in(call, to_string(call), {});
    }

    Expr stand_in(const Expr &original, const std::string &text, const ir::Interval &range) {
        if (const auto known = builder_.stand_ins_.find(original); known != builder_.stand_ins_.end()) {
            return known->second;
        }
        const Type type = from_halide(original.type());
        if (type.is_opaque() || (builder_.is_complete_ && original.as<ir::Variable>() == nullptr)) {
            throw HasNoMeaning(text + " has no stated meaning");
        }
        const int count = original.type().lanes();
        const size_t first = builder_.problem_.variables.size();
        std::vector<Expr> lanes;
        for (int lane = 0; lane < count; lane++) {
            const std::string name = count == 1 ? text : text + " lane " + std::to_string(lane);
            builder_.problem_.variables.push_back({name, type, {}, {}});
            lanes.push_back(ir::Variable::make(to_halide(type), name));
        }
        Expr replacement = count == 1 ? lanes.front() : ir::Shuffle::make_concat(lanes);
        // Entered before its bounds are, which may lead back to it.
        builder_.stand_ins_.emplace(original, replacement);
        Rewriter outside_lets(builder_);
        const Expr lo = outside_lets.bound(range.min, range.has_lower_bound());
        const Expr hi = outside_lets.bound(range.max, range.has_upper_bound());
        for (size_t i = first; i < first + lanes.size(); i++) {
            builder_.problem_.variables[i].lo = lo;
            builder_.problem_.variables[i].hi = hi;
        }
        return replacement;
    }

    ProblemBuilder &builder_;
    ir::Scope<> lets_;
};

ProblemBuilder::ProblemBuilder(const Expr &expr, const ir::Scope<ir::Interval> &scope) : scope_(scope) {
    problem_.expr = mutated(Rewriter(*this), expr);
    is_complete_ = true;
}

Claim ProblemBuilder::claim(const ir::Interval &bounds) {
    Rewriter rewriter(*this);
    const Expr lo = rewriter.bound(bounds.min, bounds.has_lower_bound());
    const Expr hi = rewriter.bound(bounds.max, bounds.has_upper_bound());
    return {problem_, interval_between(lo, hi)};
}

} // namespace boundsmith
