#include "src/clamp_unsafe_accesses/clamp_pass.h"

#include "src/bounds/lowering_notes.h"
#include "src/clamp_unsafe_accesses/bounded_read.h"
#include "src/clamp_unsafe_accesses/valid_reads.h"
#include "src/ir/halide_version.h"
#include "src/ir/schedule_forms.h"
#include "src/repairs/fragile_storage.h"
#include "src/repairs/loop_repairs.h"
#include "src/repairs/narrow_kernels.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

constexpr int deepest_nesting = 2;

// How the value of an expression is used.
struct Use {
    // In an index.
    bool steers = false;
    // In a condition, where the two sides of each comparison count as indices.
    bool decides = false;
    bool may_be_unused = false;
    // Looser bounds would ask more of the caller's buffers.
    bool reaches_a_buffer = false;

    void include(const Use &other) {
        steers |= other.steers;
        decides |= other.decides;
        may_be_unused |= other.may_be_unused;
        reaches_a_buffer |= other.reaches_a_buffer;
    }
};

bool has_long_period(const Expr &expr) {
    return has_node<ir::Mod>(expr, [](const ir::Mod &modulo) {
        return ir::as_const_int(modulo.b).value_or(0) >= shortest_period_followed;
    });
}

void note_storage(const ir::Function &func, FuncValueBounds &table) {
    const ir::FuncSchedule &schedule = func.schedule();
    const bool is_hoisted =
        !(schedule.hoist_storage_level() == schedule.store_level()) &&
        !schedule.hoist_storage_level().is_inlined();
    for (size_t i = 0; i < func.args().size(); i++) {
        const auto gives_the_extent = [&](const ir::Bound &bound) {
            return bound.var == func.args()[i] && bound.extent.defined();
        };
        if (is_staged(func, i)) {
            add_note(table, Note::staged, func.name(), i);
        }
        if (is_hoisted &&
            std::none_of(schedule.bounds().begin(), schedule.bounds().end(), gives_the_extent)) {
            add_note(table, Note::hoisted, func.name(), i);
        }
        if (is_hoisted || schedule.memoized()) {
            add_note(table, Note::kept, func.name(), i);
        }
    }
}

// An index with a valid read of a Func whose value is known exactly becomes a promise that it equals its
// *inlined* form. Later passes simplify and bound that form just as if the Func had been inlined, while
// the code that runs still loads it.
class ClampPass : public ir::IRMutator {
public:
    ClampPass(const FuncsByName &funcs, const FuncValueBounds &table)
        : funcs_(funcs), table_(table), reads_(funcs, table) {}

    using IRMutator::mutate;

    Stmt mutate(const Stmt &stmt) override {
        if (!stmt.defined()) {
            return stmt;
        }
        reads_.enter(stmt);
        Stmt result = IRMutator::mutate(stmt);
        reads_.leave(stmt);
        return result;
    }

private:
    struct LetUse {
        // Whether the value reads a Func that is known exactly, so that it has an inlined form.
        bool has_inlined_form = false;
        bool needs_inlined_form = false;
        int nesting = 0;
        Use use{};
    };

    using IRMutator::visit;

    static std::string inlined_name(const std::string &name) { return name + ".inlined"; }

    Expr used_as(const Expr &expr, Use use, bool inlining) {
        const ir::ScopedValue<Use> as(use_, use);
        const ir::ScopedValue<bool> form(inlining_, inlining);
        return mutate(expr);
    }

    // How many summaries that repeat an argument would lie one inside another.
    int nesting_of(const Expr &expr) const {
        if (const auto *variable = expr.as<ir::Variable>()) {
            const LetUse *let = lets_.find(variable->name);
            return let == nullptr ? 0 : let->nesting;
        }
        int inside = 0;
        for_each_child(expr, [&](const Expr &child) { inside = std::max(inside, nesting_of(child)); });
        const auto *call = expr.as<ir::Call>();
        return call == nullptr || !may_be_cut(*call) ? inside : inside < deepest_nesting ? inside + 1 : 0;
    }

    bool may_be_cut(const ir::Call &read) const {
        const HalideInterval *summary =
            read.call_type == ir::Call::Halide ? summary_of(table_, read) : nullptr;
        return summary != nullptr && global_bounds(table_, read).is_bounded() &&
               repeats_an_argument(*summary);
    }

    // The bounds that hold at any site.
    FuncValueBounds without_summary(const ir::Call &read) const {
        return {{{read.name, read.value_index}, global_bounds(table_, read)}};
    }

    // Past the budget, a read has only those.
    FuncValueBounds if_cut(const ir::Call &read) const {
        return may_be_cut(read) && nesting_of(&read) == 0 ? without_summary(read) : FuncValueBounds();
    }

