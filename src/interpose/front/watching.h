// How the recorder and the fuzzer's workers see what some of Halide's passes make, by way of the front
// library.
#pragma once

#include <Halide.h>

namespace boundsmith {

enum class WatchedPass : uint8_t { none, sliding_window, add_image_checks, storage_folding };

struct PassRun {
    WatchedPass pass;
    const Halide::Internal::Stmt &before;
    // Lowering goes on with whatever the watcher leaves here.
    Halide::Internal::Stmt &after;
    const std::map<std::string, Halide::Internal::Function> &funcs;
    // Null for a pass that is given none.
    const Halide::Internal::FuncValueBounds *values;
};

class PassWatcher {
public:
    virtual ~PassWatcher() = default;
    virtual void saw(const PassRun &run) = 0;
};

} // namespace boundsmith

// For the passes that run on this thread. Null ends it.
extern "C" void boundsmith_watch(boundsmith::PassWatcher *watcher);
