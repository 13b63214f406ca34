// Reads a table at a shifted index. Stock Halide 21 asks for too little of the table, and reads outside it.
#include <Halide.h>

namespace {

class Lookup : public Halide::Generator<Lookup> {
public:
    Input<Buffer<int, 1>> table{"table"};
    Output<Buffer<int, 1>> out{"out"};

    void generate() {
        const Var x("x");
        out(x) = table((x - 8) << (x % 4));
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Lookup, lookup) // NOLINT(misc-use-internal-linkage,modernize-type-traits)
