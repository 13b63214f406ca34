// Whatever tries cases for a campaign.
#pragma once

#include "fuzz/campaign/messages.h"

namespace boundsmith::fuzz {

// How a case is to be tried.
struct Setting {
    bool stock = false;
    std::string target = "host";
};

class Examiner {
public:
    Examiner() = default;
    Examiner(const Examiner &) = delete;
    Examiner &operator=(const Examiner &) = delete;
    virtual ~Examiner() = default;

    // Adds the engine's coverage to `seen`, unless that is null.
    virtual std::vector<Outcome>
    judge(const std::vector<Case> &cases, const Setting &setting, Reply *seen) = 0;
    // For a request about one case. The reply has one outcome.
    virtual Reply ask_about(Request request, const Case &tried) = 0;
    // The next request gets a new process.
    virtual void retire() = 0;
};

} // namespace boundsmith::fuzz
