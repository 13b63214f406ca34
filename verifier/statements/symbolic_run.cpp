#include "verifier/statements/symbolic_run.h"

#include "verifier/statements/marks.h"
#include "verifier/statements/term_run.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;
using Kind = Unknown::Kind;

class SymbolicRun final : public TermRun {
public:
    SymbolicRun(Unknowns &unknowns, const RunOptions &options) : TermRun(unknowns, options) {}

    Trace trace_of(const Stmt &stmt) && {
        run(stmt);
        trace_.loops = loops();
        trace_.wrapped_terms = arithmetic().wrapped_terms();
        trace_.assumed_divisors = arithmetic().assumed_divisors();
        trace_.has_extern_stage = has_extern_stage();
        return std::move(trace_);
    }

    Value value_of(const Expr &expr) override {
        const auto *call = expr.as<ir::Call>();
        if (call == nullptr) {
            return TermRun::value_of(expr);
        }
        if (call->name == marks::unfolded) {
            return evaluate(call->args[0]);
        }
        if (call->name == marks::value_bounds) {
            Value value = evaluate(call->args[0]);
            if (!is_imagined_) {
                trace_.accesses.back().believed = {imagined(call->args[1]), imagined(call->args[2])};
                trace_.accesses.back().has_beliefs = trace_.accesses.back().is_clamped = true;
            }
            return value;
        }
        const bool is_read = call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image;
        const ir::ScopedValue<const std::string *> inside(subject_, is_read ? &call->name : subject_);
        return TermRun::value_of(expr);
    }

private:
    struct Held {
        size_t storage;
        // Empty for an output.
        std::optional<Area> region;
    };

    // For what is never computed when the pipeline runs, so that its reads are no accesses.
    Num imagined(const Expr &expr) {
        const ir::ScopedValue<bool> meanwhile(is_imagined_, true);
        return scalar(evaluate(expr));
    }

    std::vector<Num> point_of(const std::vector<Expr> &indices, std::span<const Value> site) {
        std::vector<Num> point = scalars(site);
        for (size_t i = 0; i < indices.size(); i++) {
            if (const auto *fold = indices[i].as<ir::Call>();
                fold != nullptr && fold->name == marks::unfolded) {
                point[i] = imagined(fold->args[1]);
            }
        }
        return point;
    }

    Culprit maker_of(const std::string &accessed) const {
        return production_ == Access::none
                   ? Culprit{.accessed = accessed}
                   : Culprit{
                         storing_ != nullptr ? *storing_
                                             : trace_.storages[trace_.productions[production_].storage].func,
                         storing_ != nullptr ? stage_ : 0,
                         {},
                         accessed};
    }

    // A load that takes part answers for its own site.
    Cond promises_behind(const Num &index) {
        Cond all = true;
        std::vector<TermId> roots{index.term()};
        std::set<TermId> seen;
        while (!roots.empty()) {
            const std::vector<TermId> parts = unknowns().graph.reachable(roots.back());
            roots.pop_back();
            for (const TermId id : parts) {
                if (!seen.insert(id).second) {
                    continue;
                }
                all = all && (promises_.contains(id) ? promises_.at(id) : true);
                if (unknowns().graph[id].op == Op::variable && unknowns()[id].kind != Kind::load &&
                    unknowns()[id].kind != Kind::input) {
                    std::ranges::transform(unknowns()[id].site, std::back_inserter(roots), &Num::term);
                }
            }
        }
        return all;
    }

    void add(Access made) {
        if (is_imagined_) {
            return;
        }
        made.at = here();
        made.maker = maker_of(made.func);
        for (const Value &index : promises_.empty() ? std::vector<Value>() : made.site) {
            made.own_promises = made.own_promises && promises_behind(scalar(index));
        }
        for (const auto &[term, holds] : promises_) {
            made.promises = made.promises && holds;
        }
        made.is_atomic = is_atomic_;
        const Held *held = held_.find(made.func);
        if (held != nullptr && held->region) {
            made.region = *held->region;
        } else {
            made.buffer =
                tuples_.contains(made.func) ? made.func + "." + std::to_string(made.element) : made.func;
            for (size_t i = 0; i < made.site.size(); i++) {
                const Num min = named(field_name(made.buffer, "min", i));
                made.region.push_back({min, min + named(field_name(made.buffer, "extent", i)) - 1});
            }
        }
        if (held != nullptr && made.point.size() == made.site.size()) {
            file_under(held->storage, made);
        }
        trace_.accesses.push_back(std::move(made));
    }

