// Plants one fault in a pipeline's statement as it is lowered, the same each time.
#pragma once

#include "src/interpose/front/watching.h"

namespace boundsmith::fuzz {

class Planter final : public PassWatcher {
public:
    // The seed chooses the kind and the place. Zero plants nothing.
    explicit Planter(uint64_t seed) : seed_(seed) {}

    void saw(const PassRun &run) override;
    // Empty if the statement had no place for one.
    const std::string &planted() const { return planted_; }

private:
    uint64_t seed_;
    std::string planted_;
};

} // namespace boundsmith::fuzz
