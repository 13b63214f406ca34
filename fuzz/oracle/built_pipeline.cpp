#include "fuzz/oracle/built_pipeline.h"

#include "rules/core/syntax.h"
#include "src/ir/halide_version.h"
#include "src/sanitizer/mode.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;
using Halide::Target;

Halide::Func with_boundary(const Halide::ImageParam &image, const std::string &boundary) {
    namespace edges = Halide::BoundaryConditions;
    return boundary == "repeat_edge"       ? edges::repeat_edge(image)
           : boundary == "repeat_image"    ? edges::repeat_image(image)
           : boundary == "mirror_image"    ? edges::mirror_image(image)
           : boundary == "mirror_interior" ? edges::mirror_interior(image)
           : boundary == "constant_exterior"
               ? edges::constant_exterior(image, ir::make_one(image.type()))
               : Halide::Func(image);
}

// Every reduction domain is called r, and Halide finds a loop by its name.
Halide::VarOrRVar loop_named(const std::string &name) {
    if (name == "outermost") {
        return Halide::Var::outermost();
    }
    return {name == "rx" ? "r$x" : name == "ry" ? "r$y" : name, is_reduction(name)};
}

} // namespace

Target portable_target(const std::string &name) {
    const Target host = host_target();
    Target base(host.os, host.arch, host.bits);
    if (name == "cuda") {
        base.set_features({Target::CUDA, Target::CUDACapability61});
    } else if (name == "opencl") {
        base.set_features({Target::OpenCL, Target::CLDoubles});
    } else if (name == "vulkan") {
        base.set_features({Target::Vulkan, Target::VulkanV13, Target::VulkanInt8, Target::VulkanInt16,
                           Target::VulkanInt64, Target::VulkanFloat64});
    }
    return base;
}

void set_sanitizer_mode(const std::string &mode) {
    setenv(sanitizer::mode_variable, mode.c_str(), 1);
}

BuiltPipeline::BuiltPipeline(const PipelineCase &pipeline) : case_(pipeline) {
    for (const InputSpec &input : pipeline.inputs) {
        const Halide::ImageParam image(to_halide(input.type), static_cast<int>(input.dimensions), input.name);
        arguments_.push_back(image);
        funcs_.emplace(input.name, with_boundary(image, input.boundary));
    }
    for (const ParamSpec &spec : pipeline.params) {
        Halide::Param<> param(to_halide(spec.type), spec.name);
        if (spec.range) {
            param.set_range(make_literal(spec.type, spec.range->lo), make_literal(spec.type, spec.range->hi));
        }
        arguments_.push_back(param);
        params_.emplace(spec.name, param);
    }
    for (const FuncSpec &spec : pipeline.funcs) {
        define(spec);
    }
    for (const Directive &directive : pipeline.schedule) {
        if (!apply_to_func(directive)) {
            apply_to_stage(directive);
        }
    }
    for (const std::string &name : put_on_the_heap(pipeline)) {
        func(name).store_in(Halide::MemoryType::Heap);
    }
}

Expr BuiltPipeline::real(const Expr &expr, const Halide::RDom &domain) const {
    return rewritten(expr, [&](const Expr &node) -> Expr {
        if (const ir::Call *read = as_read(node)) {
            const Element element = Element::named(read->name);
            return make_read(
                func(element.owner).function(), read->args, static_cast<int>(element.index), true);
        }
        const auto *variable = node.as<ir::Variable>();
        if (variable == nullptr) {
            return node;
        }
        if (domain.defined() && (variable->name == "rx" || variable->name == "ry")) {
            return variable->name == "rx" ? domain.x : domain.y;
        }
        const auto param = params_.find(variable->name);
        return param != params_.end() ? param->second : node;
    });
}

void BuiltPipeline::define(const FuncSpec &spec) {
    const auto all_real = [&](std::vector<Expr> exprs, const Halide::RDom &domain) {
        for (Expr &expr : exprs) {
            expr = real(expr, domain);
        }
        return exprs;
    };
    const std::vector<Halide::Var> arguments(pure_names.begin(), pure_names.begin() + spec.dimensions);
    // By way of Function, so that the name stays as it is however many cases have used it.
    Halide::Func &made = funcs_.emplace(spec.name, ir::Function(spec.name)).first->second;
    if (spec.external) {
        made.define_extern(
            "boundsmith_blend", {func(spec.external->source), spec.external->first, spec.external->last},
            Halide::Int(32), arguments);
        return;
    }
    made(arguments) = Halide::Tuple(all_real(spec.values, {}));
    for (const Update &update : spec.updates) {
        Halide::Region limits;
        for (const Update::Loop &loop : update.domain) {
            limits.emplace_back(real(loop.min), real(loop.extent));
        }
        Halide::RDom domain = limits.empty() ? Halide::RDom() : Halide::RDom(limits, "r");
        if (update.where.defined()) {
            domain.where(real(update.where, domain));
        }
        made(all_real(update.site, domain)) = Halide::Tuple(all_real(update.values, domain));
    }
}

Halide::Func BuiltPipeline::func(const std::string &name) const {
    const auto found = funcs_.find(name);
    if (found == funcs_.end()) {
        throw Halide::CompileError(name + " is no Func\n");
    }
    return found->second;
}

