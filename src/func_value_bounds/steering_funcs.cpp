#include "src/func_value_bounds/steering_funcs.h"

#include "src/bounds/func_definition.h"
#include "src/boxes/box_walker.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class IndexReads : public ir::IRVisitor {
public:
    std::set<std::string> funcs;

    void search(const Expr &expr, bool is_index) {
        const ir::ScopedValue<bool> inside(is_index_, is_index);
        expr.accept(this);
    }

private:
    using IRVisitor::visit;

    void visit(const ir::Variable *variable) override {
        if (is_index_) {
            names_.insert(variable->name);
        }
    }

    void visit(const ir::Let *let) override {
        let->body.accept(this);
        search(let->value, names_.contains(let->name));
    }

    void visit(const ir::Call *call) override {
        const bool is_func = call->call_type == ir::Call::Halide;
        if (is_func && is_index_) {
            funcs.insert(call->name);
        }
        for (const Expr &argument : call->args) {
            const bool is_condition =
                call->is_intrinsic(ir::Call::if_then_else) && &argument == call->args.data();
            search(argument, is_index_ || is_condition || is_func || call->call_type == ir::Call::Image);
        }
    }

    std::set<std::string_view> names_;
    bool is_index_ = false;
};

bool has_unbounded_access(const ir::Function &func, const ir::Definition &definition,
                          const FuncValueBounds &table) {
    std::vector<std::string> loops = func.args();
    for (const ir::ReductionVariable &rvar : definition.schedule().rvars()) {
        loops.push_back(rvar.var);
    }
    const IntervalScope region = any_region_of(loops);
    const Expr predicate = definition.predicate().defined() ? definition.predicate() : ir::const_true();
    const ir::Stmt stage = ir::IfThenElse::make(
        predicate, ir::Provide::make(func.name(), definition.values(), definition.args(), ir::const_true()));
    for (const auto &[name, box] : find_boxes(stage, {true, true, "", region, table})) {
        if (!std::all_of(box.bounds.begin(), box.bounds.end(), std::mem_fn(&HalideInterval::is_bounded))) {
            return true;
        }
    }
    return false;
}

std::set<std::string> funcs_steering(const ir::Definition &definition) {
    IndexReads reads;
    for (const Expr &value : definition.values()) {
        reads.search(value, false);
    }
    for (const Expr &index : definition.args()) {
        reads.search(index, true);
    }
    if (definition.predicate().defined()) {
        reads.search(definition.predicate(), true);
    }
    return std::move(reads.funcs);
}

void add_with_callees(const std::set<std::string> &names, const FuncsByName &funcs,
                      std::set<std::string> &all) {
    for (const std::string &name : names) {
        if (const auto found = funcs.find(name); found != funcs.end() && all.insert(name).second) {
            for (const auto &[callee, unused] : ir::find_transitive_calls(found->second)) {
                all.insert(callee);
            }
        }
    }
}

} // namespace

std::set<std::string> funcs_behind_accesses(const FuncsByName &funcs) {
    std::set<std::string> all;
    for (const auto &entry : funcs) {
        for_each_stage(entry.second, [&](const ir::Definition &definition) {
            add_with_callees(funcs_steering(definition), funcs, all);
        });
    }
    return all;
}

std::set<std::string>
funcs_behind_unbounded_accesses(const FuncsByName &funcs, const FuncValueBounds &table) {
    std::set<std::string> needed;
    for (const auto &entry : funcs) {
        const ir::Function &func = entry.second;
        for_each_stage(func, [&](const ir::Definition &definition) {
            const std::set<std::string> steering = funcs_steering(definition);
            if (!steering.empty() && has_unbounded_access(func, definition, table)) {
                add_with_callees(steering, funcs, needed);
            }
        });
    }
    return needed;
}

} // namespace boundsmith
