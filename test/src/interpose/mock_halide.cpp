// Stands in for a Halide that the engine must refuse: as a library of some version, or as a program with
// Halide linked in.
#include <map>
#include <string>
#include <utility>

extern "C" {
// NOLINTNEXTLINE(modernize-avoid-c-arrays)
char halide_internal_runtime_header_HalideRuntime_h[size_t{9} << 20] =
    "#define HALIDE_VERSION_MAJOR " MOCK_MAJOR
    "\n#define HALIDE_VERSION_MINOR 0\n#define HALIDE_VERSION_PATCH 0\n";
}

namespace Halide::Internal {

// NOLINTNEXTLINE(misc-use-internal-linkage)
const std::map<std::string, int> &empty_func_value_bounds() {
    static const std::map<std::string, int> none;
    return none;
}

} // namespace Halide::Internal

int main() {
    return static_cast<int>(Halide::Internal::empty_func_value_bounds().size());
}