Halide::Stage BuiltPipeline::stage(const std::string &word) const {
    if (const auto found = specializations_.find(word); found != specializations_.end()) {
        return found->second;
    }
    const StageName name = StageName::of(word);
    return name.update < 0 ? Halide::Stage(func(name.handle)) : func(name.handle).update(name.update);
}

Halide::LoopLevel BuiltPipeline::level(const Directive &directive) const {
    const StageName name = StageName::of(directive.words[0]);
    return {func(name.handle), loop_named(directive.words[1]),
            directive.name == "compute_with" ? name.update + 1 : -1};
}

bool BuiltPipeline::apply_to_func(const Directive &directive) {
    const std::string &name = directive.name;
    const std::vector<std::string> &words = directive.words;
    const auto on = [&] { return func(directive.stage); };
    const auto var = [&](size_t i) { return Halide::Var(words[i]); };
    const auto number = [&](size_t i) { return std::stoi(words[i]); };
    const std::map<std::string_view, std::function<void()>> actions{
        {"compute_root", [&] { on().compute_root(); }},
        {"compute_at", [&] { on().compute_at(level(directive)); }},
        {"store_root", [&] { on().store_root(); }},
        {"store_at", [&] { on().store_at(level(directive)); }},
        {"hoist_storage_root", [&] { on().hoist_storage_root(); }},
        {"hoist_storage", [&] { on().hoist_storage(level(directive)); }},
        {"store_in", [&] { on().store_in(look_up(memory_types, words[0])); }},
        {"bound", [&] { on().bound(var(0), number(1), number(2)); }},
        {"align_bounds", [&] { on().align_bounds(var(0), number(1), number(2)); }},
        {"align_storage", [&] { on().align_storage(var(0), number(1)); }},
        {"reorder_storage", [&] { on().reorder_storage(var(0), var(1)); }},
        {"fold_storage", [&] { on().fold_storage(var(0), number(1)); }},
        {"memoize", [&] { on().memoize(); }},
        {"async", [&] { on().async(); }},
        {"ring_buffer", [&] { on().ring_buffer(number(0)); }},
        {"in", [&] { funcs_.emplace(words[1], on().in(func(words[0]))); }},
        {"clone_in", [&] { funcs_.emplace(words[1], on().clone_in(func(words[0]))); }}};
    const auto action = actions.find(name);
    if (action != actions.end()) {
        action->second();
    }
    return action != actions.end();
}

void BuiltPipeline::apply_to_stage(const Directive &directive) {
    const std::vector<std::string> &words = directive.words;
    Halide::Stage on = stage(directive.stage);
    const auto loop = [&](size_t i) { return loop_named(words[i]); };
    const auto reorder = [&] {
        std::vector<Halide::VarOrRVar> order;
        std::transform(words.begin(), words.end(), std::back_inserter(order), loop_named);
        on.reorder(order);
    };
    const auto specialize = [&] {
        specializations_.emplace(
            words[2], on.specialize(real(index_variable(words[0])) < std::stoi(words[1])));
    };
    const std::map<std::string_view, std::function<void()>> actions{
        {"split",
         [&] {
             on.split(loop(0), loop(1), loop(2), std::stoi(words[3]), look_up(tail_strategies, words[4]));
         }},
        {"fuse", [&] { on.fuse(loop(0), loop(1), loop(2)); }},
        {"rename", [&] { on.rename(loop(0), loop(1)); }},
        {"reorder", reorder},
        {"vectorize", [&] { on.vectorize(loop(0)); }},
        {"unroll", [&] { on.unroll(loop(0)); }},
        {"parallel", [&] { on.parallel(loop(0)); }},
        {"atomic", [&] { on.atomic(); }},
        {"gpu_blocks", [&] { on.gpu_blocks(loop(0)); }},
        {"gpu_threads", [&] { on.gpu_threads(loop(0)); }},
        {"compute_with", [&] { on.compute_with(level(directive)); }},
        {"rfactor",
         [&] { funcs_.emplace(words[2], on.rfactor(Halide::RVar(loop(0).name()), Halide::Var(words[1]))); }},
        {"specialize", specialize}};
    actions.at(directive.name)();
}

Halide::Module BuiltPipeline::lower(const std::string &name, const Target &target, bool is_terse) const {
    return lower_sanitized(
        name, target, case_.is_sanitized ? sanitizer_mode + std::string(is_terse ? ",terse" : "") : "0");
}

Halide::Module
BuiltPipeline::lower_sanitized(const std::string &name, Target target, const std::string &mode) const {
    target.set_feature(Target::StrictFloat, case_.strict_float);
    set_sanitizer_mode(mode);
    return ir::lower({func(case_.funcs.back().name).function()}, name, target, arguments_,
                     Halide::LinkageType::ExternalPlusArgv);
}

ir::FuncValueBounds BuiltPipeline::value_bounds() const {
    const std::vector<ir::Function> originals{func(case_.funcs.back().name).function()};
    auto [outputs, funcs] = ir::deep_copy(originals, ir::build_environment(originals));
    ir::strictify_float(funcs, case_.strict_float ? Target().with_feature(Target::StrictFloat) : Target());
    for (auto &[name, function] : funcs) {
        function.lock_loop_levels();
    }
    return ir::compute_function_value_bounds(ir::topological_order(outputs, funcs), funcs);
}

} // namespace boundsmith::fuzz
