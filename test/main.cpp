#include "src/ir/halide_version.h"

#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char **argv) {
    // Properties are seeded and quick, unless the caller sets RC_PARAMS.
    setenv("RC_PARAMS", "seed=1 max_success=1500", 0);
    if (boundsmith::host_target() != Halide::get_host_target()) {
        setenv("HL_JIT_TARGET", boundsmith::host_target().to_string().c_str(), 0);
    }
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
