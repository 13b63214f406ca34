// Pipelines that are compiled with the sanitizer, as a program that links the engine gets it.
#pragma once

#include "test/src/pipelines/fixture.h"

#include <regex>

namespace boundsmith {

class Sanitized : public testing::Test {
protected:
    Sanitized() { look_for("1"); }
    ~Sanitized() override { unsetenv("BOUNDSMITH_SANITIZE"); }

    static void look_for(const char *mode) { setenv("BOUNDSMITH_SANITIZE", mode, 1); }

    // Empty if it runs to its end.
    std::string report_of(const Func &out, const std::vector<int> &size) const {
        try {
            Pipeline(out).realize(size, target);
            return "";
        } catch (const RuntimeError &error) {
            // Halide adds a number to a name that an earlier test has used.
            return std::regex_replace(error.what(), std::regex(R"(\$\d+)"), "");
        }
    }

    // Sites 0 to 4 hold their squares, and no other is ever stored.
    static Func first_five() {
        Func five("five");
        const RDom r(0, 5, "r");
        five(x) = undef<int>();
        five(r) = r * r;
        return five.compute_root();
    }

    static Func grid() {
        Func grid("grid");
        grid(x, y) = 100 * y + x;
        return grid.compute_root();
    }

    Target target = get_host_target();
};

} // namespace boundsmith
