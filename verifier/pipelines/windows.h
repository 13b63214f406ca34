// Which production of a Func left the value that is loaded, when a loop lies between its storage and its
// productions. That is so for sliding windows, and for folds.
#pragma once

#include "verifier/pipelines/iterations.h"

namespace boundsmith {

// Where to look for it along one loop.
enum class Way : uint8_t { now, rising, falling, first };
using Ways = std::vector<Way>;

// The few that are worth a try, from the likeliest.
std::vector<Ways> ways_to_try(
    const Trace &trace, Unknowns &unknowns, const Production &production, const Position &load, bool is_slid);

// One run of a production.
class PickedProduction {
public:
    PickedProduction(const Trace &trace, Unknowns &unknowns, const Production &production,
                     const Position &load, std::vector<Num> point, const Ways &ways);
    PickedProduction(const PickedProduction &) = delete;
    PickedProduction &operator=(const PickedProduction &) = delete;
    ~PickedProduction() = default;

    Instance &instance() { return *instance_; }
    Cond given() const { return given_; }
    // That it takes place, and before the load.
    Cond has_run();
    // That no store to this place in the storage comes between its start and the load, but for its own to
    // the point. With `repeats_are_right`, any store to the point will do.
    Picked is_kept(std::span<const Num> place, int element, bool repeats_are_right);

private:
    Instance instance_with(size_t count, const std::optional<Num> &next);
    Cond passes(size_t depth, Way way, const Num &at);

    const Trace &trace_;
    Unknowns &unknowns_;
    const Production &production_;
    const Storage &storage_;
    const Position &load_;
    std::vector<Num> point_;
    std::vector<const Loop *> loops_;
    std::vector<Num> picked_;
    std::map<const Loop *, Pick> picks_;
    Cond given_ = true;
    Instance now_;
    std::unique_ptr<Instance> instance_;
};

} // namespace boundsmith
