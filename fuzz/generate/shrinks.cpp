#include "fuzz/generate/shrinks.h"

#include "fuzz/cases/directives.h"
#include "fuzz/cases/well_formed.h"
#include "src/ir/children.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

// Goes through a schedule in order, and keeps the directives whose Funcs and loops exist.
class Survivors {
public:
    explicit Survivors(const PipelineCase &pipeline) : output_(pipeline.funcs.back().name) {
        for (const FuncSpec &func : pipeline.funcs) {
            for (int update = -1; update < std::ssize(func.updates); update++) {
                const std::string stage = StageName{func.name, update}.word();
                add_stage(stage);
                if (update >= 0 && !func.updates[static_cast<size_t>(update)].accumulates(func.name)) {
                    ordered_.insert(stage);
                }
            }
        }
        for (const ParamSpec &param : pipeline.params) {
            add_stage(param.name);
        }
    }

    std::optional<Directive> kept(const Directive &directive) {
        const std::string kinds = word_kinds(directive);
        const bool places =
            directive.name.starts_with("compute_") || directive.name.starts_with("store_") ||
            directive.name.starts_with("hoist_") || directive.name == "fold_storage" ||
            directive.name == "memoize" || directive.name == "async" || directive.name == "ring_buffer";
        if (!loops_.contains(directive.stage) || (places && directive.stage == output_) ||
            (directive.name == "atomic" && ordered_.contains(directive.stage))) {
            return std::nullopt;
        }
        if (kinds == "sv" || kinds == "fv") {
            if (std::any_of(loops_.begin(), loops_.end(), [&](const auto &stage) {
                    return StageName::of(stage.first).handle == StageName::of(directive.words[0]).handle &&
                           stage.second.contains(directive.words[1]);
                })) {
                return directive;
            }
            return directive.name == "compute_at"
                       ? std::optional(Directive{directive.stage, "compute_root", {}})
                       : std::nullopt;
        }
        if ((kinds.starts_with('f') || kinds.starts_with('p')) && !loops_.contains(directive.words[0])) {
            return std::nullopt;
        }
        return follow(directive, kinds) ? std::optional(directive) : std::nullopt;
    }

private:
    void add_stage(const std::string &stage) { loops_[stage] = {"x", "y", "z", "rx", "ry", "outermost"}; }

    bool follow(const Directive &directive, const std::string &kinds) {
        std::set<std::string> &loops = loops_[directive.stage];
        const size_t made =
            directive.name == "split" ? 2
            : directive.name == "fuse" || directive.name == "rename" || kinds == "vvn"
                ? 1
                : 0;
        const auto count = static_cast<size_t>(std::count(kinds.begin(), kinds.end(), 'v'));
        for (size_t i = 0; i + made < count; i++) {
            if (!loops.contains(directive.words[i])) {
                return false;
            }
        }
        for (size_t i = count - made; i < count; i++) {
            loops.insert(directive.words[i]);
        }
        if (const std::string name = made_by(directive); !name.empty()) {
            loops_[name] = loops;
        }
        return true;
    }

    std::string output_;
    // Updates that would race if they were atomic and parallel, though Halide allows some.
    std::set<std::string> ordered_;
    std::map<std::string, std::set<std::string>> loops_;
};

class Shrinker {
public:
    explicit Shrinker(const PipelineCase &pipeline) : whole_(pipeline) {}

    std::vector<PipelineCase> all() && {
        shrink_funcs();
        shrink_schedule();
        for (size_t i = whole_.funcs.size(); i-- > 0;) {
            if (!whole_.funcs[i].external) {
                shrink_exprs(i);
            }
        }
        shrink_data();
        return std::move(found_);
    }

private:
    void offer(const std::function<void(PipelineCase &)> &change) {
        PipelineCase changed = whole_;
        change(changed);
        // Inlining can multiply a case's size.
        constexpr size_t largest = 1500;
        bool is_small = true;
        for (const FuncSpec &func : changed.funcs) {
            for_each_expr(func, [&](const Expr &expr) {
                is_small = is_small && is_no_larger_than(expr, largest);
            });
        }
        if (!is_small) {
            return;
        }
        try {
            changed = pruned(std::move(changed));
            check_well_formed(changed);
            found_.push_back(std::move(changed));
        } catch (const std::invalid_argument &) {
            return;
        }
    }

