#include "fuzz/generate/schedule.h"

#include "fuzz/cases/directives.h"
#include "fuzz/generate/loops.h"
#include "fuzz/generate/memoizing.h"
#include "fuzz/generate/shared_memory.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;
using Kind = Loop::Kind;

bool has(const Nest &nest, Kind kind) {
    return std::any_of(nest.begin(), nest.end(), [&](const Loop &loop) { return loop.kind == kind; });
}

Nest first_loops(const Nest &nest, size_t count) {
    return {nest.begin(), nest.begin() + static_cast<ptrdiff_t>(count)};
}

// Consumers are scheduled first, since their loops say where a producer may go.
class Scheduler {
public:
    Scheduler(PipelineCase &pipeline, Draw &draw, bool for_gpu)
        : case_(pipeline), draw_(draw), for_gpu_(for_gpu) {}

    void schedule() {
        if (case_.funcs.back().updates.empty() && draw_.percent(10, "bound")) {
            bound_output();
        }
        schedule_stages(case_.funcs.back(), {});
        for (auto func = case_.funcs.rbegin() + 1; func != case_.funcs.rend(); ++func) {
            if (func->values.size() == 1 && draw_.percent(10, "in")) {
                wrap(*func);
            }
            place(*func);
        }
    }

private:
    struct Use {
        std::string consumer;
        // The loops around it.
        Nest nest;
    };

    void add(const std::string &stage, const std::string &name, const std::vector<std::string> &words = {}) {
        case_.schedule.push_back({stage, name, words});
    }
    std::string fresh(const char *letter) const { return letter + std::to_string(case_.schedule.size()); }
    std::string number(int least, int most) { return std::to_string(draw_.between(least, most)); }
    std::string any_dimension(const FuncSpec &func) { return pure_names.at(draw_.below(func.dimensions)); }

    void bound_output() {
        // A tail that shifts inwards needs room.
        const Span span{case_.runs.front().region[0].min, draw_.among({8, 8, 12, 13})};
        add(case_.funcs.back().name, "bound", {"x", std::to_string(span.min), std::to_string(span.extent)});
        for (Run &run : case_.runs) {
            run.region[0] = span;
        }
    }

    void note_uses(const FuncSpec &consumer, const std::set<std::string> &names, const Nest &nest) {
        for (const std::string &name : names) {
            if (name != consumer.name) {
                uses_[name].push_back({consumer.name, nest});
            }
        }
    }

    void wrap(const FuncSpec &func) {
        std::vector<Use> &uses = uses_[func.name];
        const std::string consumer = draw_.pick(uses).consumer;
        const FuncSpec *spec = case_.func(consumer);
        if (spec == nullptr || spec->external || factored_.contains(consumer)) {
            return;
        }
        const bool clones = func.updates.empty() && !func.external && draw_.percent(20, "clone_in");
        const Expr read = read_of(func.name, types::int32, pure_site(func.dimensions));
        const FuncSpec wrapper{fresh("w"), func.dimensions, clones ? func.values : std::vector{read}, {}, {}};
        const auto moved = std::stable_partition(uses.begin(), uses.end(), [&](const Use &use) {
            return use.consumer != consumer;
        });
        uses_[wrapper.name].assign(moved, uses.end());
        uses.erase(moved, uses.end());
        add(func.name, clones ? "clone_in" : "in", {consumer, wrapper.name});
        place(wrapper);
    }

    std::string wrapped_by(const FuncSpec &func) const {
        const auto makes_it = [&](const Directive &directive) { return made_by(directive) == func.name; };
        const auto wrapping = std::ranges::find_if(case_.schedule, makes_it);
        return wrapping == case_.schedule.end() ? func.name : wrapping->stage;
    }

