#include "fuzz/campaign/standalone.h"

#include "fuzz/campaign/carried_headers.h"
#include "fuzz/campaign/cpp_text.h"
#include "fuzz/oracle/built_pipeline.h"
#include "fuzz/oracle/compile_only.h"
#include "fuzz/oracle/reference.h"
#include "rules/core/syntax.h"
#include "src/ir/halide_version.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

std::string expression_program(const ExpressionCase &tried) {
    std::string text = "int main() {\n";
    for (const RangedVariable &variable : tried.problem.variables) {
        text += fmt::format("    Param<{0}> {1}(\"{1}\", {2});\n", cpp_type(variable.type), variable.name,
                            cpp_number(variable.type, tried.values.at(variable.name)));
    }
    text += "    Internal::Scope<Internal::Interval> scope;\n";
    for (const RangedVariable &variable : tried.problem.variables) {
        if (tried.is_scoped(variable.name)) {
            text += fmt::format(
                "    scope.push(\"{}\", {{{}, {}}});\n", variable.name,
                variable.lo.defined() ? cpp_expr(variable.lo) : "Internal::Interval::neg_inf()",
                variable.hi.defined() ? cpp_expr(variable.hi) : "Internal::Interval::pos_inf()");
        }
    }
    return text + fmt::format(R"(    Expr expr = {0};

    Internal::Interval claimed = Internal::bounds_of_expr_in_scope(expr, scope, {{}}, {1});
    {2} value = evaluate<{2}>(expr);
    bool is_inside = (!claimed.has_lower_bound() || evaluate<{2}>(claimed.min) <= value) &&
                     (!claimed.has_upper_bound() || evaluate<{2}>(claimed.max) >= value);
    std::cout << expr << " is " << +value << (is_inside ? ", inside [" : ", outside [") << claimed.min << ", "
              << claimed.max << "]\n";
    return is_inside ? 0 : 1;
}}
)",
                              cpp_expr(tried.problem.expr), tried.constant_mode,
                              cpp_type(from_halide(tried.problem.expr.type())));
}

class PipelineWriter {
public:
    explicit PipelineWriter(const PipelineCase &pipeline) : case_(pipeline) {
        for (const FuncSpec &func : pipeline.funcs) {
            if (func.values.size() > 1) {
                tuples_.insert(func.name);
            }
        }
    }

    std::string definition() && {
        line(R"(Var x("x"), y("y"), z("z");)");
        for (const InputSpec &input : case_.inputs) {
            const std::string image = input.name + (input.boundary.empty() ? "" : "_image");
            line("ImageParam {}({}, {}, \"{}\");", image, halide_type(input.type), input.dimensions,
                 input.name);
            line("arguments.push_back({});", image);
            if (!input.boundary.empty()) {
                const bool is_constant = input.boundary == "constant_exterior";
                line("Func {} = BoundaryConditions::{}({}{});", input.name, input.boundary, image,
                     is_constant ? ", cast(" + halide_type(input.type) + ", 1)" : "");
            }
        }
        for (const ParamSpec &param : case_.params) {
            line("Param<{0}> {1}(\"{1}\");", cpp_type(param.type), param.name);
            line("arguments.push_back({});", param.name);
            if (param.range) {
                line("{}.set_range({}, {});", param.name, cpp_expr(make_literal(param.type, param.range->lo)),
                     cpp_expr(make_literal(param.type, param.range->hi)));
            }
        }
        for (const FuncSpec &func : case_.funcs) {
            define(func);
        }
        text_ += "\n";
        for (const Directive &directive : case_.schedule) {
            schedule(directive);
        }
        for (const std::string &name : put_on_the_heap(case_)) {
            line("{}.store_in(MemoryType::Heap);", name);
        }
        line("return {};", case_.funcs.back().name);
        return "Func pipeline(std::vector<Argument> &arguments) {\n" + text_ + "}\n";
    }

private:
    template <class... Values>
    void line(fmt::format_string<Values...> form, Values &&...values) {
        text_ += "    " + fmt::format(form, std::forward<Values>(values)...) + "\n";
    }

