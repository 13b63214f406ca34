#include "tools/cli/interposition.h"

#include "src/bounds/settings.h"
#include "src/ir/text.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

namespace boundsmith {
namespace {

int checked(int result, const std::string &doing) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), doing);
    }
    return result;
}

// A name for one of this process's open files that any other may use.
std::string path_of(int descriptor) {
    return fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

std::string front_library() {
    const std::string path =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(BOUNDSMITH_FRONT_LIBRARY);
    const int file = checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot open " + path);
    // LD_PRELOAD has no way to quote these.
    return path.find_first_of(" :") == std::string::npos ? path : path_of(file);
}

void choose(const char *variable, const std::string &value) {
    if (!value.empty()) {
        checked(setenv(variable, value.c_str(), 1), "setenv");
    }
}

void preload_the_engine(const EngineArguments &choices) {
    // Last, since a sanitizer's runtime insists on being first.
    const char *preloaded = std::getenv("LD_PRELOAD");
    choose("LD_PRELOAD", (preloaded == nullptr ? "" : preloaded + std::string(":")) + front_library());
    choose(engine_variable, choices.engine);
    choose(chosen_engine_variable, choices.engine);
    // A runtime that the program links still comes after a preloaded library. Ours replaces nothing of its.
    const char *asan = std::getenv("ASAN_OPTIONS");
    choose("ASAN_OPTIONS", "verify_asan_link_order=0" + (asan == nullptr ? "" : std::string(":") + asan));
    choose("BOUNDSMITH_CASTS", choices.casts);
    choose("BOUNDSMITH_VALUE_BOUNDS", choices.value_bounds);
    choose("BOUNDSMITH_VALUE_BUDGET", choices.value_budget);
}

} // namespace

const Tally &interpose(const EngineArguments &choices) {
    preload_the_engine(choices);
    const int file =
        checked(memfd_create("boundsmith tally", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create");
    checked(ftruncate(file, sizeof(Tally)), "ftruncate");
    checked(fcntl(file, F_ADD_SEALS, tally_seals), "fcntl");
    const void *tally = mmap(nullptr, sizeof(Tally), PROT_READ, MAP_SHARED, file, 0);
    checked(tally == MAP_FAILED ? -1 : 0, "mmap");
    choose(tally_variable, path_of(file));
    return *static_cast<const Tally *>(tally);
}

std::string no_query_from(const std::string &program) {
    return "no bounds query came: " + program +
           " compiled no pipeline with a shared libHalide, or dropped LD_PRELOAD";
}

std::string prepare_workers(EngineArguments choices) {
    choices.engine = "verified";
    preload_the_engine(choices);
    try {
        constexpr std::array names{"opaque", "automatic", "transparent"};
        return fmt::format(
            "--casts {} --value-bounds {} --value-budget {}", settings().casts_fit ? "assume-fit" : "wrap",
            names.at(static_cast<size_t>(settings().value_bounds)), settings().value_budget);
    } catch (const Halide::Error &error) {
        throw BadInput(gist_of(error));
    }
}

} // namespace boundsmith
