#include "src/sanitizer/instrument.h"

#include "src/ir/halide_version.h"
#include "src/ir/overflow_check.h"
#include "src/ir/schedule_forms.h"
#include "src/sanitizer/allocations.h"
#include "src/sanitizer/extern_stages.h"

namespace boundsmith::sanitizer {
namespace {

class Instrumenter : public ir::IRMutator {
public:
    Instrumenter(const Survey &survey, const std::vector<ir::Function> &outputs, const FuncsByName &funcs,
                 const Request &request, Checks &checks, Twins &twins)
        : funcs_(funcs), shadows_(twins, request.target, survey.most_origins), races_(funcs, twins, checks),
          context_{request,  survey, checks,
                   shadows_, races_, [this](const ir::Call &read) { return storage_of(read); }} {
        for (const ir::Function &output : outputs) {
            outputs_.insert(output.name());
            for (int i = 0; i < output.outputs(); i++) {
                buffers_.push(buffer_name(output, i), storage_of_output(output, i));
            }
        }
    }

    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return unmarked(expr); }

private:
    using IRMutator::visit;

    Storage storage_of(const ir::Call &read) const {
        return read.call_type == ir::Call::Image ? storage_of_input(read) : buffers_.get(read.name);
    }

    // A stage whose loops have all been simplified away is known only by its turn.
    Stage stage_of(const std::string &func) const {
        for (auto loop = context_.where.loops.rbegin(); loop != context_.where.loops.rend(); ++loop) {
            if (const std::optional<Stage> stage = stage_of_loop(*loop); stage && stage->func == func) {
                return *stage;
            }
        }
        if (func.empty()) {
            return {};
        }
        const auto next = next_stage_.find(buffer_name(funcs_.at(func), funcs_.at(func).outputs() - 1));
        const int last = static_cast<int>(funcs_.at(func).updates().size());
        return {func, std::min(next == next_stage_.end() ? 0 : next->second, last)};
    }

    void enter_stage_of(const std::string &func) {
        const Stage stage = context_.where.stage = stage_of(func);
        context_.masks_its_loads = !func.empty() && has_a_predicated_tail(funcs_.at(func));
        context_.may_compute_extra = std::ranges::any_of(producers_, [&](const std::string &producer) {
            const ir::Function &one = funcs_.at(producer);
            return one.has_pure_definition() &&
                   !keeps_to_its_region(
                       one, outputs_.contains(producer), static_cast<size_t>(stage_of(producer).index));
        });
    }

    void enter_stage() { enter_stage_of(producers_.empty() ? "" : producers_.back()); }

    Stmt store(const ir::Provide &write, bool is_atomic) {
        // Halide will drop it: it is the part of a tuple that an update leaves alone.
        if (ir::is_undef(write.values[0])) {
            return unmarked(Stmt(&write));
        }
        enter_stage_of(func_name(write.name));
        next_stage_[write.name] = context_.where.stage.index + 1;
        return tracker_.store(write, buffers_.get(write.name), control_, is_atomic);
    }

    Stmt visit(const ir::Provide *write) override {
        const Stmt own = store(*write, false);
        return tracker_.take_steps().then_store(own);
    }

    void rehearse(const Stmt &stmt) {
        if (const auto *let = stmt.as<ir::LetStmt>()) {
            enter_stage();
            tracker_.bind(let->name, let->value);
            rehearse(let->body);
            tracker_.unbind(let->name);
        } else if (const auto *block = stmt.as<ir::Block>()) {
            rehearse(block->first);
            rehearse(block->rest);
        } else if (const auto *write = stmt.as<ir::Provide>()) {
            store(*write, true);
        }
    }

    // Halide matches what is inside against patterns, so the checks go before it.
    Stmt visit(const ir::Atomic *atomic) override {
        const ir::ScopedValue<bool> dry(tracker_.is_a_dry_run, true);
        rehearse(atomic->body);
        return tracker_.take_steps().then(unmarked(Stmt(atomic)));
    }

