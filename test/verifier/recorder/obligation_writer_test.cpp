#include "verifier/recorder/obligation_writer.h"

#include "src/ir/halide_version.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

Expr variable(const char *name) {
    return ir::Variable::make(Halide::Int(32), name);
}

Expr load(const char *buffer, const Expr &index) {
    return make_load(Halide::Int(32), buffer, index, ir::const_true());
}

// The claim that r >= `limit`, where the query's scope starts r at f[a + b].
Obligation r_reaches(const Expr &limit) {
    const Enclosure r{Role::ranged, "r", load("f", variable("a") + variable("b")), {}, true};
    const HalideInterval always = HalideInterval::single_point(ir::const_true());
    return write_obligation({r}, variable("r") >= limit, always, always, {});
}

ptrdiff_t reads_in(const Obligation &obligation) {
    return std::ranges::count(obligation.variables, Role::read, &Obligation::Variable::role);
}

TEST(ObligationWriter, OneReadThatIsSpelledInTwoWaysHasOneValue) {
    const Expr a = variable("a");
    const Expr b = variable("b");
    for (const Expr &read :
         {load("f", (a + 1) + (b - 1)), ir::Let::make("t", a + b, load("f", variable("t")))}) {
        const Obligation written = r_reaches(read);
        EXPECT_EQ(reads_in(written), 1) << read;
        EXPECT_FALSE(written.is_approximate) << read;
    }
}

TEST(ObligationWriter, AReadThatMayBeTheScopesOwnRefutesNothing) {
    const Obligation written = r_reaches(load("f", variable("c")));
    EXPECT_EQ(reads_in(written), 2);
    EXPECT_TRUE(written.is_approximate);
}

TEST(ObligationWriter, AReadOfAnotherBufferIsFree) {
    EXPECT_FALSE(r_reaches(load("g", variable("c"))).is_approximate);
}

} // namespace
} // namespace boundsmith