    std::string list(const std::vector<Expr> &exprs) const {
        std::string all;
        for (const Expr &expr : exprs) {
            all += (all.empty() ? "" : ", ") + cpp_expr(expr, tuples_);
        }
        return all;
    }

    std::string
    assignment(const FuncSpec &func, const std::vector<Expr> &site, const std::vector<Expr> &values) const {
        return fmt::format("{}({}) = {};", func.name, list(site),
                           values.size() > 1 ? "Tuple(" + list(values) + ")" : list(values));
    }

    void define(const FuncSpec &func) {
        line("Func {0}(\"{0}\");", func.name);
        if (func.external) {
            line("{}.define_extern(\"boundsmith_blend\", {{{}, {}, {}}}, Int(32), std::vector<Var>{{{}}});",
                 func.name, func.external->source, func.external->first, func.external->last,
                 list(pure_site(func.dimensions)));
            return;
        }
        line("{}", assignment(func, pure_site(func.dimensions), func.values));
        for (const Update &update : func.updates) {
            std::vector<Expr> limits;
            for (const Update::Loop &loop : update.domain) {
                limits.insert(limits.end(), {loop.min, loop.extent});
            }
            line("{{");
            if (!limits.empty()) {
                line("    RDom r({}, \"r\");", list(limits));
            }
            if (update.where.defined()) {
                line("    r.where({});", list({update.where}));
            }
            line("    {}", assignment(func, update.site, update.values));
            line("}}");
        }
    }

    std::string loop(const std::string &name) {
        if (name == "outermost") {
            return "Var::outermost()";
        }
        if (loops_.insert(name).second) {
            line("{} {}(\"{}\");", is_reduction(name) ? "RVar" : "Var", name,
                 name == "rx"   ? "r$x"
                 : name == "ry" ? "r$y"
                                : name);
        }
        return name;
    }

    void schedule(const Directive &directive) {
        const std::string kinds = word_kinds(directive);
        std::vector<std::string> words = directive.words;
        for (size_t i = 0; i < words.size(); i++) {
            words[i] =
                kinds[i] == 'v'   ? loop(words[i])
                : kinds[i] == 't' ? "TailStrategy::" + words[i]
                : kinds[i] == 'm' ? "MemoryType::" + words[i]
                : kinds[i] == 'i'
                    ? std::to_string(std::stoi(words[i]))
                    : words[i];
        }
        const std::string made = made_by(directive);
        words.resize(words.size() - (made.empty() ? 0 : 1));
        if (kinds == "sv") {
            const StageName level = StageName::of(words[0]);
            words = {fmt::format("LoopLevel({}, {}, {})", level.handle, words[1], level.update + 1)};
        } else if (directive.name == "specialize") {
            words = {words[0] + " < " + words[1]};
        }
        const StageName stage = StageName::of(directive.stage);
        line("{}{}{}.{}({});", made.empty() ? "" : "auto " + made + " = ", stage.handle,
             stage.update < 0 ? "" : fmt::format(".update({})", stage.update), directive.name,
             fmt::join(words, ", "));
    }

    const PipelineCase &case_;
    std::set<std::string> tuples_;
    std::set<std::string> loops_{"x", "y", "z"};
    std::string text_;
};

std::string compiling_program(const PipelineCase &tried, const std::string &name) {
    const CompileTarget *elsewhere = compile_target_named(name);
    Halide::Target target =
        elsewhere != nullptr ? Halide::Target(elsewhere->description) : portable_target(name);
    target.set_feature(Halide::Target::StrictFloat, tried.strict_float);
    return fmt::format(R"({}
int main() {{
    std::vector<Argument> arguments;
    Pipeline whole(pipeline(arguments));
    const std::clock_t start = std::clock();
    const Module module = whole.compile_to_module(arguments, "pipeline", Target("{}"));
    std::cout << "Lowering took " << double(std::clock() - start) / CLOCKS_PER_SEC << " s\n";
    const Internal::TemporaryFile object("pipeline", ".o");
    module.compile({{{{OutputFileType::object, object.pathname()}}}});
    std::cout << "It compiled\n";
}}
)",
                       PipelineWriter(tried).definition(), target.to_string());
}

