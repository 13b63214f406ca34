// How the fuzzer's workers and the recorder choose an engine, by way of the front library.
#pragma once

#include <functional>

namespace Halide {
class Module;
} // namespace Halide

namespace boundsmith {
class Observer;
} // namespace boundsmith

// `watcher`, unless it is null, follows the engine's rules on this thread.
extern "C" void boundsmith_steer(bool stock, boundsmith::Observer *watcher);

// The recorder's. Whether this run of a pass has the engine's repairs.
extern "C" bool boundsmith_repairs_pass(const char *name);

// The recorder's. A lowering that it keeps must be free of the sanitizer's checks, so it is done apart. Says
// whether it did that.
extern "C" bool boundsmith_lower_apart(const std::function<Halide::Module()> &lower);

// Called before each record is kept, so that one which is lost is missed.
extern "C" void boundsmith_count_a_record();

// One engine's function of the same name as this exported one.
extern "C" void *boundsmith_namesake(void *function, bool stock);
