#include "src/ranges/solver.h"

#include "src/bounds/expr_bounds.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

thread_local SolvingPass *pass_in_hand = nullptr;

class Writes : public ir::IRVisitor {
public:
    std::set<std::pair<std::string, std::string>> found;

private:
    using IRVisitor::visit;

    void note(const std::string &buffer) {
        for (const std::string &loop : loops_) {
            found.emplace(loop, buffer);
        }
    }
    void visit(const ir::For *loop) override {
        loops_.push_back(loop->name);
        loop->body.accept(this);
        loops_.pop_back();
    }
    void visit(const ir::Store *write) override { note(write->name); }
    void visit(const ir::Allocate *storage) override {
        note(storage->name);
        storage->body.accept(this);
    }

    std::vector<std::string> loops_;
};

class Subexpressions : public ir::IRGraphVisitor {
public:
    explicit Subexpressions(Expr whole) : whole_(std::move(whole)) {}

    bool contains(const Expr &expr) {
        if (all_.empty()) {
            include(whole_);
        }
        return all_.contains(expr);
    }

private:
    using IRGraphVisitor::include;
    void include(const Expr &expr) override {
        if (all_.insert(expr).second) {
            IRGraphVisitor::include(expr);
        }
    }

    Expr whole_;
    std::set<Expr, ir::IRGraphDeepCompare> all_;
};

bool has_overflowed(const Expr &simplified) {
    return has_node<ir::Call>(simplified, [](const ir::Call &call) {
        return call.is_intrinsic(ir::Call::signed_integer_overflow);
    });
}

// Undefined if the simplifier finds that constants overflow.
Expr tidied(const Expr &expr) {
    Expr simple = ir::simplify(ir::common_subexpression_elimination(expr));
    return has_overflowed(simple) ? Expr() : simple;
}

class IntervalSolver {
public:
    IntervalSolver(const std::string &variable, Fit kind, SolvingPass *pass, bool is_ideal)
        : kind_(kind), is_ideal_(is_ideal), pass_(pass),
          rearranger_(variable, ir::Scope<Expr>::empty_scope(), [&variable, pass](const ir::Load &load) {
              return pass != nullptr && pass->is_written_in(variable, load.name);
          }) {}

    HalideInterval solve(const Expr &condition) {
        const HalideInterval found = where(rearranger_.rearranged(rearranger_.expanded(condition)), true);
        if (found.is_empty()) {
            return HalideInterval::nothing();
        }
        const HalideInterval result = computable(found);
        const Expr lo = result.has_lower_bound() ? tidied(result.min) : result.min;
        const Expr hi = result.has_upper_bound() ? tidied(result.max) : result.max;
        if (!lo.defined() || !hi.defined()) {
            return unsolved();
        }
        return result.is_bounded() && ir::can_prove(lo > hi)
                   ? HalideInterval::nothing()
                   : HalideInterval(lo, hi);
    }

private:
    HalideInterval unsolved() const {
        return kind_ == Fit::inner ? HalideInterval::nothing() : HalideInterval::everything();
    }

    // A limit past the far end of int32 saturates to a value that it should leave out.
    HalideInterval computable(const HalideInterval &ideal) {
        Overflows alone;
        Overflows &overflows = pass_ != nullptr ? pass_->overflows() : alone;
        const Range whole = limits(types::int32);
        HalideInterval held = ideal;
        HalideInterval reachable = HalideInterval::everything();
        for (Expr *end : {&held.min, &held.max}) {
            const bool is_lower = end == &held.min;
            if (!(is_lower ? ideal.has_lower_bound() : ideal.has_upper_bound()) ||
                !overflows.may_overflow(*end)) {
                continue;
            }
            const std::optional<Overflows::Exact> exact = overflows.exactly(*end);
            if (!exact) {
                return unsolved();
            }
            if (is_ideal_) {
                continue;
            }
            *end = Halide::saturating_cast<int32_t>(exact->value);
            if (is_lower && (exact->range.hi > whole.hi).is_true()) {
                reachable.max = INT32_MAX - 1;
            } else if (!is_lower && (exact->range.lo < whole.lo).is_true()) {
                reachable.min = INT32_MIN + 1;
            }
        }
        return kind_ == Fit::inner ? HalideInterval::make_intersection(held, reachable) : held;
    }

    static bool is_sure_to_be_inhabited(const HalideInterval &interval) {
        return !interval.is_empty() &&
               (!interval.is_bounded() ||
                ir::can_prove(ir::common_subexpression_elimination(interval.min <= interval.max)));
    }

    HalideInterval in_either(const HalideInterval &a, const HalideInterval &b) const {
        if (a.is_empty() || b.is_empty()) {
            return a.is_empty() ? b : a;
        }
        const bool has_no_gap =
            kind_ == Fit::outer || is_sure_to_be_inhabited(HalideInterval::make_intersection(a, b));
        return has_no_gap ? HalideInterval::make_union(a, b) : a;
    }

    HalideInterval of_both(const Expr &a, const Expr &b, bool truth, bool needs_both) {
        HalideInterval first = where(a, truth);
        if (needs_both ? first.is_empty() : first.is_everything()) {
            return first;
        }
        const HalideInterval second = where(b, truth);
        return needs_both ? HalideInterval::make_intersection(first, second) : in_either(first, second);
    }

