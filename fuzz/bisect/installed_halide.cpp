#include "fuzz/bisect/installed_halide.h"

#include "verifier/support/process.h"

#include <Halide.h>
#include <dlfcn.h>

namespace boundsmith {

namespace fs = std::filesystem;

InstalledHalide InstalledHalide::in(const fs::path &folder) {
    if (!fs::exists(folder / "include/Halide.h")) {
        throw std::invalid_argument(folder.string() + " has no include/Halide.h");
    }
    for (const char *place : {"lib", "lib64", "src", "bin"}) {
        if (const fs::path library = fs::absolute(folder) / place / "libHalide.so"; fs::exists(library)) {
            return {folder / "include", library};
        }
    }
    throw std::invalid_argument(folder.string() + " has no libHalide.so in lib, lib64, src or bin");
}

InstalledHalide InstalledHalide::own() {
    Dl_info about{};
    dladdr(reinterpret_cast<void *>(&Halide::get_host_target), &about);
    return in(fs::path(about.dli_fname).parent_path().parent_path());
}

std::string InstalledHalide::build(const fs::path &source, const fs::path &program) const {
    const Finished done = run_program(
        {"c++", "-std=c++17", "-w", "-I", include, fs::absolute(source), "-o", program, library, "-Xlinker",
         "-rpath", "-Xlinker", library.parent_path()});
    return done.status == 0 ? "" : done.err.substr(0, 1500) + "\n";
}

} // namespace boundsmith
