#include "verifier/statements/symbolic_run.h"

#include "src/ir/halide_version.h"
#include "src/ir/operation.h"
#include "verifier/statements/lowering.h"
#include "verifier/statements/statement_evaluator.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;
using Kind = Unknown::Kind;

// "in", for the variable "in.buffer". Empty for anything else.
std::string buffer_named_by(const Expr &handle) {
    constexpr std::string_view suffix = ".buffer";
    const auto *variable = handle.as<ir::Variable>();
    return variable != nullptr && variable->name.ends_with(suffix)
               ? variable->name.substr(0, variable->name.size() - suffix.size())
               : "";
}

class SymbolicRun final : public StatementEvaluator {
public:
    SymbolicRun(Unknowns &unknowns, const RunOptions &options)
        : StatementEvaluator(Latitude::any, &unknowns.graph), unknowns_(unknowns), options_(options) {}

    Trace trace_of(const Stmt &stmt) && {
        run(stmt);
        return std::move(trace_);
    }

    Value value_of(const Expr &expr) override {
        if (const ir::Call *shift =
                ir::Call::as_intrinsic(expr, {ir::Call::shift_left, ir::Call::shift_right});
            shift != nullptr && expr.type().is_scalar() && !ir::is_const(shift->args[1])) {
            return shifted(*shift);
        }
        Value value = StatementEvaluator::value_of(expr);
        const auto *product = options_.wraps_products ? expr.as<ir::Mul>() : nullptr;
        if (product != nullptr && expr.type() == Halide::Int(32) && !ir::is_const(product->a) &&
            !ir::is_const(product->b) && !scalar(value).is_known()) {
            value.lanes = {wrapped(types::int32, scalar(value))};
            trace_.wrapped_products.insert(scalar(value).term());
        }
        return value;
    }

private:
    // One case for each amount, since each of those is linear.
    Value shifted(const ir::Call &shift) {
        const ir::ScopedBinding<Value> operand(scope(), "#shifted", evaluate(shift.args[0]));
        const Value amount = evaluate(shift.args[1]);
        const int bits = shift.type.bits();
        Value result{{0}, false};
        for (int by = shift.args[1].type().is_int() ? 1 - bits : 0; by < bits; by++) {
            const Value one = compute(with_children(
                &shift,
                {ir::Variable::make(shift.type, "#shifted"), ir::make_const(shift.args[1].type(), by)}, 1));
            const Cond is_this = scalar(amount) == by;
            result = {
                {choose(is_this, scalar(one), scalar(result))}, (is_this && one.defined) || result.defined};
        }
        return {result.lanes, result.defined && amount.defined};
    }

    Num named(const std::string &name, Type type = types::int32) {
        const auto pinned = options_.pinned.find(name);
        return pinned != options_.pinned.end()
                   ? pinned->second
                   : unknowns_.named(name, {Kind::symbol, name, type});
    }

    Value symbol(const ir::Variable &variable) override {
        return {{named(variable.name, from_halide(variable.type))}};
    }

    static std::string key_of(std::string name, const std::vector<Value> &operands) {
        for (const Value &operand : operands) {
            name += " " + std::to_string(scalar(operand).term());
        }
        return name;
    }

    void access(const std::string &func, int element, bool is_store, const std::vector<Value> &site) {
        Access made{func, "", is_store, site, {}, path_, promises_};
        if (const std::vector<Limits> *region = allocated_.find(func)) {
            made.region = *region;
        } else {
            made.buffer = tuples_.contains(func) ? func + "." + std::to_string(element) : func;
            for (size_t i = 0; i < site.size(); i++) {
                const Num min = named(field_name(made.buffer, "min", i));
                made.region.push_back({min, min + named(field_name(made.buffer, "extent", i)) - 1});
            }
        }
        trace_.accesses.push_back(std::move(made));
    }

    Value read(const ir::Call &call, const std::vector<Value> &site) override {
        access(call.name, call.value_index, false, site);
        if (const auto given = options_.contents.find(call.name); given != options_.contents.end()) {
            return {{given->second}};
        }
        const bool is_input = call.call_type == ir::Call::Image;
        Unknown about{is_input ? Kind::input : Kind::load, call.name, from_halide(call.type)};
        std::ranges::transform(site, std::back_inserter(about.site), scalar);
        // Two loads of one site agree until something may have been stored.
        const std::string version =
            is_input ? "" : " " + std::to_string(call.value_index) + " " + std::to_string(stores_);
        return {{unknowns_.named(key_of(" " + call.name + version, site), about)}};
    }

    template <class Work>
    void under(const PathFact &premise, Work work) {
        const PathId outside = std::exchange(path_, unknowns_.extended(path_, premise));
        const Cond promised = promises_;
        work();
        path_ = outside;
        promises_ = promised;
    }