    // The variable against an invariant.
    template <class Order>
    const Order *as_limit(const Expr &condition) {
        const auto *order = condition.as<Order>();
        return order != nullptr && order->a.template as<ir::Variable>() != nullptr &&
                       order->a.type() == Halide::Int(32) && rearranger_.varies(order->a) &&
                       !rearranger_.varies(order->b)
                   ? order
                   : nullptr;
    }

    // The same condition in terms of others, or an undefined Expr.
    Expr in_cases(const Expr &condition) {
        if (const auto *test = condition.as<ir::EQ>(); test != nullptr && test->a.type().is_bool()) {
            return (test->a && test->b) || (!test->a && !test->b);
        }
        if (const auto *test = condition.as<ir::NE>(); test != nullptr && test->a.type().is_bool()) {
            return (test->a && !test->b) || (!test->a && test->b);
        }
        const Expr cases = rearranger_.split_into_cases(condition);
        return cases.defined() ? rearranger_.rearranged(cases) : cases;
    }

    HalideInterval where(const Expr &condition, bool truth) {
        if (condition.type() != Halide::Bool() || steps_left_-- <= 0) {
            return unsolved();
        }
        if (const std::optional<Num> literal = literal_value(condition)) {
            return (*literal == 1).is_true() == truth
                       ? HalideInterval::everything()
                       : HalideInterval::nothing();
        }
        if (const auto *both = condition.as<ir::And>()) {
            return of_both(both->a, both->b, truth, truth);
        }
        if (const auto *either = condition.as<ir::Or>()) {
            return of_both(either->a, either->b, truth, !truth);
        }
        if (const auto *opposite = condition.as<ir::Not>()) {
            return where(opposite->a, !truth);
        }
        if (const auto *limit = as_limit<ir::LE>(condition)) {
            return truth ? HalideInterval(HalideInterval::neg_inf(), limit->b)
                         : where(rearranger_.rearranged(limit->a > limit->b), true);
        }
        if (const auto *limit = as_limit<ir::GE>(condition)) {
            return truth ? HalideInterval(limit->b, HalideInterval::pos_inf())
                         : where(rearranger_.rearranged(limit->a < limit->b), true);
        }
        const Expr cases = in_cases(condition);
        return cases.defined() ? where(cases, truth) : unsolved();
    }

    Fit kind_;
    bool is_ideal_;
    SolvingPass *pass_;
    Rearranger rearranger_;
    // Each nested min or max doubles the cases.
    int steps_left_ = 4096;
};

} // namespace

SolvingPass::SolvingPass(const ir::Stmt &program, Results results)
    : program_(program), results_(results), overflows_(program), outer_(std::exchange(pass_in_hand, this)) {}

SolvingPass::~SolvingPass() {
    pass_in_hand = outer_;
}

SolvingPass *SolvingPass::current() {
    return pass_in_hand;
}

bool SolvingPass::is_written_in(const std::string &loop, const std::string &buffer) {
    if (!writes_) {
        Writes finder;
        program_.accept(&finder);
        writes_ = std::move(finder.found);
    }
    return writes_->contains({loop, buffer});
}

ir::SolverResult
solve_for(const Expr &expr, const std::string &variable, const ir::Scope<Expr> &definitions) {
    Rearranger rearranger(variable, definitions);
    const Expr written = rearranger.expanded(expr);
    Expr result = rearranger.rearranged(written);
    SolvingPass *pass = SolvingPass::current();
    if (pass == nullptr || !pass->takes_ideal_results()) {
        Overflows alone;
        Overflows &overflows = pass != nullptr ? pass->overflows() : alone;
        Subexpressions own(written);
        const auto is_safe = [&](const Expr &form) {
            return !overflows.may_overflow(form, [&](const Expr &step) { return own.contains(step); });
        };
        if (!is_safe(result)) {
            // What may overflow often cancels.
            const Expr simple = tidied(result);
            result = simple.defined() ? rearranger.expanded(simple) : written;
            result = is_safe(result) ? result : written;
            if (pass != nullptr && result.same_as(written)) {
                pass->has_declined = true;
            }
        }
    }
    return {ir::common_subexpression_elimination(result), rearranger.uses(result) <= 1};
}

HalideInterval interval_where(const Expr &condition, const std::string &variable, Fit kind) {
    SolvingPass *pass = SolvingPass::current();
    return IntervalSolver(variable, kind, pass, pass != nullptr && pass->takes_ideal_results())
        .solve(condition);
}

HalideInterval ideal_interval_where(const Expr &condition, const std::string &variable, Fit kind) {
    return IntervalSolver(variable, kind, SolvingPass::current(), true).solve(condition);
}

Expr condition_for_all(const Expr &condition, const IntervalScope &scope) {
    return ir::simplify(boundsmith::bounds_of_expr_in_scope(condition, scope, {}, false).min);
}

Expr condition_for_any(const Expr &condition, const IntervalScope &scope) {
    return ir::simplify(boundsmith::bounds_of_expr_in_scope(ir::simplify(condition), scope, {}, false).max);
}

} // namespace boundsmith