    static void drop_update(PipelineCase &pipeline, size_t func, int update) {
        const std::string &name = pipeline.funcs[func].name;
        pipeline.funcs[func].updates.erase(pipeline.funcs[func].updates.begin() + update);
        const auto renumber = [&](std::string &word) {
            if (word.starts_with(name + ":") && StageName::of(word).update >= update) {
                const int old = StageName::of(word).update;
                word = old == update ? "gone0" : StageName{name, old - 1}.word();
            }
        };
        for (Directive &directive : pipeline.schedule) {
            renumber(directive.stage);
            std::for_each(directive.words.begin(), directive.words.end(), renumber);
        }
    }

    void shrink_updates(size_t i) {
        const FuncSpec &func = whole_.funcs[i];
        for (int update = 0; update < std::ssize(func.updates); update++) {
            offer([&](PipelineCase &changed) { drop_update(changed, i, update); });
            if (const Update &whole = func.updates[static_cast<size_t>(update)]; whole.domain.size() > 1) {
                offer([&](PipelineCase &changed) {
                    Update &shorter = changed.funcs[i].updates[static_cast<size_t>(update)];
                    shorter.domain.pop_back();
                    for_each_expr_of(shorter, [&](Expr &expr) {
                        expr = ir::substitute("ry", index_variable("rx"), expr);
                    });
                });
            }
            if (func.updates[static_cast<size_t>(update)].where.defined()) {
                offer([&](PipelineCase &changed) {
                    changed.funcs[i].updates[static_cast<size_t>(update)].where = {};
                });
            }
        }
    }

    void shrink_funcs() {
        for (size_t i = 0; i + 1 < whole_.funcs.size(); i++) {
            offer([&](PipelineCase &changed) {
                changed.funcs.resize(i + 1);
                for (Run &run : changed.runs) {
                    run.region.resize(changed.funcs.back().dimensions, {0, 3});
                }
            });
        }
        for (size_t i = 0; i < whole_.funcs.size(); i++) {
            const FuncSpec &func = whole_.funcs[i];
            shrink_updates(i);
            if (func.external) {
                offer([&](PipelineCase &changed) { changed.funcs[i].external.reset(); });
            } else if (func.updates.empty() && i + 1 < whole_.funcs.size()) {
                offer([&](PipelineCase &changed) {
                    for (FuncSpec &consumer : changed.funcs) {
                        consumer.external =
                            consumer.external && consumer.external->source == func.name
                                ? std::nullopt
                                : consumer.external;
                        for_each_expr(consumer, [&](Expr &expr) { expr = with_inlined(expr, func); });
                    }
                });
            }
        }
        if (const FuncSpec &output = whole_.funcs.back();
            output.updates.empty() && output.values.size() > 1) {
            for (const Expr &value : output.values) {
                offer([&](PipelineCase &changed) { changed.funcs.back().values = {value}; });
            }
        }
    }

    void shrink_schedule() {
        std::set<std::string> stages;
        for (const Directive &directive : whole_.schedule) {
            if (stages.insert(directive.stage).second) {
                found_.push_back(
                    without(whole_, [&](const Directive &one) { return one.stage == directive.stage; }));
            }
        }
        for (size_t i = whole_.schedule.size(); i-- > 0;) {
            offer([&](PipelineCase &changed) {
                changed.schedule.erase(changed.schedule.begin() + static_cast<ptrdiff_t>(i));
            });
            if (whole_.schedule[i].name == "compute_at") {
                offer([&](PipelineCase &changed) {
                    changed.schedule[i] = {changed.schedule[i].stage, "compute_root", {}};
                });
            }
        }
    }

    static std::vector<Expr> stand_ins(const Expr &node) {
        std::vector<Expr> simpler;
        if (node.as<ir::Variable>() != nullptr || ir::is_const_zero(node) || ir::is_const_one(node)) {
            return simpler;
        }
        for (const Expr &child : children_of(node)) {
            if (child.type() == node.type() && !ir::is_const(child)) {
                simpler.push_back(child);
            } else if (node.as<ir::Cast>() == nullptr && !ir::is_const(child) && !child.type().is_bool() &&
                       !node.type().is_bool()) {
                simpler.push_back(ir::Cast::make(node.type(), child));
            }
        }
        simpler.push_back(ir::make_one(node.type()));
        return simpler;
    }

