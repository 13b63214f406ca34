// The part of the Tracker that checks loads and stores.
#include "src/bounds/expr_bounds.h"
#include "src/ir/operation.h"
#include "src/sanitizer/tracker.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::Target;

Expr is_garbage(const Expr &taint) {
    return taint != ir::make_zero(taint.type());
}

bool kernels_lack_int64(const Target &target) {
    return target.features_any_of({Target::Metal, Target::WebGPU, Target::D3D12Compute}) ||
           (target.has_feature(Target::Vulkan) && !target.has_feature(Target::VulkanInt64));
}

// As one access, whose site is that of the first one which found garbage.
Access first_bad_one(const std::vector<const Tap *> &taps) {
    Access access = taps.back()->access;
    for (auto tap = taps.rbegin() + 1; tap != taps.rend(); ++tap) {
        for (size_t i = 0; i < access.site.size(); i++) {
            const Expr &own = (*tap)->access.site[i];
            if (!ir::equal(own, access.site[i])) {
                access.site[i] = Halide::select((*tap)->taint == (*tap)->origin, own, access.site[i]);
            }
        }
    }
    return access;
}

} // namespace

void Tracker::check(const Expr &when, const Expr &failed, const Fault &fault) {
    const Expr whole = both_hold(when, failed);
    if (!ir::is_const_zero(failed) && checked_.insert(whole).second) {
        steps_.add(context_.checks.make(whole, fault, context_.where));
    }
}

void Tracker::expect_sound(const Tracked &value, const Expr &when, Sink sink, const Access &target) {
    if (!value.taint.defined() || !context_.mode.values) {
        return;
    }
    const Expr taint = steps_.let(ir::unique_name('t'), value.taint);
    std::map<std::string, std::vector<const Tap *>> taps;
    for (const std::shared_ptr<const Tap> &tap : value.taps) {
        if (!context_.mode.is_terse) {
            taps[tap->access.buffer].push_back(tap.get());
        }
    }
    for (const auto &[buffer, its] : taps) {
        Expr is_one_of_them = ir::const_false();
        for (const Tap *tap : its) {
            is_one_of_them = is_one_of_them || tap->taint == tap->origin;
        }
        check(when, taint == its[0]->origin && is_one_of_them,
              uncomputed_load(first_bad_one(its), context_.where.stage, sink, target.buffer));
    }
    check(when, is_garbage(taint), uncomputed_value(target, sink, taint));
}

void Tracker::check_doubts(const Tracked &value, const Expr &when, const Access &access, bool is_an_index) {
    const Expr matters = both_hold(when, value.taint.defined() ? !is_garbage(value.taint) : Expr());
    for (const auto &[which, came_true] : value.doubts) {
        if (is_an_index || doubts_[which].matters_anywhere) {
            check(matters, came_true, doubts_[which].fault(access));
        }
    }
    if (is_an_index && context_.mode.arithmetic && value.value.type().is_scalar() &&
        !(context_.is_in_a_kernel && kernels_lack_int64(context_.target))) {
        if (const Expr fits = exact_.fits(value.value); fits.defined()) {
            check(matters, !fits, overflow_in_an_index(access));
        }
    }
}

// Whether some garbage could take the index out of its buffer. A clamp makes garbage harmless here.
Expr Tracker::may_leave(const Expr &index, const ir::Interval &held) const {
    Expr leaves;
    // Neither is always the tighter, and the allocation may rest on either.
    for (const bool is_constant : {false, true}) {
        const ir::Interval reach = boundsmith::bounds_of_expr_in_scope(index, garbage_, {}, is_constant);
        leaves =
            reach.is_bounded() ? both_hold(leaves, reach.min < held.min || held.max < reach.max) : leaves;
    }
    return leaves;
}

Tracker::Indices Tracker::indices(const std::vector<Expr> &arguments, const Storage &storage) {
    Indices found;
    for (size_t i = 0; i < arguments.size(); i++) {
        const std::vector<Expr> *notes = notes_on(arguments[i]);
        const Expr coordinate = notes != nullptr ? track(notes->front(), true).value : Expr();
        const Tracked &index = found.each.emplace_back(track(arguments[i], true));
        found.site.place.push_back(index.value);
        if (i < storage.valid.size()) {
            found.site.coordinates.push_back(coordinate.defined() ? coordinate : index.value);
        }
        found.taint = either_taint(found.taint, index.taint);
    }
    // Stock gives no turn to a ring buffer's read of itself, so that reads the first.
    found.site.place.resize(storage.held.size(), 0);
    return found;
}

