#include "src/clamp_unsafe_accesses/confine_indices.h"

#include "src/bounds/doubts.h"
#include "src/bounds/lowering_notes.h"
#include "src/bounds/walker.h"
#include "src/boxes/box_algebra.h"
#include "src/clamp_unsafe_accesses/bounded_read.h"
#include "src/clamp_unsafe_accesses/defined_operands.h"
#include "src/clamp_unsafe_accesses/enclosing.h"
#include "src/ir/buffers.h"
#include "src/ir/halide_version.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/fragile_storage.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// How a value changes across the lanes of a vectorized loop.
enum class Lanes : uint8_t { alike, in_step, scattered };

struct Name {
    // Made of coordinates by operators that raise no doubt, so it need not be walked.
    bool is_plain = true;
    Lanes lanes = Lanes::alike;
    bool reaches_an_index = false;
};

struct Storage {
    ir::Box box;
    bool is_outside_loops = true;
    size_t depth = 0;
};

// The same place, as two walks see it: one that hopes, and one that does not.
struct View {
    explicit View(WalkOptions options)
        : walker(IntervalScope::empty_scope(), LoweringNotes::of_this_thread().doubts, std::move(options)) {}

    Walker walker;
    Place place;
};

// Leaves the views as it found them.
class Excursion {
public:
    Excursion(View &a, View &b)
        : frame_a_(a.walker.environment()), frame_b_(b.walker.environment()), place_a_(a.place),
          place_b_(b.place) {}

private:
    Environment::Frame frame_a_;
    Environment::Frame frame_b_;
    ir::ScopedValue<Place> place_a_;
    ir::ScopedValue<Place> place_b_;
};

class Confiner : public ir::IRMutator {
public:
    explicit Confiner(const FuncsByName &funcs) : funcs_(funcs) {}

private:
    using IRMutator::visit;

    static bool is_tag(const Expr &expr) {
        return ir::Call::as_intrinsic(
                   expr, {ir::Call::likely, ir::Call::likely_if_innermost, ir::Call::promise_clamped}) !=
               nullptr;
    }

    bool is_plain(const Expr &expr) const {
        if (const auto *variable = expr.as<ir::Variable>()) {
            const Name *name = names_.find(variable->name);
            return name == nullptr || name->is_plain;
        }
        const auto *product = expr.as<ir::Mul>();
        bool plain =
            (expr.type() == Halide::Int(32) || expr.type().is_bool()) &&
            (expr.as<ir::Call>() == nullptr || is_tag(expr)) &&
            (product == nullptr || ir::is_const(product->b));
        for_each_child(expr, [&](const Expr &child) { plain = plain && is_plain(child); });
        return plain;
    }

    Lanes lanes_of(const Expr &expr) const {
        if (const auto *variable = expr.as<ir::Variable>()) {
            const Name *name = names_.find(variable->name);
            return name == nullptr ? Lanes::alike : name->lanes;
        }
        Lanes most = Lanes::alike;
        for_each_child(expr, [&](const Expr &child) { most = std::max(most, lanes_of(child)); });
        using enum ir::IRNodeType;
        constexpr std::array keeping_step{Add, Sub, Mul, Min, Max};
        const bool keeps_step =
            is_tag(expr) ||
            std::find(keeping_step.begin(), keeping_step.end(), expr.node_type()) != keeping_step.end();
        return most == Lanes::in_step && !keeps_step ? Lanes::scattered : most;
    }

    // The taps of a stencil ask the same many times.
    bool is_at_most(const Bound &a, const Bound &b) {
        const auto [entry, is_new] = in_order_.emplace(ir::LE::make(a.expr(), b.expr()), false);
        return entry->second = is_new ? provably_at_most(a, b) : entry->second;
    }

