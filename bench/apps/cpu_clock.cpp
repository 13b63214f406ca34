// Preloaded into a generator, this makes the clocks that time lowering and bounds queries stand still while
// the process waits for a core.
#include <algorithm>
#include <chrono>
#include <ctime>

namespace {

using std::chrono::nanoseconds;

nanoseconds read(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

// Asking for processor time costs as much as a small query, so the wall clock fills in over spans too short
// to hide another process's turn.
nanoseconds processor_time() {
    constexpr std::chrono::microseconds short_span(200);
    thread_local nanoseconds wall_then, used_then, latest;
    nanoseconds since = read(CLOCK_MONOTONIC) - wall_then;
    if (since > short_span) {
        used_then = read(CLOCK_THREAD_CPUTIME_ID);
        wall_then = read(CLOCK_MONOTONIC);
        since = {};
    }
    latest = std::max(latest, used_then + since);
    return latest;
}

} // namespace

// NOLINTBEGIN(bugprone-std-namespace-modification)
std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
    return time_point(processor_time());
}

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
    return time_point(processor_time());
}
// NOLINTEND(bugprone-std-namespace-modification)