    // Larger parts first.
    void shrink_exprs(size_t func) {
        std::vector<Expr> nodes;
        for_each_expr(whole_.funcs[func], [&](const Expr &expr) { nodes.push_back(expr); });
        for (size_t i = 0; i < nodes.size(); i++) {
            const Expr node = nodes[i];
            // The positions of a mux are too many to try one by one.
            const bool is_mux = ir::Call::as_intrinsic(node, {ir::Call::mux}) != nullptr;
            for_each_child(node, [&](const Expr &child) {
                if (!is_mux || !ir::is_const(child)) {
                    nodes.push_back(child);
                }
            });
            for (const Expr &simpler : stand_ins(node)) {
                offer([&](PipelineCase &changed) {
                    for_each_expr(changed.funcs[func], [&](Expr &expr) {
                        expr = ir::substitute(node, simpler, expr);
                    });
                });
            }
        }
    }

    void shrink_data() {
        // Then its program needs only Halide.
        if (whole_.is_sanitized) {
            offer([](PipelineCase &changed) { changed.is_sanitized = false; });
        }
        if (whole_.strict_float) {
            offer([](PipelineCase &changed) { changed.strict_float = false; });
        }
        if (!whole_.runs.front().before.empty()) {
            offer([](PipelineCase &changed) { changed.runs.front().before.clear(); });
        }
        for (size_t i = 0; i < whole_.inputs.size(); i++) {
            if (whole_.inputs[i].special_floats) {
                offer([&](PipelineCase &changed) { changed.inputs[i].special_floats = false; });
            }
            if (!whole_.inputs[i].boundary.empty()) {
                offer([&](PipelineCase &changed) {
                    changed.inputs[i].region.clear();
                    changed.inputs[i].boundary.clear();
                });
            }
        }
        for (size_t i = 0; i < whole_.runs.front().region.size(); i++) {
            const Span span = whole_.runs.front().region[i];
            for (const Span smaller :
                 {Span{0, span.extent}, {span.min, 1}, {span.min, (span.extent + 1) / 2}}) {
                if (smaller.min != span.min || smaller.extent != span.extent) {
                    offer([&](PipelineCase &changed) { changed.runs.front().region[i] = smaller; });
                }
            }
        }
    }

    const PipelineCase &whole_;
    std::vector<PipelineCase> found_;
};

} // namespace

PipelineCase pruned(PipelineCase pipeline) {
    std::set<std::string> needed{pipeline.funcs.back().name};
    for (auto func = pipeline.funcs.rbegin(); func != pipeline.funcs.rend(); ++func) {
        if (needed.contains(func->name)) {
            needed.merge(names_in(*func));
        }
    }
    for (const Directive &directive : pipeline.schedule) {
        if (directive.name == "specialize") {
            needed.insert(directive.words[0]);
        }
    }
    const auto is_unneeded = [&](const auto &spec) { return !needed.contains(spec.name); };
    std::erase_if(pipeline.funcs, is_unneeded);
    std::erase_if(pipeline.inputs, is_unneeded);
    std::erase_if(pipeline.params, is_unneeded);
    for (Run &run : pipeline.runs) {
        std::erase_if(run.before, [&](const auto &param) { return !needed.contains(param.first); });
    }
    Survivors survivors(pipeline);
    for (const Directive &directive : std::exchange(pipeline.schedule, {})) {
        if (const std::optional<Directive> kept = survivors.kept(directive)) {
            pipeline.schedule.push_back(*kept);
        }
    }
    return pipeline;
}

PipelineCase without(PipelineCase pipeline, const std::function<bool(const Directive &)> &is_dropped) {
    std::erase_if(pipeline.schedule, is_dropped);
    return pruned(std::move(pipeline));
}

std::vector<PipelineCase> shrinks_of(const PipelineCase &pipeline) {
    return Shrinker(pipeline).all();
}

} // namespace boundsmith::fuzz
