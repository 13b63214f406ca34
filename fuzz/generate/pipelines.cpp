#include "fuzz/generate/pipelines.h"

#include "fuzz/generate/algorithm.h"
#include "fuzz/generate/extremes.h"
#include "fuzz/generate/schedule.h"
#include "fuzz/generate/shrinks.h"

#include <rapidcheck.h>

namespace boundsmith::fuzz {
namespace {

PipelineCase random_pipeline(Draw &draw, bool for_gpu) {
    draw.counts_bits = !for_gpu;
    if (!for_gpu && draw.one_in(150)) {
        return with_bounds_that_grow(draw);
    }
    PipelineCase pipeline = pruned(
        draw.percent(3, "Param near a limit")
            ? with_a_param_at_a_limit(draw)
            : random_algorithm(draw, for_gpu));
    add_random_schedule(pipeline, draw, for_gpu);
    return pipeline;
}

} // namespace

rc::Gen<PipelineCase> pipelines(bool for_gpu, const Focus &focus) {
    return [=](rc::Random random, int /*size*/) {
        Draw draw(random.next(), focus);
        PipelineCase pipeline = random_pipeline(draw, for_gpu);
        // Later passes treat a sanitized pipeline differently. But a device has no guard pages.
        pipeline.is_sanitized = draw.percent(for_gpu ? 75 : 25);
        return rc::shrinkable::shrinkRecur(std::move(pipeline), [](const PipelineCase &whole) {
            return rc::seq::fromContainer(shrinks_of(whole));
        });
    };
}

PipelineCase pipeline_numbered(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus) {
    return pipelines(for_gpu, focus)(rc::Random({seed, number, 1, 0})).value();
}

PipelineCase pipeline_to_compile(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus) {
    Draw draw(rc::Random({seed, number, 2, 0}).next(), focus);
    draw.is_narrow = for_gpu && draw.percent(90);
    return random_pipeline(draw, for_gpu);
}

} // namespace boundsmith::fuzz
