#include "verifier/support/installed_halide.h"

#include "src/ir/halide_version.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

#include <dlfcn.h>

#include <regex>

namespace boundsmith {

namespace fs = std::filesystem;

namespace {

std::string before_what_is_in(const char *variable, const fs::path &folder) {
    const char *rest = std::getenv(variable);
    return std::string(variable) + "=" + folder.string() +
           (rest == nullptr || *rest == '\0' ? "" : std::string(":") + rest);
}

// The folder that holds its Python package, if it has one.
std::optional<fs::path> python_path_in(const fs::path &folder) {
    for (const char *place :
         {"..", "lib/python3/site-packages", "lib64/python3/site-packages", "python_bindings/src"}) {
        const fs::path package = (folder / place / "halide").lexically_normal();
        if (fs::exists(package / "__init__.py") &&
            (std::string_view(place) != ".." || fs::equivalent(package, folder))) {
            return package.parent_path();
        }
    }
    return std::nullopt;
}

// The file whose libraries say which Halide the command loads.
std::string file_that_links_halide(const std::string &program) {
    const Finished found =
        fs::path(program).filename().string().starts_with("python")
            ? run_program({program, "-c",
                           "import glob, importlib.util as u; "
                           "print(glob.glob(glob.escape(u.find_spec('halide').submodule_search_locations[0]) "
                           "+ '/halide_*.so')[0])"})
            : run_program({"sh", "-c", R"(command -v -- "$0")", program});
    return found.status == 0 ? found.out.substr(0, found.out.find('\n')) : "";
}

} // namespace

InstalledHalide InstalledHalide::in(const fs::path &folder) {
    if (!fs::exists(folder / "include/Halide.h")) {
        throw std::invalid_argument(folder.string() + " has no include/Halide.h");
    }
    const fs::path whole = fs::canonical(folder);
    for (const char *place : {"lib", "lib64", "src", "bin"}) {
        if (const fs::path library = whole / place / "libHalide.so"; fs::exists(library)) {
            return {whole / "include", library};
        }
    }
    throw std::invalid_argument(folder.string() + " has no libHalide.so in lib, lib64, src or bin");
}

InstalledHalide InstalledHalide::own() {
    Dl_info about{};
    dladdr(reinterpret_cast<void *>(&Halide::get_host_target), &about);
    return in(fs::canonical(about.dli_fname).parent_path().parent_path());
}

std::optional<InstalledHalide> InstalledHalide::used_by(const std::vector<std::string> &command) try {
    const std::string libraries = run_program({"ldd", "--", file_that_links_halide(command.at(0))}).out;
    std::smatch line;
    if (!std::regex_search(libraries, line, std::regex(R"(libHalide\.so[.0-9]* => (/.*) \(0x)"))) {
        return std::nullopt;
    }
    return in(fs::canonical(line[1].str()).parent_path().parent_path());
} catch (const std::system_error &) {
    return std::nullopt;
} catch (const std::invalid_argument &) {
    return std::nullopt;
}

std::string InstalledHalide::version() const {
    return version_in(read_file(include / "Halide.h").c_str());
}

std::string InstalledHalide::digest() const {
    return digest_of(read_file(include / "Halide.h"));
}

std::vector<std::string> InstalledHalide::environment() const {
    std::vector<std::string> all{
        before_what_is_in("LD_LIBRARY_PATH", library.parent_path()), "Halide_ROOT=" + folder().string(),
        halide_variable + ("=" + folder().string())};
    if (const std::optional<fs::path> packages = python_path_in(folder())) {
        all.push_back(before_what_is_in("PYTHONPATH", *packages));
    }
    return all;
}

std::string InstalledHalide::build(const fs::path &source, const fs::path &program) const {
    const Finished done = run_program(
        {"c++", "-std=c++17", "-w", "-I", include, fs::absolute(source), "-o", program, library, "-Xlinker",
         "-rpath", "-Xlinker", library.parent_path(), "-Wl,--allow-shlib-undefined,--disable-new-dtags"});
    return done.status == 0 ? "" : done.err.substr(0, 1500) + "\n";
}

} // namespace boundsmith