    // A clamp works its bounds out at each read, and float arithmetic there costs more than a larger
    // allocation.
    bool is_costly_to_clamp(const ir::Call &read) const {
        const HalideInterval *summary = summary_of(table_, read);
        const auto has_floats = [](const Expr &bound) {
            return has_node<ir::Cast>(bound, [](const ir::Cast &cast) { return cast.type.is_float(); });
        };
        return !use_.reaches_a_buffer && summary != nullptr && !summary->is_single_point() &&
               global_bounds(table_, read).is_bounded() &&
               (has_floats(summary->min) || has_floats(summary->max));
    }

    bool has_inlined_form(const Expr &expr) const {
        if (const auto *variable = expr.as<ir::Variable>()) {
            const LetUse *let = lets_.find(variable->name);
            return let != nullptr && let->has_inlined_form;
        }
        const auto *call = expr.as<ir::Call>();
        if (call != nullptr && (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image)) {
            return call->call_type == ir::Call::Halide && is_exact(table_, *call) && if_cut(*call).empty();
        }
        bool found = false;
        for_each_child(expr, [&](const Expr &child) { found = found || has_inlined_form(child); });
        return found;
    }

    Expr index(const Expr &expr) {
        const Use use{
            .steers = true, .may_be_unused = use_.may_be_unused, .reaches_a_buffer = use_.reaches_a_buffer};
        Expr running = used_as(expr, use, inlining_);
        if (inlining_ || !expr.type().is_scalar() || !has_inlined_form(running)) {
            return running;
        }
        const Expr inlined = ir::common_subexpression_elimination(used_as(expr, use, true));
        return ir::equal(inlined, running) ? running : promised(running, inlined, inlined);
    }

    std::vector<Expr> indices(const std::vector<Expr> &exprs, bool may_be_a_buffers) {
        const ir::ScopedValue<bool> reaching(
            use_.reaches_a_buffer, use_.reaches_a_buffer || may_be_a_buffers);
        std::vector<Expr> results;
        results.reserve(exprs.size());
        for (const Expr &expr : exprs) {
            results.push_back(index(expr));
        }
        return results;
    }

    Expr condition(const Expr &expr) {
        return used_as(expr, {use_.steers, true, use_.may_be_unused, true}, inlining_);
    }

    Expr arm(const Expr &expr) {
        return used_as(expr, {use_.steers, use_.decides, true, use_.reaches_a_buffer}, inlining_);
    }

    Expr visit(const ir::Variable *variable) override {
        LetUse *let = lets_.shallow_find(variable->name);
        if (let == nullptr) {
            return variable;
        }
        let->use.include(use_);
        const bool is_inlined = inlining_ && let->has_inlined_form;
        let->needs_inlined_form |= is_inlined;
        return is_inlined ? ir::Variable::make(variable->type, inlined_name(variable->name)) : Expr(variable);
    }

    static HalideInterval computed_region(const ir::Function &func, size_t dimension) {
        const std::string region =
            func.name() + ".s" + std::to_string(func.updates().size()) + "." + func.args()[dimension];
        return {ir::Variable::make(Halide::Int(32), region + ".min"),
                ir::Variable::make(Halide::Int(32), region + ".max")};
    }

    // An allocation covers both what is written and what is read. The two follow a modulo in the same way
    // but are spelled apart, so without this their hull would have no constant size.
    void tie_to_staged_region(const ir::Function &func, std::vector<Expr> &site) const {
        for (size_t i = 0; i < site.size(); i++) {
            if (find_note(table_, Note::staged, func.name(), i) != nullptr && has_long_period(site[i])) {
                const HalideInterval region = computed_region(func, i);
                site[i] = promised(site[i], region.min, region.max);
            }
        }
    }

    // An extern stage fills all of its allocation, but its inputs are computed only for the region that is
    // needed. So no read may make the allocation larger than that, though its value goes unused.
    static void
    confine_to_computed_region(const ir::Function &func, std::vector<Expr> &site, bool is_inside) {
        // A window that slides keeps values from outside its region.
        const bool is_confined = is_inside || !slides(func);
        for (size_t i = 0; is_confined && i < site.size(); i++) {
            const HalideInterval region = computed_region(func, i);
            // A clamp alone would make room for one point of a region that is empty.
            site[i] = promised(is_inside ? site[i] : clamped(site[i], region), region.min, region.max);
        }
    }

