// The line of the user's program that is calling Halide, in Python or in C++.
#pragma once

#include "src/ir/places.h"

namespace boundsmith {

class CallSite {
public:
    // It is cheap, and reads no debug information.
    static CallSite here();

    SourceLine place() const;

private:
    SourceLine in_python_;
    std::vector<void *> return_addresses_;
};

} // namespace boundsmith
