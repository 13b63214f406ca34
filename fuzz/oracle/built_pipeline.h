// A case as real Halide objects. Halide's errors pass through.
#pragma once

#include "fuzz/cases/directives.h"

namespace boundsmith::fuzz {

inline constexpr std::array target_names{"host", "cuda", "opencl", "vulkan"};

// With no extension of the processor's, so that a case does the same on every machine of one kind. That also
// asks least alignment, and so leaves least room between a buffer and its guard.
Halide::Target portable_target(const std::string &name);

// A case may overflow or break a promise on purpose, inside a clamp. And the rules that could spare a check
// are the very ones under test.
inline constexpr const char *sanitizer_mode = "values,races,every-access";

// For the lowerings that follow, in a process that has the front library.
void set_sanitizer_mode(const std::string &mode);

class BuiltPipeline {
public:
    explicit BuiltPipeline(const PipelineCase &pipeline);

    // Its arguments are the inputs, the Params and the outputs. A terse sanitizer does not say what it found.
    Halide::Module lower(const std::string &name, const Halide::Target &target, bool is_terse = false) const;
    // The same, with the sanitizer in this mode whatever the case says.
    Halide::Module
    lower_sanitized(const std::string &name, Halide::Target target, const std::string &mode) const;
    // As lowering finds them, with whichever engine is in force.
    Halide::Internal::FuncValueBounds value_bounds() const;
    // An expression of the case, with real Funcs and Params in it.
    Expr real(const Expr &expr, const Halide::RDom &domain = {}) const;

private:
    void define(const FuncSpec &spec);
    Halide::Func func(const std::string &name) const;
    Halide::Stage stage(const std::string &word) const;
    Halide::LoopLevel level(const Directive &directive) const;
    bool apply_to_func(const Directive &directive);
    void apply_to_stage(const Directive &directive);

    const PipelineCase &case_;
    std::vector<Halide::Argument> arguments_;
    // Inputs too.
    std::map<std::string, Halide::Func> funcs_;
    std::map<std::string, Expr> params_;
    std::map<std::string, Halide::Stage> specializations_;
};

} // namespace boundsmith::fuzz