    Expr read(const ir::Call *call) {
        std::vector<Expr> site = indices(call->args, call->call_type == ir::Call::Image);
        const bool is_judged = call->call_type == ir::Call::Halide && !reads_.is_producing(call->name);
        const ValidReads::Verdict verdict =
            is_judged ? reads_.judge(*call, use_.may_be_unused) : ValidReads::Verdict{};
        const bool steers = is_judged && use_.steers;
        const FuncValueBounds cut =
            !steers ? FuncValueBounds()
            : !verdict.is_valid && is_costly_to_clamp(*call)
                ? without_summary(*call)
                : if_cut(*call);
        const FuncValueBounds &table = cut.empty() ? table_ : cut;
        const bool loads_exact_value =
            steers && verdict.is_valid && !inlining_ && is_exact(table, *call) &&
            !is_cheaper_than_loading(table, *call);
        const bool is_bounded = steers && !loads_exact_value;
        // A summary's arguments must stay as plain as they would be if it were inlined.
        if (verdict.is_computed && !is_bounded) {
            tie_to_staged_region(funcs_.at(call->name), site);
        }
        if (is_judged && funcs_.at(call->name).has_extern_definition()) {
            confine_to_computed_region(funcs_.at(call->name), site, verdict.is_computed);
        }
        const Expr value = with_arguments(call, site);
        return is_bounded ? bounded_read(*value.as<ir::Call>(), table, verdict.is_valid) : value;
    }

    Expr visit(const ir::Call *call) override {
        if (call->call_type == ir::Call::Halide && use_.decides && call->type.is_bool()) {
            return index(call);
        }
        if (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image) {
            return read(call);
        }
        if (call->is_intrinsic(ir::Call::undef)) {
            reads_.note_undef();
        }
        if (inlining_ && call->is_intrinsic(ir::Call::return_second)) {
            return mutate(call->args[1]);
        }
        const bool branches = call->is_intrinsic(ir::Call::if_then_else);
        if (!branches && !call->is_intrinsic(ir::Call::mux)) {
            return IRMutator::visit(call);
        }
        std::vector<Expr> arguments{branches ? condition(call->args[0]) : mutate(call->args[0])};
        for (const Expr &choice : std::span(call->args).subspan(1)) {
            arguments.push_back(arm(choice));
        }
        return with_children(call, arguments, call->type.lanes());
    }

    Expr visit(const ir::Select *select) override {
        const Expr test = mutate(select->condition);
        const Expr if_true = arm(select->true_value);
        return ir::Select::make(test, if_true, arm(select->false_value));
    }

    template <class Node>
    Expr compare(const Node *node) {
        if (!use_.decides) {
            return IRMutator::visit(node);
        }
        const Expr a = index(node->a);
        return Node::make(a, index(node->b));
    }
    Expr visit(const ir::LT *node) override { return compare(node); }
    Expr visit(const ir::LE *node) override { return compare(node); }
    Expr visit(const ir::GT *node) override { return compare(node); }
    Expr visit(const ir::GE *node) override { return compare(node); }
    Expr visit(const ir::EQ *node) override {
        const Expr order = as_test_for_a_shift(*node);
        return order.defined() ? mutate(order) : compare(node);
    }
    Expr visit(const ir::NE *node) override { return compare(node); }

    // A value is rewritten after its uses, which say what it needs.
    template <class Let>
    auto visit_lets(const Let *outermost) {
        std::vector<const Let *> chain;
        for (const Let *let = outermost; let != nullptr; let = let->body.template as<Let>()) {
            chain.push_back(let);
            lets_.push(let->name,
                       {.has_inlined_form = has_inlined_form(let->value), .nesting = nesting_of(let->value)});
        }
        auto body = mutate(chain.back()->body);
        for (auto let = chain.rbegin(); let != chain.rend(); ++let) {
            const std::string &name = (*let)->name;
            const LetUse uses = lets_.get(name);
            lets_.pop(name);
            body = Let::make(name, used_as((*let)->value, uses.use, false), body);
            if (uses.needs_inlined_form) {
                body = Let::make(inlined_name(name), used_as((*let)->value, uses.use, true), body);
            }
        }
        return body;
    }
    Expr visit(const ir::Let *let) override { return visit_lets(let); }
    Stmt visit(const ir::LetStmt *let) override { return visit_lets(let); }

    Stmt visit(const ir::Provide *write) override {
        const std::vector<Expr> site = indices(write->args, true);
        const std::vector<Expr> values = mutate(write->values);
        return ir::Provide::make(write->name, values, site, condition(write->predicate));
    }

    Stmt visit(const ir::IfThenElse *test) override {
        const Expr decided = condition(test->condition);
        const Stmt if_true = mutate(test->then_case);
        return ir::IfThenElse::make(decided, if_true, mutate(test->else_case));
    }

    const FuncsByName &funcs_;
    const FuncValueBounds &table_;
    ValidReads reads_;
    ir::Scope<LetUse> lets_;
    Use use_;
    // Whether the inlined form is being made, and not the one that runs.
    bool inlining_ = false;
};

} // namespace

Stmt clamp_unsafe_accesses(const Stmt &stmt, const FuncsByName &funcs, FuncValueBounds &table) {
    add_note(table, Note::clamped);
    LoweringNotes::of_this_thread() = {only_doubts(table)};
    note_own_integers(stmt);
    const Stmt relaxed = relax_fragile_storage(stmt, funcs);
    for (const auto &[name, func] : funcs) {
        note_storage(func, table);
    }
    return mutated(ClampPass(funcs, table), relaxed);
}

} // namespace boundsmith