    Value branch(const ir::Call &call) override {
        const Value test = evaluate(call.args[0]);
        const Cond taken = is_set(test);
        Value if_true;
        Value if_false;
        under({taken, test.defined}, [&] { if_true = evaluate(call.args[1]); });
        under({!taken, test.defined}, [&] {
            if_false = evaluate(call.args.size() > 2 ? call.args[2] : ir::make_zero(call.type));
        });
        return {{choose(taken, scalar(if_true), scalar(if_false))},
                test.defined && implies(taken, if_true.defined) && implies(!taken, if_false.defined)};
    }

    // One that is believed acts as a clamp. As a premise, a false one would prove everything.
    Value promise(const ir::Call &call) override {
        Value value = evaluate(call.args[0]);
        // The limits are never computed when the pipeline runs, so their reads are no accesses.
        const size_t accesses = trace_.accesses.size();
        const Limits promised{scalar(evaluate(call.args[1])), scalar(evaluate(call.args[2]))};
        trace_.accesses.resize(accesses);
        const bool is_users = call.is_intrinsic(ir::Call::unsafe_promise_clamped);
        if (!is_users && !unknowns_.has(scalar(value).term(), Kind::load)) {
            const Cond holds = promised.contains(scalar(value));
            trace_.promises.push_back({"", "", holds, path_});
            promises_ = promises_ && holds;
            return value;
        }
        // Adding zero makes a term of its own, by which the assumption is traced.
        const Num held =
            promised.lo.term() == promised.hi.term()
                ? promised.lo
                : clamp(scalar(value), promised.lo, promised.hi);
        value.lanes = {Num::from_term(held.term(), held.is_real()) + 0};
        (is_users ? trace_.user_promises : trace_.summaries).insert(scalar(value).term());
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
                    trace_.answers[field_name(buffer, fields.at(i % 4), i / 4)] =
                        scalar(evaluate(shape->args[i]));
                }
            }
        }
    }

    // An extern stage is handed a crop, whose two corners must lie in what it is cut from.
    void note_crop(const ir::Call &crop) {
        const std::string func = buffer_named_by(crop.args.at(2));
        const std::vector<Value> first = values_of(children_of(crop.args.at(3)));
        std::vector<Value> last = values_of(children_of(crop.args.at(4)));
        if (!allocated_.contains(func) || allocated_.get(func).size() != first.size()) {
            return;
        }
        Cond is_filled = true;
        for (size_t i = 0; i < first.size(); i++) {
            is_filled = is_filled && scalar(last.at(i)) > 0;
            last[i].lanes = {scalar(first[i]) + scalar(last[i]) - 1};
        }
        under({is_filled}, [&] {
            access(func, 0, false, first);
            access(func, 0, false, last);
        });
    }

    // What an extern stage's bounds query leaves in one dimension of a buffer. It may enlarge its output, and
    // never shrinks it. An input starts with no extent, and may get any region.
    Limits answered_dimension(const std::vector<Value> &buffer_and_dimension) {
        trace_.has_extern_stage = true;
        const auto bound = [&](const char *name) {
            return unknowns_.named(key_of(name, buffer_and_dimension), {Kind::opaque, "", types::int32});
        };
        const Limits any{bound(" min"), bound(" max")};
        const std::vector<Value> &shape = shapes_[scalar(buffer_and_dimension.at(0)).term()];
        for (size_t i = 0; i + 1 < shape.size(); i += 4) {
            const Num &first = scalar(shape[i]);
            const Num &extent = scalar(shape[i + 1]);
            if ((scalar(buffer_and_dimension.at(1)) == Num(i / 4)).is_true() && !(extent == 0).is_true()) {
                return {min(any.lo, first), max(any.hi, first + extent - 1)};
            }
        }
        return any;
    }

    Value opaque(const Expr &expr, const std::vector<Value> &operands) override {
        const Unknown about{Kind::opaque, "", from_halide(expr.type())};
        const auto *call = expr.as<ir::Call>();
        if (call == nullptr) {
            return {{expr.type().is_handle() ? Num(0) : unknowns_.fresh(about)}};
        }
        if (call->name == reduction_bound) {
            trace_.reduction_bounds.push_back(
                {string_in(call->args[1]), string_in(call->args[0]),
                 scalar(operands[2]) == scalar(operands[3]), path_});
        } else if (call->name == ir::Call::buffer_is_bounds_query) {
            return {{named(buffer_named_by(call->args[0]) + ".is_queried", types::boolean)}};
        } else if (call->name == ir::Call::buffer_get_min) {
            return {{answered_dimension(operands).lo}};
        } else if (call->name == ir::Call::buffer_get_max) {
            return {{answered_dimension(operands).hi}};
        } else if (call->name == ir::Call::buffer_get_extent) {
            const Limits dimension = answered_dimension(operands);
            return {{dimension.hi - dimension.lo + 1}};
        } else if (call->name == ir::Call::buffer_init) {
            note_answer(*call);
        } else if (call->name == ir::Call::buffer_crop) {
            note_crop(*call);
        }
        if (call->is_pure() && !expr.type().is_handle()) {
            return {{unknowns_.named(key_of(" " + call->name + " " + about.type.name(), operands), about)}};
        }
        const Num result = unknowns_.fresh(about);
        if (call->is_intrinsic(ir::Call::make_struct)) {
            shapes_[result.term()] = operands;
        } else if (call->name == ir::Call::buffer_init) {
            constexpr size_t shape = 8;
            shapes_[result.term()] = shapes_[scalar(operands.at(shape)).term()];
        }
        return {{result}};
    }

    void run_loop(const ir::For &loop) override {
        const Value min = evaluate(loop.min);
        const Value extent = evaluate(extent_of(loop));
        const auto pinned = options_.pinned.find(loop.name);
        const Num at =
            pinned != options_.pinned.end()
                ? pinned->second
                : unknowns_.fresh({Kind::loop, loop.name, types::int32});
        trace_.loops.push_back(at);
        const ir::ScopedBinding<Value> bound(scope(), loop.name, {{at}});
        stores_++;
        under({scalar(min) <= at && at < scalar(min) + scalar(extent), min.defined && extent.defined}, [&] {
            run(loop.body);
        });
    }

    void run_store(const ir::Provide &store) override {
        if (store.values.size() > 1) {
            tuples_.insert(store.name);
        }
        const Cond promised = promises_;
        const std::vector<Value> values = values_of(store.values);
        const Value predicate = evaluate(store.predicate);
        const auto write = [&] {
            const std::vector<Value> site = values_of(store.args);
            for (size_t i = 0; i < (allocated_.contains(store.name) ? 1 : values.size()); i++) {
                access(store.name, static_cast<int>(i), true, site);
                trace_.accesses.back().stored = scalar(values[i]);
            }
        };
        is_set(predicate).is_true() ? write() : under({is_set(predicate), predicate.defined}, write);
        promises_ = promised;
        stores_++;
    }

    void run_allocation(const ir::Realize &storage) override {
        std::vector<Limits> region;
        Cond defined = true;
        for (const Halide::Range &dimension : storage.bounds) {
            const Value min = evaluate(dimension.min);
            const Value extent = evaluate(dimension.extent);
            region.push_back({scalar(min), scalar(min) + scalar(extent) - 1, min.defined && extent.defined});
            defined = defined && region.back().defined;
        }
        trace_.allocations.push_back({storage.name, defined, path_});
        const ir::ScopedBinding<std::vector<Limits>> bound(allocated_, storage.name, region);
        run(storage.body);
    }

    void run_check(const ir::AssertStmt &check) override {
        const Value passes = evaluate(check.condition);
        const auto *error = check.message.as<ir::Call>();
        if (error != nullptr) {
            trace_.checks.push_back(
                {error->name, error->args.empty() ? "" : string_in(error->args[0]), is_set(passes), path_});
        }
        path_ = unknowns_.extended(path_, {is_set(passes), passes.defined, true});
    }

    void run_branches(const ir::IfThenElse &test) override {
        const Value condition = evaluate(test.condition);
        const size_t answers = trace_.answers.size();
        under({is_set(condition), condition.defined}, [&] { run(test.then_case); });
        under({!is_set(condition), condition.defined}, [&] { run(test.else_case); });
        trace_.answered_at =
            trace_.answers.size() > answers && test.then_case.as<ir::Evaluate>() != nullptr
                ? path_
                : trace_.answered_at;
    }

    bool enters(const Stmt &stmt) override {
        return !options_.only_checks ||
               (stmt.as<ir::Realize>() == nullptr && stmt.as<ir::ProducerConsumer>() == nullptr);
    }

    Unknowns &unknowns_;
    const RunOptions &options_;
    Trace trace_;
    PathId path_ = 0;
    Cond promises_ = true;
    ir::Scope<std::vector<Limits>> allocated_;
    std::set<std::string> tuples_;
    // The numbers that each struct was made of, and the shape that each buffer was given.
    std::map<TermId, std::vector<Value>> shapes_;
    size_t stores_ = 0;
};

} // namespace

Trace run_on_terms(const Stmt &stmt, Unknowns &unknowns, const RunOptions &options) {
    return SymbolicRun(unknowns, options).trace_of(stmt);
}

} // namespace boundsmith
