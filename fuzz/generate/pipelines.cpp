#include "fuzz/generate/pipelines.h"

#include "fuzz/generate/algorithm.h"
#include "fuzz/generate/schedule.h"
#include "fuzz/generate/shrinks.h"

#include <rapidcheck.h>

namespace boundsmith::fuzz {

rc::Gen<PipelineCase> pipelines(bool for_gpu, const Focus &focus) {
    return [=](rc::Random random, int /*size*/) {
        Draw draw(random.next(), focus);
        PipelineCase pipeline = pruned(random_algorithm(draw, for_gpu));
        add_random_schedule(pipeline, draw, for_gpu);
        return rc::shrinkable::shrinkRecur(std::move(pipeline), [](const PipelineCase &whole) {
            return rc::seq::fromContainer(shrinks_of(whole));
        });
    };
}

PipelineCase pipeline_numbered(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus) {
    return pipelines(for_gpu, focus)(rc::Random({seed, number, 1, 0})).value();
}

} // namespace boundsmith::fuzz