    // The loops around every use, down to the first that nothing can be computed in.
    Nest shared_loops(const FuncSpec &func) {
        const std::vector<Use> &uses = uses_[func.name];
        Nest shared = uses.front().nest;
        for (const Use &use : uses) {
            shared.erase(std::mismatch(shared.begin(), shared.end(), use.nest.begin(), use.nest.end()).first,
                         shared.end());
        }
        const auto is_closed = [&](const Loop &loop) {
            return loop.kind == Kind::vectorized || loop.kind == Kind::gpu_thread ||
                   (loop.kind == Kind::gpu_block &&
                    (func.external || !fits_shared_memory(case_, wrapped_by(func))));
        };
        shared.erase(std::find_if(shared.begin(), shared.end(), is_closed), shared.end());
        return shared;
    }

    bool may_be_inlined(const FuncSpec &func) {
        const std::vector<Use> &uses = uses_[func.name];
        return !func.external && std::none_of(uses.begin(), uses.end(), [&](const Use &use) {
            const FuncSpec *consumer = case_.func(use.consumer);
            return (consumer != nullptr && consumer->external) ||
                   (!func.updates.empty() &&
                    (has(use.nest, Kind::vectorized) || has(use.nest, Kind::gpu_block)));
        });
    }

    void place(const FuncSpec &func) {
        if (uses_[func.name].empty()) {
            return;
        }
        const bool is_tagged = has_intrinsic(func, ir::Call::memoize_expr);
        if (!for_gpu_ && draw_.percent(is_tagged ? 85 : 4, "memoize") &&
            prepare_to_memoize(case_, func.name, draw_)) {
            memoize(func);
            return;
        }
        if (may_be_inlined(func) && draw_.percent(func.updates.empty() ? 22 : 10)) {
            for (const Use &use : std::vector(uses_[func.name])) {
                note_uses(func, names_in(func), use.nest);
            }
            return;
        }
        const Nest shared = shared_loops(func);
        Nest nest = first_loops(
            shared,
            draw_.percent(indices_.contains(func.name) ? 50 : 35) ? 0 : draw_.below(shared.size() + 1));
        if (has(nest, Kind::gpu_block) || (has(shared, Kind::gpu_block) && draw_.one_in(2))) {
            const auto last_block = std::find_if(shared.rbegin(), shared.rend(), [](const Loop &loop) {
                return loop.kind == Kind::gpu_block;
            });
            nest.assign(shared.begin(), last_block.base());
        }
        add_level(func, nest, "compute_at", "compute_root");
        if (has(nest, Kind::gpu_block)) {
            add(func.name, "store_in", {"GPUShared"});
        } else {
            choose_storage(func, nest);
        }
        if (func.external) {
            note_uses(func, names_in(func), nest);
        } else if (!nest.empty() || !fuse_with_another(func)) {
            schedule_stages(func, nest);
        }
    }

    // At the root or in an outermost loop, so that the cache stays small.
    void memoize(const FuncSpec &func) {
        const Nest shared = shared_loops(func);
        const Nest nest = first_loops(shared, !shared.empty() && draw_.one_in(4) ? 1 : 0);
        add_level(func, nest, "compute_at", "compute_root");
        add(func.name, "memoize");
        add_earlier_calls(case_, draw_);
        schedule_stages(func, nest);
        if (plain_root_ == func.name) {
            plain_root_.clear();
        }
    }

    void add_level(const FuncSpec &func, const Nest &nest, const char *inner, const char *root) {
        nest.empty() ? add(func.name, root) : add(func.name, inner, {nest.back().func, nest.back().name});
    }

    // A level outside `nest`, with no parallel loop in between.
    Nest outside(Nest nest) {
        while (!nest.empty() && nest.back().kind != Kind::parallel) {
            nest.pop_back();
            if (draw_.one_in(2)) {
                break;
            }
        }
        return nest;
    }

