// A histogram with a bug: its rows are counted in parallel, and they share the bins.
#include <Halide.h>

namespace {

class Histogram : public Halide::Generator<Histogram> {
public:
    Input<Buffer<uint8_t, 2>> image{"image"};
    Output<Buffer<int, 1>> bins{"bins"};

    void generate() {
        const Var x("x");
        const RDom pixel(0, image.width(), 0, image.height());
        bins(x) = 0;
        bins(image(pixel.x, pixel.y)) += 1;
        bins.update().allow_race_conditions().parallel(pixel.y);
    }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Histogram, histogram) // NOLINT(misc-use-internal-linkage,modernize-type-traits)
