// Each pixel picks one 5x5 filter of 1024, which a wrapper stages.
#pragma once

#include <Halide.h>

namespace boundsmith {

struct FilterBank {
    Halide::Var x{"x"};
    Halide::Var y{"y"};
    Halide::Func bank{"bank"};
    Halide::Func which{"which"};
    Halide::Func out{"out"};
    Halide::Func staged;

    // The choice is constant over square tiles of this side.
    explicit FilterBank(int tile) {
        const Halide::Var k("k");
        const Halide::RDom r(0, 5, 0, 5);
        bank(x, y, k) = x * y + k;
        which(x, y) = (x / tile + y / tile) % 1024;
        out(x, y) = Halide::sum(bank(r.x, r.y, which(x, y)));
        bank.compute_root();
        staged = bank.in();
    }

    static int value_at(int tile, int column, int row) {
        return 100 + 25 * ((column / tile + row / tile) % 1024);
    }
};

} // namespace boundsmith
