// What the front library asks of the engine's library, besides Halide's own symbols.
#pragma once

#include <Halide.h>

#include <functional>

namespace boundsmith {
class Observer;
} // namespace boundsmith

extern "C" {

void boundsmith_observe(boundsmith::Observer *watcher);

// Whether the loaded Halide numbers its intrinsics as the headers did. Builds between releases may not.
bool boundsmith_fits_halide();

// Runs a pass of Halide's. If it refuses an unbounded access, its error gains the reason.
void boundsmith_explaining(const Halide::Internal::FuncValueBounds &values,
                           const std::function<void()> &pass);
}