std::string pipeline_program(const PipelineCase &tried, const std::string &device) {
    std::string trials;
    Reference reference(tried);
    for (const Run &run : tried.runs) {
        try {
            trials += "        " + cpp_trial(reference.trial_of(run)) + ",\n";
        } catch (const Unjudgeable &reason) {
            trials += "        " + cpp_comment(std::string("A run is left out: ") + reason.what());
        }
    }
    Halide::Target features = portable_target(device);
    features.set_feature(Halide::Target::StrictFloat, tried.strict_float);
    return fmt::format(
        R"({}
// All that follows only runs it.

{}
int main() {{
    // Inputs, Params, each output's type and right values, the region computed, a seed, staleness, and earlier Params.
    const std::vector<harness::Trial> trials{{
{}    }};
    std::vector<Argument> arguments;
    Pipeline whole(pipeline(arguments));
    whole.jit_handlers().custom_malloc = harness::allocate;
    whole.jit_handlers().custom_free = harness::release;
    whole.jit_handlers().custom_error = harness::note_error;
    whole.jit_handlers().custom_do_par_for = harness::in_turn;
    whole.set_jit_externs({{{{"boundsmith_blend", JITExtern(boundsmith_blend)}}}});
    const Target target("{}");
    const Callable compiled = whole.compile_to_callable(arguments, target);
    // The cache of memoized Funcs takes and frees memory outside any pipeline.
    Internal::JITSharedRuntime::set_default_handlers(whole.jit_handlers());
    const Internal::JITModule runtime = Internal::JITSharedRuntime::get(nullptr, target.with_feature(Target::JIT)).front();
    harness::take_over([&](const char *name) {{ return runtime.find_symbol_by_name(name).address; }});
    const auto call = [&](void **given) {{
        JITUserContext context;
        JITUserContext *first = &context;
        std::vector<const void *> all{{&first}};
        all.insert(all.end(), given, given + arguments.size() + whole.outputs()[0].outputs());
        return compiled.call_argv_fast(all.size(), all.data());
    }};
    const auto *device =
        target.has_gpu_feature() ? get_device_interface_for_device_api(DeviceAPI::Default_GPU, target) : nullptr;
    for (const harness::Trial &trial : trials) {{
        const harness::Result result = harness::run({{call, size_t(target.natural_vector_size<uint8_t>()), device}}, trial);
        if (result.verdict != harness::Verdict::passed) {{
            std::cout << result.detail << "\n";
            return result.verdict == harness::Verdict::rejected ? 2 : 1;
        }}
    }}
    std::cout << "It compiled, and " << trials.size() << " runs passed\n";
}}
)",
        PipelineWriter(tried).definition(), carried_headers.at("fuzz/oracle/harness.h"), trials,
        features.to_string());
}

std::string setting_of(const CaseFile &file) {
    const auto *pipeline = std::get_if<PipelineCase>(&file.tried);
    if (pipeline != nullptr && pipeline->is_sanitized) {
        return fmt::format(
            "the sanitizer (`boundsmith run --engine {} --sanitize={} --`)", file.engine, sanitizer_mode);
    }
    return file.engine == "stock" ? "its own bounds" : "Boundsmith's engine (`boundsmith run --`)";
}

} // namespace

std::string standalone_program(const Finding &finding) {
    const std::string heading = fmt::format(
        "With {}, Halide {} gives: {}.\n{}\n\nc++ -std=c++17 this.cpp -I$HALIDE/include -L$HALIDE/lib "
        "-lHalide",
        setting_of(finding.file), halide_version(), name_of(finding.outcome.symptom), finding.outcome.detail);
    const auto *expression = std::get_if<ExpressionCase>(&finding.file.tried);
    return cpp_comment(heading) +
           "#include <Halide.h>\n\n#include <ctime>\n#include <iostream>\n\nusing namespace Halide;\n\n" +
           (expression != nullptr ? expression_program(*expression)
            : is_compile_only(finding.file.target) || finding.outcome.symptom == Symptom::slow_lowering
                ? compiling_program(std::get<PipelineCase>(finding.file.tried), finding.file.target)
                : pipeline_program(std::get<PipelineCase>(finding.file.tried), finding.file.target));
}

} // namespace boundsmith::fuzz
