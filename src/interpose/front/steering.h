// How the fuzzer's workers and the recorder choose an engine, by way of the front library.
#pragma once

namespace boundsmith {
class Observer;
} // namespace boundsmith

// `watcher`, unless it is null, follows the engine's rules on this thread.
extern "C" void boundsmith_steer(bool stock, boundsmith::Observer *watcher);

// One engine's function of the same name as this exported one.
extern "C" void *boundsmith_namesake(void *function, bool stock);
