#include "src/sanitizer/hoisting.h"

#include "src/bounds/walker.h"
#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"
#include "src/sanitizer/checks.h"
#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

// A condition under which some check may fail: any of `a + offset < b`, or any of the others.
class Suspicion {
public:
    void add(const Expr &a, int64_t offset, const Expr &b) {
        // Of a stencil's taps, only the outermost count.
        int64_t &least = offsets_.try_emplace(ir::LT::make(a, b), offset).first->second;
        least = std::min(least, offset);
    }
    void add(const Expr &condition) { others_.insert(condition); }
    void add(const Suspicion &more) {
        for (const auto &[comparison, offset] : more.offsets_) {
            add(comparison.as<ir::LT>()->a, offset, comparison.as<ir::LT>()->b);
        }
        others_.insert(more.others_.begin(), more.others_.end());
    }

    Expr condition() const {
        Expr any = ir::const_false();
        for (const auto &[comparison, offset] : offsets_) {
            const auto *less = comparison.as<ir::LT>();
            any = any || less->a + ir::make_const(less->a.type(), offset) < less->b;
        }
        return std::accumulate(others_.begin(), others_.end(), any, ir::Or::make);
    }

private:
    std::map<Expr, int64_t, ir::IRGraphDeepCompare> offsets_;
    std::set<Expr, ir::IRGraphDeepCompare> others_;
};

std::pair<Expr, int64_t> without_offset(const Expr &expr) {
    constexpr int64_t largest = 1 << 20;
    const auto *sum = expr.as<ir::Add>();
    const std::optional<int64_t> offset = sum == nullptr ? std::nullopt : ir::as_const_int(sum->b);
    return offset && std::abs(*offset) < largest ? std::pair(sum->a, *offset) : std::pair(expr, int64_t{0});
}

// Gives the loop without the checks that can go, and keeps those.
class Splitter : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

    Stmt checks() const { return ir::Block::make(taken_); }
    Expr may_fail() const { return names_.spelled_out(suspicion_.condition()); }

