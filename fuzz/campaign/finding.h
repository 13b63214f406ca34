#pragma once

#include "fuzz/cases/case_file.h"
#include "fuzz/oracle/outcome.h"

namespace boundsmith::fuzz {

struct Cause {
    // "verified" or "stock" for that engine's bounds, "halide" for its other passes, "assumption" for a named
    // one, and "unsorted" for what has not been tried with both engines.
    std::string owner;
    // An operator, a pass, the place of an error, or what the failure needs in a schedule.
    std::string topic;

    std::string id() const { return owner + "/" + topic; }
    bool is_an_engine() const { return owner == "verified" || owner == "stock"; }
};

struct Finding {
    Cause cause;
    CaseFile file;
    Outcome outcome;
    bool is_shrunk = false;
    // Whether it failed again in a new process, compiled as users compile.
    bool is_confirmed = false;
};

} // namespace boundsmith::fuzz