    Stmt visit(const ir::LetStmt *let) override {
        const ir::Call *extern_stage = as_extern_stage(let->value);
        const bool is_tracked =
            context_.survey.used_names.contains(let->name) && tracker_.is_concerned_with(let->value);
        if (is_tracked || extern_stage != nullptr) {
            enter_stage();
        }
        if (extern_stage != nullptr) {
            check_extern_stage(*extern_stage, buffers_, funcs_, queries_, context_, tracker_.steps());
        }
        const bool is_bound = is_tracked && !let->value.type().is_handle();
        const Expr value =
            is_bound     ? tracker_.bind(let->name, let->value).value
            : is_tracked ? tracker_.track(let->value).value
                         : unmarked(let->value);
        const Steps steps = tracker_.take_steps();
        const size_t queries = queries_.size();
        if (is_a_bounds_query(let->name)) {
            queries_.push_back(let->name);
        }
        const Stmt body = mutate(let->body);
        queries_.resize(queries);
        if (is_bound) {
            tracker_.unbind(let->name);
        }
        return steps.then(ir::LetStmt::make(let->name, value, body));
    }

    // The Func that a condition is about, unless it only skips a stage whose values nothing would choose.
    std::optional<std::string> store_under(const ir::IfThenElse &test) const {
        const auto *flag = test.condition.as<ir::Variable>();
        const bool skips_a_stage = flag != nullptr && flag->name.ends_with(".used");
        return skips_a_stage || producers_.empty() ? std::nullopt : std::optional(producers_.back());
    }

    Stmt visit(const ir::IfThenElse *test) override {
        Tracked condition{unmarked(test->condition)};
        if (tracker_.is_concerned_with(test->condition)) {
            enter_stage();
            condition = tracker_.track(test->condition);
        }
        Expr control = control_;
        if (const std::optional<std::string> func = store_under(*test); func && condition.taint.defined()) {
            if (context_.may_compute_extra) {
                control = tracker_.steps().let(ir::unique_name('t'), either_taint(control, condition.taint));
            } else {
                tracker_.expect_sound(condition, {}, Sink::condition, {*func});
            }
        }
        const Steps steps = tracker_.take_steps();
        const ir::ScopedValue<Expr> inside(control_, control);
        const std::map<std::string, int> before = next_stage_;
        const Stmt if_true = mutate(test->then_case);
        if (test->else_case.defined()) {
            next_stage_ = before;
        }
        return steps.then(ir::IfThenElse::make(condition.value, if_true, mutate(test->else_case)));
    }

    Stmt visit(const ir::For *loop) override {
        const ir::ScopedValue<bool> in_a_kernel(
            context_.is_in_a_kernel, context_.is_in_a_kernel || is_on_a_device(*loop));
        const ir::ScopedValue<bool> fragile(
            has_fragile_storage_,
            has_fragile_storage_ || (context_.is_in_a_kernel && makes_storage_fragile(*loop)));
        context_.where.loops.push_back(loop->name);
        const Stmt watched = races_.watched_loop(*loop, [&] { return mutate(loop->body); });
        Stmt result = watched.defined() ? watched : IRMutator::visit(loop);
        context_.where.loops.pop_back();
        return result;
    }

    Stmt visit(const ir::Realize *realize) override {
        Storage storage = storage_of_allocation(*realize, funcs_.at(func_name(realize->name)));
        storage.has_shadow =
            context_.mode.follows_values() && !has_fragile_storage_ &&
            can_have_a_shadow(storage, context_.target, context_.is_in_a_kernel);
        Steps steps;
        const bool is_for_people = !context_.mode.every_access;
        for (const ir::Interval &range : (is_for_people ? computed_part(*realize, storage) : Box()).bounds) {
            storage.computed.push_back(
                {steps.let(ir::unique_name('t'), range.min), steps.let(ir::unique_name('t'), range.max)});
        }
        const ir::ScopedBinding<Storage> stored(buffers_, realize->name, storage);
        Stmt body = mutate(realize->body);
        if (storage.has_shadow) {
            // What a memoized Func finds in the cache was computed by an earlier run, but for what lies
            // beyond its region.
            const bool is_cached = storage.func.schedule().memoized();
            const Box cached = is_cached ? computed_part(*realize, storage) : Box();
            const bool is_known =
                !cached.empty() && cached.size() == storage.held.size() && !storage.is_folded;
            body = shadows_.around(
                storage, memory_for_a_shadow(realize->memory_type), places_to_clear(*realize, storage),
                is_cached && !is_known,
                is_known ? ir::Block::make(shadows_.as_computed(storage, cached), body) : body);
        }
        Halide::Region bounds;
        for (const Halide::Range &range : realize->bounds) {
            bounds.emplace_back(unmarked(range.min), unmarked(range.extent));
        }
        return steps.then(ir::Realize::make(
            realize->name, realize->types, realize->memory_type, bounds, unmarked(realize->condition), body));
    }