    // The bounds of the storage that the index may pass. The others are missing.
    HalideInterval bounds_at_risk(const Expr &index, const HalideInterval &held, bool is_outside_loops) {
        const Bounded hoped = hopeful_.walker.bound(index, hopeful_.place);
        HalideInterval at_risk = HalideInterval::everything();
        if ((hoped.sources & sources::hope) == 0) {
            return at_risk;
        }
        const Interval firm = *firm_.walker.bound(index, firm_.place).interval;
        const auto is_safe = [&](Bound Interval::*bound, Bound Interval::*opposite, const Expr &limit) {
            if (!(firm.*bound).present.is_true()) {
                return false;
            }
            // Such storage was sized by this very walk.
            if (is_outside_loops && ((*hoped.interval).*bound).present.is_true() &&
                ir::graph_equal((firm.*bound).expr(), ((*hoped.interval).*bound).expr())) {
                return true;
            }
            const Interval of_limit = *hopeful_.walker.bound(limit, hopeful_.place).interval;
            const Bound &tightest = of_limit.*opposite;
            return tightest.present.is_true() &&
                   (bound == &Interval::lo ? is_at_most(tightest, firm.lo) : is_at_most(firm.hi, tightest));
        };
        at_risk.min = is_safe(&Interval::lo, &Interval::hi, held.min) ? at_risk.min : held.min;
        at_risk.max = is_safe(&Interval::hi, &Interval::lo, held.max) ? at_risk.max : held.max;
        return at_risk;
    }

    Expr clamped_index(const Expr &index, HalideInterval held, size_t storage_depth) const {
        // The buffer holds all of a filter's taps, so one clamp of their base does, and it moves out of the
        // loop.
        if (const ir::For *taps = enclosing_.loop_of_taps(index, storage_depth)) {
            held.min = held.has_lower_bound() ? held.min - taps->min : held.min;
            held.max = held.has_upper_bound() ? held.max - (taps->min + extent_of(*taps) - 1) : held.max;
            return clamped(ir::substitute(taps->name, 0, index), held) +
                   ir::Variable::make(index.type(), taps->name);
        }
        // Loop partitioning then leaves a dense load dense.
        const bool is_dense = in_vector_loop_ && lanes_of(index) == Lanes::in_step;
        return clamped(is_dense ? Halide::likely(index) : index, held);
    }

    template <class FindStorage>
    std::vector<Expr> confined(const std::vector<Expr> &site, FindStorage find_storage) {
        std::vector<Expr> result;
        result.reserve(site.size());
        for (size_t i = 0; i < site.size(); i++) {
            if (guards_are_plain_ && is_plain(site[i])) {
                result.push_back(site[i]);
                continue;
            }
            result.push_back(with_defined_operands(mutate(site[i])));
            const Storage storage = find_storage();
            const HalideInterval held = bounds_at_risk(site[i], storage.box[i], storage.is_outside_loops);
            if (!held.is_everything()) {
                result.back() = clamped_index(result.back(), held, storage.depth);
            }
        }
        return result;
    }

    Storage storage_of(const std::string &func) const {
        if (const Storage *realized = storage_.find(func)) {
            return *realized;
        }
        const ir::Function &output = funcs_.at(func);
        const Halide::Parameter &buffer = output.output_buffers().front();
        return {box_of_buffer(buffer.name(), output.args().size(), {}, buffer)};
    }

    template <class Work>
    auto under(const Expr &condition, bool truth, Work work) {
        const ir::ScopedValue<bool> plain(guards_are_plain_, guards_are_plain_ && is_plain(condition));
        const bool starts_a_mask =
            in_vector_loop_ && !outside_mask_ && LoweringNotes::of_this_thread().may_have_empty_regions &&
            lanes_of(condition) != Lanes::alike;
        const ir::ScopedValue<std::optional<Guard *>> masked(
            outside_mask_, starts_a_mask ? std::optional(hopeful_.place.guard) : outside_mask_);
        const Excursion inside(hopeful_, firm_);
        Guard hopeful{condition, truth, hopeful_.place, true};
        Guard firm{condition, truth, firm_.place, true};
        hopeful_.place = Walker::under(hopeful);
        firm_.place = Walker::under(firm);
        enclosing_.enter({});
        auto result = work();
        enclosing_.leave();
        return result;
    }

    // Halide makes a load that all lanes share even if the mask chooses none of them.
    bool escapes_its_mask(const std::vector<Expr> &site) {
        if (!outside_mask_) {
            return false;
        }
        const Place unmasked{hopeful_.place.scope, *outside_mask_};
        const auto is_shared = [&](const Expr &index) { return lanes_of(index) == Lanes::alike; };
        const auto is_narrowed = [&](const Expr &index) {
            const Interval inside = *hopeful_.walker.bound(index, hopeful_.place).interval;
            return !provably_contains(inside, *hopeful_.walker.bound(index, unmasked).interval);
        };
        return std::all_of(site.begin(), site.end(), is_shared) &&
               std::any_of(site.begin(), site.end(), is_narrowed);
    }