    void file_under(size_t index, Access &made) {
        Storage &storage = trace_.storages[index];
        made.storage = index;
        storage.accesses.push_back(trace_.accesses.size());
        storage.is_folded =
            storage.is_folded ||
            !std::ranges::equal(made.point, scalars(made.site), {}, &Num::term, &Num::term);
        if (!storage.productions.empty()) {
            made.production = storage.productions.back();
            made.is_in_its_production = producing_.contains(made.func);
            made.stage = stage_;
        }
        if (made.is_store && made.is_in_its_production) {
            trace_.productions[storage.productions.back()].stores.push_back(trace_.accesses.size());
        }
    }

    Value read(const ir::Call &call, const std::vector<Value> &site) override {
        const auto given = options().contents.find(call.name);
        const Num value =
            given != options().contents.end()
                ? given->second
                : loaded(call.name, call.value_index, call.type, scalars(site),
                         call.call_type == ir::Call::Image);
        add({.func = call.name,
             .site = site,
             .value = value,
             .element = call.value_index,
             .point = point_of(call.args, site)});
        return {{value}};
    }

    // A lane that a predicate turns off gets zero, which is not the value that the algorithm defines.
    Value gap(Halide::Type type) override {
        const Num zero = scalar(TermRun::gap(type));
        return {{unknowns().fresh({Kind::load, "", from_halide(type), {}, Range{zero, zero}})}};
    }

    Value branch(const ir::Call &call) override {
        const ir::ScopedValue afterwards(promises_);
        return TermRun::branch(call);
    }

    std::set<std::string> inputs_behind(const Num &value) {
        std::set<std::string> inputs;
        for (const TermId id :
             unknowns().has_data(value.term()) ? unknowns().behind(value.term()) : std::vector<TermId>()) {
            const Unknown &about = unknowns()[id];
            if (about.kind == Kind::input) {
                inputs.insert(about.name);
            } else if (about.kind == Kind::load) {
                inputs.insert(inputs_of_[about.name].begin(), inputs_of_[about.name].end());
            }
        }
        return inputs;
    }

    bool comes_of_floats(const Num &value) {
        return value.is_real() || std::ranges::any_of(unknowns().behind(value.term()), [&](TermId id) {
                   const Unknown &about = unknowns()[id];
                   return about.type.is_float() || std::ranges::any_of(about.site, &Num::is_real) ||
                          (about.kind == Kind::load && made_of_floats_.contains(about.name));
               });
    }

    Value promise(const ir::Call &call) override {
        Value value = evaluate(call.args[0]);
        const Limits promised{imagined(call.args[1]), imagined(call.args[2])};
        const Cond holds = promised.contains(scalar(value));
        if (call.is_intrinsic(ir::Call::unsafe_promise_clamped)) {
            const std::set<std::string> inputs = inputs_behind(as_number(holds));
            if (!is_imagined_) {
                trace_.user_promises.push_back(
                    {subject_ != nullptr ? *subject_ : "", value, promised, path(), inputs,
                     maker_of(subject_ != nullptr ? *subject_ : "")});
            }
            // As a premise, a false one would prove everything.
            value.lanes = {inputs.empty() ? scalar(value) : clamp(scalar(value), promised.lo, promised.hi)};
        } else if (is_imagined_) {
            return value;
        } else if (!unknowns().has(scalar(value).term(), Kind::load)) {
            trace_.promises.push_back({"", "", holds, path()});
            // A term of its own tells the uses that have the promise from those that do not.
            value.lanes = {Num::from_term(scalar(value).term(), scalar(value).is_real()) - 0};
            Cond &all = promises_.try_emplace(scalar(value).term(), true).first->second;
            all = all && holds;
        } else {
            trace_.believes_floats = trace_.believes_floats || comes_of_floats(scalar(value));
            if (!trace_.accesses.empty() && trace_.accesses.back().value.term() == scalar(value).term()) {
                trace_.accesses.back().believed = promised;
                trace_.accesses.back().has_beliefs = true;
            }
        }
        return value;
    }

    void note_answer(const ir::Call &initialization) {
        const std::string buffer = buffer_named_by(initialization.args.at(0));
        if (buffer.empty() || scope().contains(buffer + ".buffer")) {
            return;
        }
        constexpr std::array fields{"min", "extent", "stride"};
        for (const Expr &argument : initialization.args) {
            const ir::Call *shape = ir::Call::as_intrinsic(argument, {ir::Call::make_struct});
            for (size_t i = 0; shape != nullptr && i < shape->args.size(); i++) {
                // The fourth number of each dimension is its flags.
                if (i % 4 < fields.size()) {
                    trace_.answers[field_name(buffer, fields.at(i % 4), i / 4)] = imagined(shape->args[i]);
                }
            }
        }
    }

