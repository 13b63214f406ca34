#include "fuzz/oracle/batch.h"

#include "src/ir/halide_version.h"

#include <dlfcn.h>

namespace {
bool skips_optimizer = false;
} // namespace

// Halide has no switch for this, so we stand in front of its function.
void Halide::Internal::CodeGen_LLVM::optimize_module() {
    static const auto own =
        reinterpret_cast<void (*)(CodeGen_LLVM *)>(dlsym(RTLD_NEXT, boundsmith::optimizer_symbol));
    if (!skips_optimizer) {
        own(this);
    }
}

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

// The JIT gives out one function of a module, so that one calls any of the others.
ir::LoweredFunc dispatcher(const std::vector<Halide::Module> &modules) {
    const Halide::Expr which = ir::Variable::make(Halide::Int(32), "which");
    const Halide::Expr arguments = ir::Variable::make(Halide::Handle(), "arguments");
    const Halide::Expr status = ir::Variable::make(Halide::Int(32), "status");
    ir::Stmt body;
    for (size_t i = 0; i < modules.size(); i++) {
        const Halide::Expr call =
            ir::Call::make(Halide::Int(32), modules[i].name() + "_argv", {arguments}, ir::Call::Extern);
        body = ir::IfThenElse::make(
            which == static_cast<int>(i),
            ir::LetStmt::make("status", call, ir::AssertStmt::make(status == 0, status)), body);
    }
    const auto scalar = [](const char *name, Halide::Type type) {
        return Halide::Argument(name, Halide::Argument::InputScalar, type, 0, {});
    };
    return {"dispatch", std::vector{scalar("which", Halide::Int(32)), scalar("arguments", Halide::Handle())},
            body, Halide::LinkageType::ExternalPlusArgv};
}

} // namespace

WithoutOptimizer::WithoutOptimizer() {
    if (dropped_functions_variable() == nullptr) {
        return;
    }
    skips_optimizer = true;
    // The optimizer would have dropped these, which x86 cannot compile.
    setenv(dropped_functions_variable(),
           "inf_f32nx4,neg_inf_f32nx4,nan_f32nx4,inf_f64nx2,neg_inf_f64nx2,nan_f64nx2", 1);
}

WithoutOptimizer::~WithoutOptimizer() {
    if (std::exchange(skips_optimizer, false)) {
        unsetenv(dropped_functions_variable());
    }
}

void prepare_runtime(const Halide::Target &target) {
    Halide::Func first;
    first() = 0;
    first.compile_jit(target);
    Halide::JITHandlers handlers;
    handlers.custom_malloc = harness::allocate;
    handlers.custom_free = harness::release;
    handlers.custom_error = harness::note_error;
    handlers.custom_do_par_for = harness::in_turn;
    ir::JITSharedRuntime::set_default_handlers(handlers);
    const ir::JITModule runtime =
        ir::JITSharedRuntime::get(nullptr, target.with_feature(Halide::Target::JIT)).front();
    harness::take_over([&](const char *name) { return runtime.find_symbol_by_name(name).address; });
}

Batch::Batch(const std::vector<Halide::Module> &modules, bool quick) : target_(modules.front().target()) {
    Halide::Module all("batch", target_);
    for (const Halide::Module &module : modules) {
        all.set_any_strict_float(all.any_strict_float() || module.any_strict_float());
        for (const Halide::Buffer<> &buffer : module.buffers()) {
            all.append(buffer);
        }
        for (const ir::LoweredFunc &function : module.functions()) {
            all.append(function);
        }
    }
    const ir::LoweredFunc entry = dispatcher(modules);
    all.append(entry);
    ir::JITModule stages;
    stages.add_symbol_for_export(
        "boundsmith_blend", ir::JITModule::Symbol(reinterpret_cast<void *>(&boundsmith_blend)));
    std::optional<WithoutOptimizer> hurry;
    if (quick) {
        hurry.emplace();
    }
    code_ = ir::JITModule(all, entry, {stages});
}

harness::Pipeline Batch::pipeline(size_t which) const {
    const auto dispatch = reinterpret_cast<int (*)(int, void **)>(code_.main_function());
    return {[=](void **arguments) { return dispatch(static_cast<int>(which), arguments); },
            static_cast<size_t>(target_.natural_vector_size<uint8_t>()),
            target_.has_gpu_feature()
                ? Halide::get_device_interface_for_device_api(Halide::DeviceAPI::Default_GPU, target_)
                : nullptr};
}

} // namespace boundsmith::fuzz