    Stmt visit(const ir::HoistedStorage *hoisted) override {
        Stmt body = mutate(hoisted->body);
        for (const std::string &twin : shadows_.twins_of(hoisted->name)) {
            if (has_statement<ir::Realize>(body, [&](const ir::Realize &one) { return one.name == twin; })) {
                body = ir::HoistedStorage::make(twin, body);
            }
        }
        return ir::HoistedStorage::make(hoisted->name, body);
    }

    // Garbage in such an output may yet be overwritten, so it is looked for at the end.
    bool needs_a_shadow(const ir::Function &output) const {
        return context_.mode.follows_values() && output.has_pure_definition() &&
               (has_a_predicated_tail(output) ||
                (output.has_update_definition() && context_.survey.has_allocations));
    }

    Stmt with_a_last_look(const Storage &output, const Stmt &body) {
        const Where where{{output.func.name(), static_cast<int>(output.func.updates().size())}, {}};
        const Stmt look = for_each_point(output.held, [&](const std::vector<Expr> &point) {
            const Site site = output.site_at(point);
            const Expr taint = shadows_.stored_taint(output, site);
            return context_.checks.make(
                taint != 0, uncomputed_value(output.access(site), Sink::output, taint), where);
        });
        return shadows_.around(output, Halide::MemoryType::Auto, output.held, true,
                               context_.mode.values ? ir::Block::make(body, look) : body);
    }

    Stmt visit(const ir::ProducerConsumer *stage) override {
        if (!stage->is_producer) {
            return IRMutator::visit(stage);
        }
        const ir::Function &func = funcs_.at(stage->name);
        const bool gets_a_shadow = outputs_.contains(func.name()) && needs_a_shadow(func);
        std::vector<Storage> own;
        for (int i = 0; i < func.outputs(); i++) {
            next_stage_[buffer_name(func, i)] =
                func.has_pure_definition() && ir::is_undef(func.values()[0]) ? 1 : 0;
            if (const Storage *known = buffers_.find(buffer_name(func, i))) {
                own.push_back(*known);
                own.back().has_shadow = known->has_shadow || gets_a_shadow;
                buffers_.push(known->name, own.back());
            }
        }
        producers_.push_back(stage->name);
        const auto inside = [&] { return mutate(stage->body); };
        Stmt body = context_.mode.races ? races_.around_producer(*stage, own, inside) : inside();
        producers_.pop_back();
        for (const Storage &storage : own) {
            buffers_.pop(storage.name);
            body = gets_a_shadow ? with_a_last_look(storage, body) : body;
        }
        return ir::ProducerConsumer::make_produce(stage->name, body);
    }

    Stmt visit(const ir::AssertStmt *assertion) override {
        const std::optional<std::string> buffer = region_checked_by(*assertion);
        if (!buffer || !context_.mode.arithmetic) {
            return IRMutator::visit(assertion);
        }
        enter_stage();
        const Form form = ReportRoutine::form_of(
            record_of(overflow_in_bounds(*buffer), context_.where, context_.checks.places));
        return ir::AssertStmt::make(unmarked(assertion->condition), context_.checks.routine.call(form));
    }

    const FuncsByName &funcs_;
    Shadows shadows_;
    RaceWatch races_;
    Context context_;
    Tracker tracker_{context_};
    std::set<std::string> outputs_;
    ir::Scope<Storage> buffers_;
    std::vector<std::string> producers_;
    std::vector<std::string> queries_;
    // By buffer.
    std::map<std::string, int> next_stage_;
    // The taint of the conditions around here that were not reported.
    Expr control_;
    bool has_fragile_storage_ = false;
};

} // namespace

Stmt instrumented(const Stmt &stmt, const std::vector<ir::Function> &outputs, const FuncsByName &funcs,
                  const Request &request, Checks &checks, Twins &twins) {
    const Survey survey = survey_of(stmt);
    return mutated(Instrumenter(survey, outputs, funcs, request, checks, twins),
                   request.mode.races ? with_racy_kernels_on_the_host(stmt, funcs) : stmt);
}

} // namespace boundsmith::sanitizer