    // An extern stage is handed a crop, whose two corners must lie in what it is cut from.
    void note_crop(const ir::Call &crop) {
        const std::string func = buffer_named_by(crop.args.at(2));
        const std::vector<Value> first = values_of(children_of(crop.args.at(3)));
        std::vector<Value> last = values_of(children_of(crop.args.at(4)));
        const Held *held = held_.find(func);
        if (held == nullptr || !held->region || held->region->size() != first.size()) {
            return;
        }
        if (const size_t *own = producing_.find(func)) {
            trace_.productions[*own].reads_for_its_allocation = false;
        }
        Cond is_filled = true;
        for (size_t i = 0; i < first.size(); i++) {
            is_filled = is_filled && scalar(last.at(i)) > 0;
            last[i].lanes = {scalar(first[i]) + scalar(last[i]) - 1};
        }
        under({is_filled}, [&] {
            add({.func = func, .site = first});
            add({.func = func, .site = last});
        });
    }

    // A stage leaves right only what the last did, and of that only its own range of each pure variable.
    void note_meant_region(const std::string &func, std::span<const Value> ends) {
        std::vector<Area> &meant = trace_.productions[producing_.get(func)].meant;
        Area area = meant.empty() ? Area(ends.size() / 3) : meant.back();
        for (size_t i = 0; i < area.size(); i++) {
            const Limits own{scalar(ends[3 * i + 1]), scalar(ends[3 * i + 2])};
            const auto same_or = [](const Num &a, const Num &b, const Num &otherwise) {
                return a.term() == b.term() ? a : otherwise;
            };
            if (meant.empty()) {
                area[i] = own;
            } else if (is_set(ends[3 * i]).is_true()) {
                area[i] = {same_or(own.lo, area[i].lo, max(own.lo, area[i].lo)),
                           same_or(own.hi, area[i].hi, min(own.hi, area[i].hi))};
            }
        }
        meant.push_back(area);
    }

    Value opaque(const Expr &expr, const std::vector<Value> &operands) override {
        const auto *call = expr.as<ir::Call>();
        const std::string name = call != nullptr ? call->name : "";
        if (name == marks::reduction_bound) {
            trace_.reduction_bounds.push_back(
                {string_in(call->args[1]), string_in(call->args[0]),
                 scalar(operands[2]) == scalar(operands[3]), path()});
        } else if (name == marks::meant_region) {
            note_meant_region(string_in(call->args[0]), std::span(operands).subspan(1));
        } else if (name == marks::production) {
            const std::string func = string_in(call->args[0]);
            Production &production = trace_.productions[producing_.get(func)];
            production.is_given = is_set(operands[1]).is_true();
            production.is_handed_on = is_set(operands[2]).is_true();
            production.reads_for_its_allocation = is_set(operands[3]).is_true();
            if (production.is_given) {
                inputs_of_[func].insert(func);
            }
        } else if (name == marks::unsound_producer) {
            trace_.productions[producing_.get(string_in(call->args[0]))].hazard = string_in(call->args[1]);
        } else if (name == marks::storage_order) {
            for (const Value &dimension : operands) {
                trace_.storages.back().order.push_back(static_cast<size_t>(scalar(dimension).real()));
            }
        } else if (name == marks::stage) {
            stage_ = static_cast<size_t>(scalar(operands[0]).real());
        } else if (name == ir::Call::buffer_init) {
            note_answer(*call);
        } else if (name == ir::Call::buffer_crop) {
            note_crop(*call);
        } else if (name == "halide_memoization_cache_lookup") {
            // What a hit gives was computed by a miss.
            trace_.has_a_cache = true;
            return {{1}};
        }
        return TermRun::opaque(expr, operands);
    }

    void run_store(const ir::Provide &store) override {
        if (store.values.size() > 1) {
            tuples_.insert(store.name);
        }
        const ir::ScopedValue afterwards(promises_);
        const ir::ScopedValue<const std::string *> inside(subject_, &store.name);
        const ir::ScopedValue<const std::string *> storing(storing_, &store.name);
        const std::vector<Value> values = values_of(store.values);
        const Value predicate = evaluate(store.predicate);
        const auto write = [&] {
            const std::vector<Value> site = values_of(store.args);
            const std::vector<Num> point = point_of(store.args, site);
            for (size_t i = 0; i < values.size(); i++) {
                if (ir::Call::as_intrinsic(store.values[i], {ir::Call::undef}) == nullptr) {
                    add({.func = store.name,
                         .is_store = true,
                         .site = site,
                         .value = scalar(values[i]),
                         .element = static_cast<int>(i),
                         .point = point});
                    inputs_of_[store.name].merge(inputs_behind(scalar(values[i])));
                    if (comes_of_floats(scalar(values[i]))) {
                        made_of_floats_.insert(store.name);
                    }
                }
            }
            for (const Num &index : point) {
                inputs_of_[store.name].merge(inputs_behind(index));
            }
        };
        const Cond is_written = arithmetic().truth(predicate);
        is_written.is_true() ? write() : under({is_written, predicate.defined}, write);
        note_a_store();
    }