void Tracker::check_indices(const Indices &indices, const Storage &storage, const Expr &when, bool is_write) {
    const Access access = storage.access(indices.site);
    for (size_t i = 0; i < indices.each.size(); i++) {
        const Tracked &index = indices.each[i];
        check_doubts(index, when, access, true);
        if (index.taint.defined()) {
            // If it is not reported here, it taints the value that is loaded or stored.
            const bool always_matters = (is_write && !context_.may_compute_extra);
            const Expr matters = always_matters ? Expr() : may_leave(index.value, storage.held[i]);
            expect_sound(index, both_hold(when, matters), Sink::index, access);
        }
    }
    check(when, storage.is_outside(indices.site), is_write ? write_outside(access) : read_outside(access));
    // Hoisting shields the others.
    const bool stays_here =
        context_.where.loops.empty() || (context_.mode.every_access && !context_.mode.is_terse);
    if (stays_here && storage.is_allocation && !context_.is_in_a_kernel) {
        steps_.shield_what_came_before();
    }
}

Tracked Tracker::load(const ir::Call &read) {
    const Storage storage = context_.storage_of(read);
    const Indices at = indices(read.args, storage);
    const Expr plain = with_arguments(&read, at.site.place);
    const Expr guarded = only_if(guard_, plain);
    const bool gets_a_let = is_in_an_index_ || guard_.defined();
    if (const auto found = named_reads_.find(guarded); is_in_an_index_ && found != named_reads_.end()) {
        return found->second;
    }
    Expr when = guard_;
    if (context_.where.stage.func.empty() && read.param.defined()) {
        const Expr buffer =
            ir::Variable::make(Halide::type_of<halide_buffer_t *>(), read.name + ".buffer", read.param);
        when = both_hold(
            when,
            !ir::Call::make(Halide::Bool(), ir::Call::buffer_is_bounds_query, {buffer}, ir::Call::Extern));
    }
    check_indices(at, storage, when, false);
    if (context_.races.watches(storage)) {
        context_.races.read(storage, at.site, guard_, context_.where, steps_);
    }
    Tracked loaded{plain, at.taint};
    for (const Tracked &index : at.each) {
        loaded.taps.insert(loaded.taps.end(), index.taps.begin(), index.taps.end());
    }
    if (storage.has_shadow) {
        const size_t origin = context_.checks.routine.origin_number(context_.where.stage, storage.name);
        const Expr own = context_.shadows.taint_of_load(storage, at.site, origin, guard_);
        loaded.taint = at.taint.defined() ? Halide::select(is_garbage(at.taint), at.taint, own) : own;
        loaded.taps.push_back(
            std::make_shared<Tap>(storage.access(at.site), context_.shadows.taint(origin), own));
    }
    if (!gets_a_let) {
        return loaded;
    }
    loaded = named(loaded, guarded, true);
    if (is_in_an_index_) {
        named_reads_.emplace(guarded, loaded);
    }
    return loaded;
}

Stmt Tracker::store(const ir::Provide &write, const Storage &storage, const Expr &control, bool is_atomic) {
    const Tracked predicate = track(write.predicate);
    const Expr when = ir::is_const_one(predicate.value) ? Expr() : predicate.value;
    const Indices at = indices(write.args, storage);
    const bool is_an_index = context_.survey.index_buffers.contains(write.name);
    Tracked value = track(write.values[0], is_an_index);
    const Access access = storage.access(at.site);
    if (!context_.may_compute_extra) {
        expect_sound(predicate, {}, Sink::condition, access);
    }
    check_indices(at, storage, when, true);
    check_doubts(value, when, access, is_an_index);
    if (context_.races.watches(storage)) {
        value.value = steps_.let(ir::unique_name('t'), value.value);
        context_.races.write(storage, at.site, value.value, when, context_.where, steps_);
    }
    if (context_.may_compute_extra) {
        value.taint =
            either_taint(either_taint(value.taint, at.taint), either_taint(predicate.taint, control));
    }
    if (storage.has_shadow) {
        context_.shadows.store(storage, at.site, value.taint, when, is_atomic, steps_);
    } else if (!storage.is_allocation) {
        expect_sound(value, when, Sink::output, access);
    }
    return ir::Provide::make(write.name, {value.value}, at.site.place, predicate.value);
}

} // namespace boundsmith::sanitizer