    Expr read(const ir::Call *call) {
        const auto find_storage = [&] {
            return call->call_type == ir::Call::Halide
                       ? storage_of(call->name)
                       : Storage{box_of_input(*call)};
        };
        const std::vector<Expr> site = confined(call->args, find_storage);
        if (!escapes_its_mask(call->args)) {
            return with_arguments(call, site);
        }
        // The simplifier would prove a plain test from the mask.
        std::vector<Expr> hidden;
        hidden.reserve(site.size());
        for (const Expr &index : site) {
            hidden.push_back(
                ir::Call::make(index.type(), ir::Call::return_second, {0, index}, ir::Call::PureIntrinsic));
        }
        return ir::Call::make(
            call->type, ir::Call::if_then_else,
            {is_inside(hidden, find_storage().box), with_arguments(call, site), ir::make_zero(call->type)},
            ir::Call::PureIntrinsic);
    }

    Expr visit(const ir::Call *call) override {
        if (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image) {
            return read(call);
        }
        if (!call->is_intrinsic(ir::Call::if_then_else)) {
            return IRMutator::visit(call);
        }
        std::vector<Expr> arguments{mutate(call->args[0])};
        for (size_t i = 1; i < call->args.size(); i++) {
            arguments.push_back(under(call->args[0], i == 1, [&] { return mutate(call->args[i]); }));
        }
        return with_arguments(call, arguments);
    }

    Stmt visit(const ir::Provide *write) override {
        const std::vector<Expr> site = under(write->predicate, true, [&] {
            return confined(write->args, [&] { return storage_of(write->name); });
        });
        const std::vector<Expr> values = mutate(write->values);
        return ir::Provide::make(write->name, values, site, mutate(write->predicate));
    }

    Stmt visit(const ir::IfThenElse *test) override {
        const Stmt if_true = under(test->condition, true, [&] { return mutate(test->then_case); });
        const Stmt if_false = under(test->condition, false, [&] { return mutate(test->else_case); });
        return ir::IfThenElse::make(mutate(test->condition), if_true, if_false);
    }

    // Regions copy the program's shifts, and an undefined one there would make any check on them fail.
    Expr with_defined_operands(const Expr &expr) {
        return boundsmith::with_defined_operands(expr, [&](const std::string &variable) {
            if (Name *name = names_.shallow_find(variable)) {
                name->reaches_an_index = true;
            }
        });
    }

    Stmt visit(const ir::AssertStmt *check) override {
        const Expr condition = with_defined_operands(mutate(check->condition));
        const Expr message = mutate(check->message);
        return condition.same_as(check->condition) && message.same_as(check->message)
                   ? check
                   : ir::AssertStmt::make(condition, message);
    }

    // Hoisted storage has the greatest extent that is hoped for, and the clamps follow the extent as it is.
    Stmt visit(const ir::HoistedStorage *hoisted) override {
        const ir::ScopedBinding<bool> binding(may_outgrow_, hoisted->name, false);
        Stmt body = mutate(hoisted->body);
        if (!may_outgrow_.get(hoisted->name)) {
            return ir::HoistedStorage::make(hoisted->name, body);
        }
        const std::string why = "its size rests on a bound that is not proved";
        FallBacks::note("the storage of " + hoisted->name + " is not hoisted", why);
        if (const ir::Function &func = funcs_.at(hoisted->name); func.schedule().ring_buffer().defined()) {
            drop_ring_buffer(func, funcs_, why);
        }
        return body;
    }

    bool may_pass_its_bound(Expr extent) {
        // A walk takes a statement's lets on trust.
        for (const ir::LetStmt *let : std::views::reverse(lets_in_hoisted_storage_)) {
            extent =
                ir::expr_uses_var(extent, let->name) ? ir::Let::make(let->name, let->value, extent) : extent;
        }
        const Bounded hoped = hopeful_.walker.bound(extent, hopeful_.place);
        if ((hoped.sources & sources::hope) == 0 || !hoped.interval->hi.present.is_true()) {
            return false;
        }
        const Bound firm = firm_.walker.bound(extent, firm_.place).interval->hi;
        return !firm.present.is_true() || !ir::graph_equal(firm.expr(), hoped.interval->hi.expr());
    }

