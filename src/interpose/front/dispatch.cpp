#include "src/interpose/front/dispatch.h"

#include "src/interpose/front/loaded_halide.h"
#include "src/interpose/front/steering.h"
#include "src/interpose/front/tally.h"
#include "src/interpose/plugin.h"
#include "src/sanitizer/mode.h"

#include <dlfcn.h>

#include <atomic>
#include <filesystem>

namespace boundsmith {
namespace {

struct Libraries {
    void *halide = nullptr;
    void *engine = nullptr;
    void *recorder = nullptr;
    void *locator = nullptr;
    bool starts_with_stock = false;
};

Dl_info about(void *function) {
    Dl_info info{};
    dladdr(function, &info);
    return info;
}

Libraries load() {
    const std::optional<std::string> path = checked_halide();
    if (!path) {
        refuse("the Halide in this process is no shared libHalide, so the engine cannot check its version.");
    }
    // The engine names no Halide of its own. It binds to this one, which Python loads privately.
    Libraries loaded{dlopen(path->c_str(), RTLD_NOLOAD | RTLD_LAZY | RTLD_GLOBAL)};
    const char *choice = std::getenv(engine_variable);
    loaded.starts_with_stock = choice != nullptr && std::string_view(choice) == "stock";
    if (const char *asked_for = std::getenv(chosen_engine_variable);
        loaded.starts_with_stock && (asked_for == nullptr || std::string_view(asked_for) != "stock")) {
        std::fprintf(
            stderr,
            "boundsmith: %s=stock is set, so Halide's own bounds are in force, and not the engine's.\n",
            engine_variable);
    }
    const bool is_recorded = std::getenv(recorder_variable) != nullptr;
    if (loaded.starts_with_stock && !is_recorded && !sanitizer::is_asked_for()) {
        return loaded;
    }
    const auto beside_the_engine = [&](const char *name) {
        void *library = dlopen((engine_folder() / name).c_str(), RTLD_NOW);
        if (library == nullptr) {
            refuse_to_fit(*path, std::string("cannot load the engine: ") + dlerror());
        }
        return library;
    };
    loaded.engine = beside_the_engine(BOUNDSMITH_ENGINE_LIBRARY);
    loaded.recorder = is_recorded ? beside_the_engine(BOUNDSMITH_RECORDER_LIBRARY) : nullptr;
    if (!reinterpret_cast<bool (*)()>(dlsym(loaded.engine, "boundsmith_fits_halide"))()) {
        refuse_to_fit(*path, "differs from the release of Halide that the engine was built for");
    }
    loaded.locator = dlopen((engine_folder() / BOUNDSMITH_LOCATOR_LIBRARY).c_str(), RTLD_NOW | RTLD_GLOBAL);
    return loaded;
}

const Libraries &libraries() {
    static const Libraries loaded = load();
    return loaded;
}

void *find(void *library, const char *symbol) {
    void *address = dlsym(library, symbol);
    if (address == nullptr) {
        refuse(dlerror());
    }
    return address;
}

std::atomic<bool> is_steered_to_stock = false;

[[gnu::constructor]] void check_on_start() {
    engine_folder();
    if (!checked_halide()) {
        check_not_static();
    }
}

// A Halide that was loaded later, and never called, has not been looked at yet.
[[gnu::destructor]] void check_on_exit() {
    checked_halide();
}

} // namespace

void *in_halide(const char *symbol) {
    return find(libraries().halide, symbol);
}

void *in_engine(const char *symbol) {
    return find(libraries().engine, symbol);
}

bool is_engine_in_force() {
    return !libraries().starts_with_stock && !is_steered_to_stock;
}

bool is_sanitizing() {
    return libraries().engine != nullptr && sanitizer::is_asked_for();
}

bool has_recorder() {
    return libraries().recorder != nullptr;
}

void *in_recorder(const char *symbol) {
    return find(libraries().recorder, symbol);
}

void *in_locator(const char *symbol) {
    return libraries().locator != nullptr ? find(libraries().locator, symbol) : nullptr;
}

const char *symbol_of(void *function) {
    return about(function).dli_sname;
}

} // namespace boundsmith

void boundsmith_steer(bool stock, boundsmith::Observer *watcher) {
    static const auto observe =
        reinterpret_cast<decltype(&boundsmith_observe)>(boundsmith::in_engine("boundsmith_observe"));
    boundsmith::is_steered_to_stock = stock;
    observe(watcher);
}

void *boundsmith_namesake(void *function, bool stock) {
    return (stock ? boundsmith::in_halide : boundsmith::in_engine)(boundsmith::symbol_of(function));
}