    void choose_storage(const FuncSpec &func, const Nest &computed) {
        const Nest stored = draw_.percent(30, "store_at") ? outside(computed) : computed;
        if (stored != computed) {
            add_level(func, stored, "store_at", "store_root");
            if (draw_.percent(15, "fold_storage")) {
                add(func.name, "fold_storage",
                    {any_dimension(func), draw_.among<const char *>({"8", "16", "32"})});
            }
        }
        const bool is_async = !for_gpu_ && draw_.percent(computed.empty() ? 3 : 12, "async");
        if (is_async) {
            add(func.name, "async");
        }
        if (const Nest hoisted =
                draw_.percent(is_async ? 50 : 15, "hoist_storage") ? outside(stored) : stored;
            hoisted != stored) {
            add_level(func, hoisted, "hoist_storage", "hoist_storage_root");
            if (!for_gpu_ && draw_.percent(is_async ? 80 : 15, "ring_buffer")) {
                add(func.name, "ring_buffer", {number(2, 3)});
            }
        }
        choose_layout(func);
    }

    void choose_layout(const FuncSpec &func) {
        if (draw_.percent(8, "store_in")) {
            add(func.name, "store_in", {func.dimensions > 1 || draw_.one_in(2) ? "Auto" : "Stack"});
        }
        if (draw_.percent(8, "align_bounds")) {
            add(func.name, "align_bounds", {any_dimension(func), number(2, 4), number(0, 1)});
        } else if (func.dimensions == 1 && func.updates.empty() && draw_.percent(2, "bound")) {
            add(func.name, "bound", {"x", "-300", "640"});
        }
        if (draw_.percent(4, "align_storage")) {
            add(func.name, "align_storage", {any_dimension(func), number(2, 8)});
        }
        if (func.dimensions > 1 && !func.external && draw_.percent(8, "reorder_storage")) {
            add(func.name, "reorder_storage", {"y", "x"});
        }
    }

    bool feeds(const std::string &func, const std::string &other) {
        const std::vector<Use> &uses = uses_[func];
        return std::any_of(uses.begin(), uses.end(), [&](const Use &use) {
            return use.consumer == other || feeds(use.consumer, other);
        });
    }

    bool fuse_with_another(const FuncSpec &func) {
        const FuncSpec *other = case_.func(plain_root_);
        if (other == nullptr || !func.updates.empty() || other->dimensions != func.dimensions ||
            feeds(func.name, other->name) || !draw_.percent(70)) {
            return false;
        }
        add(func.name, "compute_with", {std::exchange(plain_root_, ""), any_dimension(func)});
        note_uses(func, names_in(func), {});
        return true;
    }

    static Nest loops_of(const FuncSpec &func, int update) {
        Nest loops;
        for (size_t i = func.dimensions; i-- > 0;) {
            const Expr pure = index_variable(pure_names.at(i));
            if (update < 0 || ir::equal(func.updates[static_cast<size_t>(update)].site[i], pure)) {
                loops.push_back({func.name, pure_names.at(i)});
            }
        }
        for (size_t i = update < 0 ? 0 : func.updates[static_cast<size_t>(update)].domain.size(); i-- > 0;) {
            loops.push_back({func.name, domain_names.at(i)});
        }
        return loops;
    }

    bool factor(const FuncSpec &func, const Update &update, const std::string &stage) {
        if (!update.accumulates(func.name) || update.values[0].as<ir::Add>() == nullptr ||
            !draw_.percent(25, "rfactor")) {
            return false;
        }
        std::string kept = domain_names.at(draw_.below(update.domain.size()));
        if (draw_.one_in(2)) {
            const std::array<std::string, 2> parts{fresh("ro"), fresh("ri")};
            add(stage, "split", {kept, parts[0], parts[1], number(2, 3), "GuardWithIf"});
            kept = draw_.pick(parts);
        }
        const std::string partial = fresh("t");
        add(stage, "rfactor", {kept, fresh("u"), partial});
        if (draw_.percent(70)) {
            add(partial, "compute_root");
        }
        factored_.insert(func.name);
        return true;
    }

