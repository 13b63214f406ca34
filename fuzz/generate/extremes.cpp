#include "fuzz/generate/extremes.h"

#include "fuzz/generate/sketch.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

Run run_over(Span span, Model params, Draw &draw) {
    return {{span}, std::move(params), static_cast<uint32_t>(draw.below(1'000'000))};
}

// What BoundaryConditions::mirror_interior makes of x, for a Func that has [0, last].
std::string mirrored_x(int last) {
    return fmt::format(
        "select(x < 0 || x > {0}, {0} - int32(abs(x % {1} - {0})), max(min(likely(x), {0}), 0))", last,
        2 * last);
}

// Each gives the Funcs that are to be computed for each tile.
std::vector<std::string> add_mirror_chain(Sketch &sketch, Draw &draw) {
    const int last = draw.among({15, 99, 999});
    std::vector<std::string> blurs;
    std::string source = sketch.func(sketch.input(types::int16) + "(max(min(x, 40), 0))");
    for (int count = draw.between(2, 4); count > 0; count--) {
        const std::string mirrored = sketch.func(fmt::format("{}({})", source, mirrored_x(last)));
        source = blurs.emplace_back(sketch.func(fmt::format("{0}(x - 1) + {0}(x) + {0}(x + 1)", mirrored)));
    }
    sketch.func(source + "(x)");
    return blurs;
}

std::vector<std::string> add_strided_taps(Sketch &sketch, Draw &draw) {
    const std::string spacing = sketch.param(types::int32);
    const std::string scaled = sketch.func(fmt::format("2*int32({}(x))", sketch.input(types::int16)));
    std::string sum = scaled + "(x)";
    for (int tap = 1, taps = draw.between(20, 70); tap < taps; tap++) {
        sum += fmt::format(" + {}(x + {}*{})", scaled, spacing, tap);
    }
    sketch.func(sum);
    return {scaled};
}

} // namespace

PipelineCase with_a_param_at_a_limit(Draw &draw) {
    PipelineCase pipeline;
    Sketch sketch(pipeline);
    const std::string param = sketch.param(types::int32);
    // It has a value at every int32.
    const std::string source =
        sketch.func(draw.one_in(2) ? "x % 7" : fmt::format("int32({}(x))", sketch.input(types::uint8)));
    sketch.func(fmt::format(
        fmt::runtime(draw.among(
            {"{0}(x) + {0}(x + {1})", "{0}(x + {1})", "select(x/4 < {1}, {0}(x), 0)",
             "{0}(select(x + {1} < 5, x, 0))", "{0}(select(x/3 >= {1}, x, 1))",
             "{0}(max(min(x + {1}, 20), 0))", "{0}(min(x, {1})) + {0}(max(x, {1}))",
             "{0}((x + {1})/65536/1024)", "{0}(x % {1})", "{0}(max(min(int32(abs(x + {1})), 999), 0))"})),
        source, param));
    // The regions lie on the side that brings x + p towards zero, with room for any tail.
    const bool is_low = draw.percent(60);
    for (const int gap :
         {0, 0, 1, draw.between(2, 40), draw.between(41, 5000), INT32_MAX / 2, INT32_MAX - 3}) {
        const Span span{is_low ? draw.among({0, 0, 1, 9}) : draw.between(-1100, -1000), draw.between(8, 24)};
        pipeline.runs.push_back(run_over(span, {{param, is_low ? INT32_MIN + gap : INT32_MAX - gap}}, draw));
    }
    return pipeline;
}

PipelineCase with_bounds_that_grow(Draw &draw) {
    PipelineCase pipeline;
    Sketch sketch(pipeline);
    const std::vector<std::string> tiled =
        draw.one_in(2) ? add_mirror_chain(sketch, draw) : add_strided_taps(sketch, draw);
    const std::string output = pipeline.funcs.back().name;
    pipeline.schedule.push_back(
        {output, "split", {"x", "v1", "v2", draw.among({"8", "32"}), draw.among({"Auto", "GuardWithIf"})}});
    for (const std::string &func : tiled) {
        pipeline.schedule.push_back({func, "compute_at", {output, "v1"}});
    }
    for (int count = 0; count < 3; count++) {
        Model params;
        for (const ParamSpec &param : pipeline.params) {
            params[param.name] = draw.between(-5, 9);
        }
        const Span span{draw.between(-9, 9), draw.between(32, 70)};
        pipeline.runs.push_back(run_over(span, params, draw));
    }
    return pipeline;
}

} // namespace boundsmith::fuzz