    Stmt visit(const ir::Realize *realize) override {
        if (bool *may_outgrow = may_outgrow_.shallow_find(realize->name)) {
            for (const Halide::Range &dimension : realize->bounds) {
                *may_outgrow = *may_outgrow || may_pass_its_bound(dimension.extent);
            }
        }
        const ir::ScopedBinding<Storage> stored(
            storage_, realize->name, {box_of_allocation(*realize), !in_loop_, enclosing_.depth()});
        return IRMutator::visit(realize);
    }

    Stmt visit(const ir::For *loop) override {
        const Excursion inside(hopeful_, firm_);
        for (View *view : {&hopeful_, &firm_}) {
            view->walker.environment().bind(loop->name, view->place).loop = loop;
        }
        const bool is_vectorized = loop->for_type == ir::ForType::Vectorized;
        const ir::ScopedValue<bool> in_loop(in_loop_, true);
        const ir::ScopedValue<bool> in_vector(in_vector_loop_, in_vector_loop_ || is_vectorized);
        const ir::ScopedBinding<Name> named(is_vectorized, names_, loop->name, {.lanes = Lanes::in_step});
        enclosing_.enter({.loop = loop});
        Stmt result = IRMutator::visit(loop);
        enclosing_.leave();
        return result;
    }

    template <class Let>
    auto visit_lets(const Let *outermost) {
        constexpr bool is_statement = std::same_as<Let, ir::LetStmt>;
        const Excursion inside(hopeful_, firm_);
        const bool is_followed = !is_statement || in_vector_loop_;
        std::vector<std::pair<const Let *, Expr>> chain;
        for (const Let *let = outermost; let != nullptr; let = let->body.template as<Let>()) {
            chain.emplace_back(let, is_statement ? with_defined_operands(let->value) : mutate(let->value));
            enclosing_.enter({.name = &let->name, .value = &let->value});
            if (is_followed) {
                names_.push(let->name, {is_statement || is_plain(let->value),
                                        in_vector_loop_ ? lanes_of(let->value) : Lanes::alike});
            }
            for (View *view : {&hopeful_, &firm_}) {
                view->walker.environment().bind(let->name, let->value, view->place).is_statement =
                    is_statement;
            }
        }
        const size_t outer_lets = lets_in_hoisted_storage_.size();
        if constexpr (is_statement) {
            for (size_t i = 0; may_outgrow_.size() > 0 && i < chain.size(); i++) {
                lets_in_hoisted_storage_.push_back(chain[i].first);
            }
        }
        auto body = mutate(chain.back().first->body);
        lets_in_hoisted_storage_.resize(outer_lets);
        for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
            auto &[let, value] = *link;
            enclosing_.leave();
            if (is_followed) {
                const bool reaches_an_index = names_.get(let->name).reaches_an_index;
                names_.pop(let->name);
                value = reaches_an_index && !is_statement ? with_defined_operands(value) : value;
            }
            body = value.same_as(let->value) && body.same_as(let->body)
                       ? let
                       : Let::make(let->name, value, body);
        }
        return body;
    }
    Expr visit(const ir::Let *let) override { return visit_lets(let); }
    Stmt visit(const ir::LetStmt *let) override { return visit_lets(let); }

    const FuncsByName &funcs_;
    Abbreviations abbreviations_;
    View hopeful_{{.abbreviations = &abbreviations_}};
    View firm_{{.firm = true, .abbreviations = &abbreviations_}};
    ir::Scope<Name> names_;
    ir::Scope<Storage> storage_;
    ir::Scope<bool> may_outgrow_;
    std::vector<const ir::LetStmt *> lets_in_hoisted_storage_;
    Enclosing enclosing_;
    std::map<Expr, bool, ir::IRGraphDeepCompare> in_order_;
    // Under a condition that differs between lanes: the innermost condition outside it.
    std::optional<Guard *> outside_mask_;
    bool guards_are_plain_ = true;
    bool in_loop_ = false;
    bool in_vector_loop_ = false;
};

} // namespace

Stmt confine_indices(const Stmt &stmt, const FuncsByName &funcs) {
    return mutated(Confiner(funcs), stmt);
}

} // namespace boundsmith