    bool reads_an_index(const std::string &name) const {
        const FuncSpec *func = case_.func(name);
        const std::set<std::string> read =
            func == nullptr || func == &case_.funcs.back() ? std::set<std::string>() : names_in(*func);
        return std::any_of(read.begin(), read.end(), [&](const std::string &other) {
            return other != name && indices_.contains(other);
        });
    }

    Nest transformed(const std::string &stage, const Nest &loops, const Nest &around, bool may_be_atomic) {
        LoopWriter writer(
            draw_, case_.schedule, stage, loops, StageName::of(stage).handle == case_.funcs.back().name);
        if (has(around, Kind::gpu_block)) {
            writer.use_gpu_threads();
        } else if (for_gpu_ && around.empty() && draw_.percent(80)) {
            writer.use_gpu_blocks();
        } else if (may_be_atomic && draw_.percent(20, "atomic")) {
            writer.reduce_atomically();
        } else {
            // Garbage as an index is what the clamp pass is for.
            if (reads_an_index(StageName::of(stage).handle) && draw_.percent(40)) {
                writer.compute_extra();
            }
            for (int count = draw_.among({0, 0, 1, 1, 2, 3}); count > 0; count--) {
                writer.transform();
            }
            if (draw_.percent(25, "vectorize")) {
                writer.vectorize();
            }
        }
        if (!case_.params.empty() && !has(around, Kind::gpu_block) && draw_.percent(10, "specialize")) {
            const std::string special = fresh("s");
            const ParamSpec &param = case_.params.front();
            const int limit = draw_.between(-2, 5);
            add(stage, "specialize",
                {param.name, std::to_string(param.type.is_unsigned() ? std::abs(limit) : limit), special});
            const Loop &last = writer.loops().empty() ? Loop{.kind = Kind::unrolled} : writer.loops().back();
            if (last.kind == Kind::serial && !is_reduction(last.name) && draw_.one_in(2)) {
                add(special, "split", {last.name, last.name, fresh("u"), "4", "Auto"});
            }
        }
        return writer.loops();
    }

    void schedule_stages(const FuncSpec &func, const Nest &around) {
        const size_t before = case_.schedule.size();
        const bool waits_for_partner =
            around.empty() && func.updates.empty() && &func != &case_.funcs.back() &&
            draw_.percent(20, "compute_with");
        for (int update = -1; update < std::ssize(func.updates); update++) {
            const std::string stage = StageName{func.name, update}.word();
            std::set<std::string> names;
            const auto note = [&](const Expr &expr) { add_names(expr, names); };
            if (update < 0) {
                std::for_each(func.values.begin(), func.values.end(), note);
            } else {
                for_each_expr_of(func.updates[static_cast<size_t>(update)], note);
            }
            if (update >= 0 && around.empty() &&
                factor(func, func.updates[static_cast<size_t>(update)], stage)) {
                note_uses(func, names, {});
                continue;
            }
            Nest nest = around;
            const Nest loops = loops_of(func, update);
            const bool may_be_atomic =
                update >= 0 && func.updates[static_cast<size_t>(update)].accumulates(func.name);
            const Nest own = waits_for_partner ? loops : transformed(stage, loops, around, may_be_atomic);
            nest.insert(nest.end(), own.begin(), own.end());
            note_uses(func, names, nest);
        }
        if (around.empty() && func.updates.empty() && case_.schedule.size() == before &&
            &func != &case_.funcs.back()) {
            plain_root_ = func.name;
        }
    }

    PipelineCase &case_;
    Draw &draw_;
    bool for_gpu_;
    std::map<std::string, std::vector<Use>> uses_;
    std::set<std::string> indices_ = index_funcs(case_);
    std::set<std::string> factored_;
    // A Func at root whose loops are untouched, so that another can be computed with it.
    std::string plain_root_;
};

} // namespace

void add_random_schedule(PipelineCase &pipeline, Draw &draw, bool for_gpu) {
    Scheduler(pipeline, draw, for_gpu).schedule();
}

} // namespace boundsmith::fuzz