private:
    using IRMutator::visit;

    bool is_data(const Expr &expr) const {
        return ir::expr_uses_vars(expr, data_) ||
               has_node<ir::Load>(expr, [](const ir::Load &) { return true; }) ||
               has_call(expr, [](const ir::Call &call) { return is_read(call) || has_an_effect(call); });
    }

    // The least or the greatest that it is in the loop.
    static Expr extreme(const Bounded &bounded, Bound Interval::*side) {
        const Bound &bound = (*bounded.interval).*side;
        return bound.present.is_true() ? bound.expr() : Expr();
    }

    // False if the bounds are no use: one is missing, or both sides move, so that they would always overlap.
    bool suspect(const Expr &failed, Place place, Suspicion &suspicion) {
        if (const std::optional<Expr> plain = as_two_comparisons(failed)) {
            return suspect(spelled_.emplace_back(*plain), place, suspicion);
        }
        if (const auto *either = failed.as<ir::Or>()) {
            return suspect(either->a, place, suspicion) && suspect(either->b, place, suspicion);
        }
        if (const auto *both = failed.as<ir::And>()) {
            Guard guard{both->a, true, place, true};
            return suspect(both->b, Walker::under(guard), suspicion);
        }
        const auto *less = failed.as<ir::LT>();
        if (less == nullptr || less->a.type() != Halide::Int(32)) {
            const Expr at_most = extreme(walker_.bound(failed, place), &Interval::hi);
            if (at_most.defined() && !ir::is_const_one(at_most)) {
                suspicion.add(at_most);
            }
            return at_most.defined() && !ir::is_const_one(at_most);
        }
        const auto [a, a_offset] = without_offset(less->a);
        const auto [b, b_offset] = without_offset(less->b);
        const std::array sides{walker_.bound(a, place), walker_.bound(b, place)};
        const Expr least = extreme(sides[0], &Interval::lo);
        const Expr greatest = extreme(sides[1], &Interval::hi);
        if (!least.defined() || !greatest.defined() || !(is_point(sides[0]) || is_point(sides[1]))) {
            return false;
        }
        suspicion.add(least, a_offset - b_offset, greatest);
        return true;
    }

    Stmt visit(const ir::Store *store) override {
        Suspicion own;
        if (!as_check(*store) || is_data(store->predicate) || is_data(store->value) ||
            !suspect(store->predicate, place_, own)) {
            return store;
        }
        suspicion_.add(own);
        taken_.emplace_back(store);
        return ir::Evaluate::make(0);
    }

    // Gives the checks that were taken from it, if any were.
    Stmt split(Stmt &stmt) {
        std::vector<Stmt> outer = std::exchange(taken_, {});
        stmt = mutate(stmt);
        return ir::Block::make(std::exchange(taken_, std::move(outer)));
    }

    Stmt visit(const ir::LetStmt *let) override {
        Stmt body = let->body;
        if (is_data(let->value)) {
            const ir::ScopedBinding<> inside(data_, let->name);
            return ir::LetStmt::make(let->name, let->value, mutate(body));
        }
        const Environment::Frame frame(walker_.environment());
        const ir::ScopedValue<Place> restored(place_);
        walker_.environment().bind(let->name, let->value, place_).is_statement = true;
        if (const Stmt checks = split(body); checks.defined()) {
            taken_.push_back(ir::LetStmt::make(let->name, let->value, checks));
        }
        return ir::LetStmt::make(let->name, let->value, body);
    }

    Stmt visit(const ir::For *loop) override {
        if (is_data(loop->min) || is_data(far_limit_of(*loop))) {
            return loop;
        }
        const Environment::Frame frame(walker_.environment());
        const ir::ScopedValue<Place> restored(place_);
        walker_.environment().bind(loop->name, place_).loop = loop;
        Stmt body = loop->body;
        if (const Stmt checks = split(body); checks.defined()) {
            taken_.push_back(serial_loop(loop->name, loop->min, extent_of(*loop), checks));
        }
        return loop_like(*loop, loop->name, body);
    }

    Stmt visit(const ir::IfThenElse *test) override {
        if (is_data(test->condition)) {
            return test;
        }
        std::array arms{test->then_case, test->else_case};
        for (const bool truth : {true, false}) {
            Guard guard{test->condition, truth, place_, true};
            const ir::ScopedValue<Place> inside(place_, Walker::under(guard));
            if (const Stmt checks = split(arms.at(truth ? 0 : 1)); checks.defined()) {
                taken_.push_back(ir::IfThenElse::make(truth ? test->condition : !test->condition, checks));
            }
        }
        return ir::IfThenElse::make(test->condition, arms[0], arms[1]);
    }

    // The walker remembers nodes by their addresses.
    std::deque<Expr> spelled_;
    Abbreviations names_;
    FuncValueBounds no_values_;
    Walker walker_{IntervalScope::empty_scope(),
                   no_values_,
                   {.casts_fit = false, .firm = true, .abbreviations = &names_}};
    Place place_;
    // The lets that hold what was loaded.
    ir::Scope<> data_;
    std::vector<Stmt> taken_;
    Suspicion suspicion_;
};

class Hoister : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt with_inner_loops_hoisted(const Stmt &stmt) {
        const auto *loop = stmt.as<ir::For>();
        return is_on_a_device(*loop) || loop->for_type == ir::ForType::Vectorized
                   ? stmt
                   : IRMutator::visit(loop);
    }

    Stmt visit(const ir::For *loop) override {
        // One of Halide's own assertions may be what keeps the program from an access.
        if (has_statement<ir::AssertStmt>(loop, [](const ir::AssertStmt &) { return true; })) {
            return with_inner_loops_hoisted(loop);
        }
        Splitter splitter;
        const Stmt rest = mutated(splitter, Stmt(loop));
        const Stmt checks = splitter.checks();
        if (!checks.defined()) {
            return with_inner_loops_hoisted(loop);
        }
        Expr may_fail =
            ir::simplify(ir::common_subexpression_elimination(ir::remove_likelies(splitter.may_fail())));
        if (has_call(may_fail, [](const ir::Call &call) {
                return call.is_intrinsic(ir::Call::signed_integer_overflow);
            })) {
            may_fail = ir::const_true();
        }
        Steps steps;
        const Expr named = steps.let(ir::unique_name('t'), may_fail);
        steps.add(ir::IfThenElse::make(named, checks));
        // Halide deletes all around an access that is sure to stray, up to the nearest condition.
        return steps.then(
            ir::IfThenElse::make(!named || opaque(ir::const_true()), with_inner_loops_hoisted(rest)));
    }
};

} // namespace

Stmt with_checks_hoisted(const Stmt &stmt) {
    return mutated(Hoister(), stmt);
}

} // namespace boundsmith::sanitizer
