#include "verifier/statements/lowering.h"

#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;
using ir::Stmt;

// Says, where each bound of a reduction's loop is defined, what its RDom has for that bound.
class ReductionMarker : public ir::IRMutator {
public:
    explicit ReductionMarker(const std::map<std::string, ir::Function> &funcs) {
        for (const auto &[name, func] : funcs) {
            for (size_t i = 0; i < func.updates().size(); i++) {
                // A specialization may have been given another domain by rfactor.
                const ir::Definition &update = func.updates()[i];
                if (!update.specializations().empty()) {
                    continue;
                }
                for (const ir::ReductionVariable &range : update.schedule().rvars()) {
                    const std::string loop = name + ".s" + std::to_string(i + 1) + "." + range.var;
                    bounds_[loop + loop_min_suffix] = {name, range.min};
                    bounds_[loop + loop_max_suffix] = {name, range.min + range.extent - 1};
                }
            }
        }
    }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *let) override {
        Stmt body = mutate(let->body);
        if (const auto bound = bounds_.find(let->name); bound != bounds_.end()) {
            const std::vector<Expr> arguments{
                bound->second.first, let->name, ir::Variable::make(Halide::Int(32), let->name),
                bound->second.second};
            body = ir::Block::make(
                ir::Evaluate::make(
                    ir::Call::make(Halide::Int(32), reduction_bound, arguments, ir::Call::Extern)),
                body);
        }
        return ir::LetStmt::make(let->name, let->value, body);
    }

    std::map<std::string, std::pair<std::string, Expr>> bounds_;
};

// The engine writes down a promise wherever it leaves a clamp out. Stock leaves one out in silence, and
// considers a clamp only for a Func that is bounded at both bounds.
class StockPromises : public ir::IRMutator {
public:
    explicit StockPromises(const ir::FuncValueBounds &values) : values_(values) {}

private:
    using IRMutator::visit;

    Expr visit(const ir::Call *call) override {
        Expr read = IRMutator::visit(call);
        const auto found = values_.find({call->name, call->value_index});
        if (call->call_type != ir::Call::Halide || found == values_.end() || !found->second.is_bounded()) {
            return read;
        }
        return ir::Call::make(read.type(), ir::Call::promise_clamped,
                              {read, found->second.min, found->second.max}, ir::Call::PureIntrinsic);
    }

    const ir::FuncValueBounds &values_;
};

// Leaves names only, so that no Func or buffer is saved along with a statement.
class Detacher : public ir::IRMutator {
    using IRMutator::visit;

    Expr visit(const ir::Variable *variable) override {
        return ir::Variable::make(variable->type, variable->name);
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

bool Lowering::slides() const {
    struct Finder : ir::IRVisitor {
        bool found = false;

        using IRVisitor::visit;
        void visit(const ir::Call *call) override {
            found |= call->is_intrinsic(ir::Call::sliding_window_marker);
        }
    } finder;
    slid.accept(&finder);
    return finder.found;
}

LoweringRecorder::LoweringRecorder(decltype(&boundsmith_watch) watch) : watch_(watch) {
    watch_(this);
}

LoweringRecorder::~LoweringRecorder() {
    watch_(nullptr);
}

void LoweringRecorder::saw(const PassRun &run) {
    if (run.pass == WatchedPass::sliding_window) {
        seen_.inferred = mutated(ReductionMarker(run.funcs), run.before);
        seen_.slid = run.after;
    } else if (run.pass == WatchedPass::add_image_checks) {
        // Only the engine keeps notes, under negative indices.
        const bool is_stock = std::none_of(run.values->begin(), run.values->end(), [](const auto &entry) {
            return entry.first.second < 0;
        });
        values_ = is_stock ? *run.values : ir::FuncValueBounds();
    } else {
        seen_.checked = mutated(StockPromises(values_), run.before);
        seen_.folded = mutated(StockPromises(values_), run.after);
    }
}

Lowering LoweringRecorder::take(const std::string &name, const Halide::Target &target) {
    Lowering whole = std::move(seen_);
    whole.name = name;
    whole.largest_buffer = target.maximum_buffer_size();
    return whole;
}

// Halide saves statements only as the requirements of a pipeline, so they go with an empty one.
void save(const Lowering &lowering, const std::string &path) {
    ir::run_with_large_stack([&] {
        std::vector<Stmt> parts{
            ir::Evaluate::make(lowering.name), ir::Evaluate::make(Expr(lowering.largest_buffer))};
        for (const Stmt &stmt : {lowering.inferred, lowering.slid, lowering.checked, lowering.folded}) {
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
    return {value(0).as<ir::StringImm>()->value,
            ir::as_const_int(value(1)).value_or(INT32_MAX),
            parts.at(2),
            parts.at(3),
            parts.at(4),
            parts.at(5)};
}

} // namespace boundsmith