    void run_allocation(const ir::Realize &storage) override {
        Area region;
        Cond defined = true;
        for (const Halide::Range &dimension : storage.bounds) {
            const Value min = evaluate(dimension.min);
            const Value extent = evaluate(dimension.extent);
            region.push_back({scalar(min), scalar(min) + scalar(extent) - 1, min.defined && extent.defined});
            defined = defined && region.back().defined;
        }
        const ir::ScopedBinding<Held> bound(held_, storage.name, {trace_.storages.size(), region});
        trace_.storages.push_back({storage.name, here(), unknowns().next_term(), defined, region});
        note_a_store();
        run(storage.body);
    }

    void run_production(const ir::ProducerConsumer &stage) {
        if (!held_.contains(stage.name)) {
            held_.push(stage.name, {trace_.storages.size(), std::nullopt});
            trace_.storages.push_back({stage.name, here(), unknowns().next_term()});
        }
        const size_t storage = held_.get(stage.name).storage;
        trace_.storages[storage].productions.push_back(trace_.productions.size());
        const ir::ScopedBinding<size_t> bound(producing_, stage.name, trace_.productions.size());
        const ir::ScopedValue<size_t> inside(production_, trace_.productions.size());
        trace_.productions.push_back({storage, here(), unknowns().next_term()});
        run(stage.body);
        note_a_store();
    }

    void run_other(const Stmt &stmt) override {
        const ir::ScopedValue<bool> atomic(is_atomic_, is_atomic_ || stmt.as<ir::Atomic>() != nullptr);
        const auto *stage = stmt.as<ir::ProducerConsumer>();
        stage != nullptr && stage->is_producer ? run_production(*stage) : run_parts(stmt);
    }

    void run_check(const ir::AssertStmt &assertion) override {
        const Value passes = evaluate(assertion.condition);
        const auto *error = assertion.message.as<ir::Call>();
        Check check{error != nullptr ? error->name : "", {}, arithmetic().truth(passes), path(), 0};
        for (const Expr &argument : error != nullptr ? error->args : std::vector<Expr>()) {
            if (!string_in(argument).empty()) {
                check.words.push_back(string_in(argument));
            }
        }
        const TermId term = check.holds.term();
        if (options().checks_run ||
            (!unknowns().has(term, Kind::loop) && !unknowns().has(term, Kind::load))) {
            pass(assertion, passes);
            check.passed = path();
        }
        if (options().checks_run && check.holds.is_false() && production_ != Access::none) {
            Production &production = trace_.productions[production_];
            const bool is_in_a_loop = here().loops != production.start.loops;
            production.can_end =
                production.can_end &&
                (is_in_a_loop || !unknowns().leads(production.start.path, check.path, false));
        }
        trace_.checks.push_back(std::move(check));
    }

    void run_loop(const ir::For &loop) override {
        const ir::ScopedValue afterwards(promises_);
        TermRun::run_loop(loop);
    }

    void run_branches(const ir::IfThenElse &test) override {
        const ir::ScopedValue afterwards(promises_);
        const size_t answers = trace_.answers.size();
        TermRun::run_branches(test);
        if (trace_.answers.size() > answers && test.then_case.as<ir::Evaluate>() != nullptr) {
            trace_.answered_at = path();
        }
    }

    bool enters(const Stmt &stmt) override {
        return !options().only_checks ||
               (stmt.as<ir::Realize>() == nullptr && stmt.as<ir::ProducerConsumer>() == nullptr);
    }

    Trace trace_;
    // What the compiler has promised of each term, on the way here.
    std::map<TermId, Cond> promises_;
    ir::Scope<Held> held_;
    ir::Scope<size_t> producing_;
    std::set<std::string> tuples_;
    // For each Func, the inputs whose contents its values rest on.
    std::map<std::string, std::set<std::string>> inputs_of_;
    std::set<std::string> made_of_floats_;
    const std::string *subject_ = nullptr;
    const std::string *storing_ = nullptr;
    size_t production_ = Access::none;
    size_t stage_ = 0;
    bool is_atomic_ = false;
    bool is_imagined_ = false;
};

} // namespace

Trace run_on_terms(const Stmt &stmt, Unknowns &unknowns, const RunOptions &options) {
    return SymbolicRun(unknowns, options).trace_of(stmt);
}

} // namespace boundsmith
