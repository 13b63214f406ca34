#include "tools/cli/halide_builds.h"

#include "verifier/smt/answer_cache.h"
#include "verifier/support/files.h"
#include "verifier/support/installed_halide.h"
#include "verifier/support/process.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <z3.h>

#include <sstream>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

// The build leaves this beside the program, with the version and the digest of its Halide.
constexpr const char *label_file = "halide.txt";
// Only `setup` leaves this, once it has succeeded.
constexpr const char *stamp_file = "set-up";
constexpr const char *source_folder = "share/boundsmith/source";

struct Build {
    fs::path home;
    std::string version{};
    std::string digest{};
};

fs::path own_home() {
    return fs::read_symlink("/proc/self/exe").parent_path();
}

std::optional<Build> build_in(const fs::path &home) {
    if (!fs::exists(home / label_file) || !fs::exists(home / "boundsmith")) {
        return std::nullopt;
    }
    Build build{home};
    std::istringstream(read_file(home / label_file)) >> build.version >> build.digest;
    return build;
}

// The installation, or else the build folder. Empty if this program has been moved out of it.
fs::path own_prefix() {
    for (fs::path folder = own_home(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (fs::exists(folder / source_folder)) {
            return folder;
        }
    }
    return {};
}

// Each copy of the source has its own.
fs::path kept_builds() {
    constexpr size_t digits = 12;
    const fs::path source = fs::weakly_canonical(own_prefix() / source_folder);
    return fs::absolute(AnswerCache::default_folder()) / "builds" /
           digest_of(source.string()).substr(0, digits);
}

bool is_up_to_date(const fs::path &home) {
    if (!fs::exists(home / stamp_file)) {
        return false;
    }
    const fs::file_time_type made = fs::last_write_time(home / stamp_file);
    return std::ranges::all_of(
        std::array{"cmake", "fuzz", "rules", "src", "tools", "verifier"}, [&](const char *part) {
            return std::ranges::none_of(
                fs::recursive_directory_iterator(own_prefix() / source_folder / part),
                [&](const fs::directory_entry &file) {
                    return file.is_regular_file() && file.last_write_time() > made;
                });
        });
}

// This program's own comes first.
std::vector<Build> all_builds() {
    std::vector<fs::path> homes{own_home()};
    if (const fs::path prefix = own_prefix(); !prefix.empty()) {
        homes.insert(homes.end(), {prefix / "lib/boundsmith", prefix / "halide-19/lib/boundsmith"});
        std::error_code none_kept;
        std::ranges::copy_if(
            fs::directory_iterator(kept_builds(), none_kept), std::back_inserter(homes), is_up_to_date);
    }
    std::vector<Build> builds;
    for (const fs::path &home : homes) {
        const std::optional<Build> build = build_in(home);
        if (build && (builds.empty() || home != builds.front().home)) {
            builds.push_back(*build);
        }
    }
    return builds;
}

// A release may have been packaged with other comments in its header. A build for main keeps the whole
// header.
std::optional<Build> build_for(const InstalledHalide &halide, const std::vector<Build> &builds) {
    auto found = std::ranges::find(builds, halide.digest(), &Build::digest);
    if (found == builds.end()) {
        found = std::ranges::find_if(builds, [version = halide.version()](const Build &build) {
            return build.version == version && !fs::exists(build.home / "Halide.h");
        });
    }
    return found == builds.end() ? std::nullopt : std::optional(*found);
}

bool is_loaded(const InstalledHalide &halide) try {
    return fs::equivalent(InstalledHalide::own().library, halide.library);
} catch (const std::invalid_argument &) {
    return false;
}

fs::path z3_root() {
    Dl_info about{};
    dladdr(reinterpret_cast<void *>(&Z3_get_version), &about);
    return fs::canonical(about.dli_fname).parent_path().parent_path();
}

void run_cmake(std::vector<std::string> arguments, const std::string &failure) {
    const char *chosen = std::getenv("BOUNDSMITH_CMAKE");
    arguments.insert(arguments.begin(), chosen != nullptr ? chosen : "cmake");
    if (run_in_foreground(arguments, true) != 0) {
        throw BadInput(failure);
    }
}

void build_in_folder(const fs::path &home, const InstalledHalide &halide, unsigned jobs) {
    fs::create_directories(home);
    const std::unique_ptr<FILE, int (*)(FILE *)> lock(std::fopen((home / "lock").c_str(), "we"), std::fclose);
    if (!lock || flock(fileno(lock.get()), LOCK_EX) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write to " + home.string());
    }
    fmt::print(stderr, "Building in {}, which takes a few minutes the first time\n", home.string());
    fs::remove(home / stamp_file);
    const fs::file_time_type start = fs::file_time_type::clock::now();
    run_cmake(
        {"-S", fs::canonical(own_prefix() / source_folder), "-B", home, "--log-level=WARNING", "-Wno-dev",
         "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=-O1", "-DBOUNDSMITH_TESTS=OFF",
         "-DBOUNDSMITH_HALIDE_LIBRARY=" + halide.library.string(), "-DZ3_ROOT=" + z3_root().string()},
        "CMake could not configure the build");
    run_cmake({"--build", home, "--target", "boundsmith", "--parallel", std::to_string(jobs)},
              "Boundsmith does not compile against " + halide.folder().string() +
                  ". `audit --halide` and `bisect --halide` need no setup, and may still work with it");
    write_file(home / stamp_file, "");
    fs::last_write_time(home / stamp_file, start);
}

} // namespace

