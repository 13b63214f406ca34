#include "verifier/statements/lowering.h"

#include "src/ir/halide_version.h"
#include "verifier/statements/marks.h"
#include "verifier/statements/region_lets.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;
using ir::Stmt;

// Leaves names only, so that no Func or buffer is saved along with a statement.
class Detacher : public ir::IRMutator {
    using IRMutator::visit;

    Expr visit(const ir::Variable *variable) override {
        return ir::Variable::make(variable->type, variable->name);
    }
    Expr visit(const ir::Load *load) override {
        return make_load(load->type, load->name, mutate(load->index), mutate(load->predicate));
    }
    Stmt visit(const ir::Store *store) override {
        return make_store(store->name, mutate(store->value), mutate(store->index), mutate(store->predicate));
    }
    Stmt visit(const ir::Prefetch *prefetch) override { return mutate(prefetch->body); }
    Expr visit(const ir::Call *call) override {
        const Halide::Parameter stand_in =
            call->call_type == ir::Call::Image
                ? Halide::Parameter(call->type, true, static_cast<int>(call->args.size()), call->name)
                : Halide::Parameter();
        return ir::Call::make(
            call->type, call->name, mutate(call->args), call->call_type, {}, call->value_index, {}, stand_in);
    }
};

} // namespace

std::set<std::string> Lowering::slid_funcs() const {
    struct Finder : ir::IRVisitor {
        std::set<std::string> found;

        using IRVisitor::visit;
        void visit(const ir::Call *call) override {
            if (call->is_intrinsic(ir::Call::sliding_window_marker)) {
                found.insert(call->args.at(0).as<ir::StringImm>()->value);
            }
        }
    } finder;
    slid.accept(&finder);
    return finder.found;
}

LoweringRecorder::LoweringRecorder(decltype(&boundsmith_watch) watch, PassWatcher *first)
    : watch_(watch), first_(first) {
    watch_(this);
}

LoweringRecorder::~LoweringRecorder() {
    watch_(first_);
}

void LoweringRecorder::saw(const PassRun &run) {
    if (first_ != nullptr) {
        first_->saw(run);
    }
    if (run.pass == WatchedPass::sliding_window) {
        seen_.inferred = marks::with_reduction_bounds(run.before, run.funcs);
        seen_.slid = run.after;
        seen_.places = Places::of(run.funcs);
        run.after = with_regions_in_use(run.after);
    } else if (run.pass == WatchedPass::add_image_checks) {
        // Only the engine keeps notes, under negative indices.
        const bool is_stock =
            std::ranges::none_of(*run.values, [](const auto &entry) { return entry.first.second < 0; });
        values_ = is_stock ? *run.values : ir::FuncValueBounds();
        run.after = with_regions_as_lets(run.after);
    } else {
        seen_.checked = run.before;
        const Stmt folded = values_.empty() ? run.after : marks::with_unsound_producers(run.after, run.funcs);
        seen_.folded =
            marks::with_value_bounds(marks::with_productions(folded, run.before, run.funcs), values_);
    }
}

Lowering LoweringRecorder::take(const std::string &name, const Halide::Module &module) {
    Lowering whole = std::move(seen_);
    whole.name = name;
    whole.target = module.target();
    whole.flat = module.get_conceptual_stmt();
    return whole;
}

// Halide saves statements only as the requirements of a pipeline, so they go with an empty one.
void save(const Lowering &lowering, const std::string &path) {
    ir::run_with_large_stack([&] {
        std::vector<Stmt> parts{
            ir::Evaluate::make(lowering.name), ir::Evaluate::make(lowering.target.to_string())};
        for (const Stmt &stmt :
             {lowering.inferred, lowering.slid, lowering.checked, lowering.folded, lowering.flat}) {
            parts.push_back(mutated(Detacher(), stmt));
        }
        ir::Function carrier("carrier");
        carrier.define({}, {0});
        Halide::serialize_pipeline(Halide::Pipeline({Halide::Func(carrier)}, parts), path);
    });
}

Lowering load_lowering(const std::string &path) {
    const std::vector<Stmt> parts = Halide::deserialize_pipeline(path, {}).requirements();
    const auto value = [&](size_t i) { return parts.at(i).as<ir::Evaluate>()->value; };
    return {
        value(0).as<ir::StringImm>()->value,
        Halide::Target(value(1).as<ir::StringImm>()->value),
        parts.at(2),
        parts.at(3),
        parts.at(4),
        parts.at(5),
        parts.at(6)};
}

} // namespace boundsmith
