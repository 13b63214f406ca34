// How a worker of ours, which has the front library preloaded, changes engines between compiles.
#pragma once

namespace boundsmith {
class Observer;
} // namespace boundsmith

// `watcher`, unless it is null, follows the engine's rules on this thread.
extern "C" void boundsmith_steer(bool stock, boundsmith::Observer *watcher);