void hand_over(const std::string &chosen, const std::vector<std::string> &command,
               std::span<char *> arguments) {
    constexpr const char *handed_to = "BOUNDSMITH_HANDED_TO";
    const char *receiver = std::getenv(handed_to);
    const bool is_receiver = receiver != nullptr && receiver == std::to_string(getpid());
    if (chosen.empty() && command.empty()) {
        return;
    }
    const std::vector<Build> builds = all_builds();
    const std::optional<InstalledHalide> halide =
        !chosen.empty() ? InstalledHalide::in(chosen)
        : builds.size() > 1
            ? InstalledHalide::used_by(command)
            : std::nullopt;
    const std::optional<Build> build = halide ? build_for(*halide, builds) : std::nullopt;
    // If the command then loads a Halide that does not fit, the engine refuses it.
    if (!halide || (chosen.empty() && (!build || build->home == own_home()))) {
        return;
    }
    if (!build) {
        throw BadInput(fmt::format(
            "there is no build for Halide {} in {}, or it is out of date. Run: boundsmith setup --halide {}",
            halide->version(), chosen, chosen));
    }
    for (const std::string &setting : is_receiver ? std::vector<std::string>() : halide->environment()) {
        const size_t end = setting.find('=');
        setenv(setting.substr(0, end).c_str(), setting.substr(end + 1).c_str(), 1);
    }
    if (build->home == own_home() && is_loaded(*halide)) {
        return;
    }
    if (is_receiver) {
        throw BadInput(fmt::format(
            "{} does not load {}", (own_home() / "boundsmith").string(), halide->library.string()));
    }
    setenv(handed_to, std::to_string(getpid()).c_str(), 1);
    std::vector<char *> words(arguments.begin(), arguments.end());
    words.push_back(nullptr);
    execv((build->home / "boundsmith").c_str(), words.data());
    throw std::system_error(
        errno, std::generic_category(), "cannot run " + (build->home / "boundsmith").string());
}

ExitCode run_setup(const std::string &folder, unsigned jobs) {
    constexpr size_t digits = 12;
    const InstalledHalide halide = InstalledHalide::in(folder);
    const std::string digest = halide.digest();
    const std::vector<Build> builds = all_builds();
    if (std::ranges::count(builds, digest, &Build::digest) == 0) {
        if (own_prefix().empty()) {
            throw BadInput(std::string("setup needs Boundsmith's source, and there is no ") + source_folder +
                           " above " + own_home().string());
        }
        build_in_folder(kept_builds() / (halide.version() + "-" + digest.substr(0, digits)), halide, jobs);
    }
    fmt::print("Ready for Halide {} in {}. Give --halide {} to a command, or set {}.\n", halide.version(),
               folder, folder, halide_variable);
    return ExitCode::all_holds;
}

} // namespace boundsmith
