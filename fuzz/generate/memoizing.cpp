#include "fuzz/generate/memoizing.h"

namespace boundsmith::fuzz {
namespace {

bool depends_on_an_input(const PipelineCase &pipeline, const FuncSpec &func) {
    return std::ranges::any_of(names_in(func), [&](const std::string &name) {
        const FuncSpec *producer = pipeline.func(name);
        return pipeline.input(name) != nullptr ||
               (producer != nullptr && producer != &func && depends_on_an_input(pipeline, *producer));
    });
}

} // namespace

bool prepare_to_memoize(PipelineCase &pipeline, const std::string &name, Draw &draw) {
    const auto func = std::ranges::find(pipeline.funcs, name, &FuncSpec::name);
    if (func == pipeline.funcs.end() || func->external) {
        return false;
    }
    if (depends_on_an_input(pipeline, *func)) {
        if (!func->updates.empty()) {
            return false;
        }
        for (Expr &value : func->values) {
            value = Halide::memoize_tag(value, 0);
        }
    } else if (draw.one_in(2)) {
        for (Expr &value : func->values) {
            value = rewritten(value, [&](const Expr &node) {
                const auto *variable = node.as<Halide::Internal::Variable>();
                const bool is_param =
                    variable != nullptr &&
                    std::ranges::count(pipeline.params, variable->name, &ParamSpec::name) > 0;
                return is_param ? Halide::memoize_tag(node, 0) : node;
            });
        }
    }
    return true;
}

void add_earlier_calls(PipelineCase &pipeline, Draw &draw) {
    for (Run &run : pipeline.runs) {
        run.before = draw.percent(65) ? draw.pick(pipeline.runs).params : Model();
    }
}

} // namespace boundsmith::fuzz
