// What the front library asks of the engine's library, besides Halide's own symbols.
#pragma once

namespace boundsmith {
class Observer;
} // namespace boundsmith

extern "C" {

void boundsmith_observe(boundsmith::Observer *watcher);

bool boundsmith_fits_halide();
}
