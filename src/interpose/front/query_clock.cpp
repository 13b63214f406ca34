#include "src/interpose/front/query_clock.h"

#include "src/interpose/front/steering.h"
#include "src/interpose/front/tally.h"

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <string_view>

namespace boundsmith {
namespace {

// Null outside `boundsmith run`, and once that has ended.
Tally *map_tally() {
    const char *path = std::getenv(tally_variable);
    const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
    // Only that file is sealed, so a reused path is never written to.
    const bool is_tally = file >= 0 && fcntl(file, F_GET_SEALS) == tally_seals;
    void *mapped =
        is_tally ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (file >= 0) {
        close(file);
    }
    return mapped == MAP_FAILED ? nullptr : static_cast<Tally *>(mapped);
}

Tally *shared_tally() {
    static Tally *const tally = map_tally();
    return tally;
}

// Gives whether it was running.
bool set_running(bool is_running) {
    using Clock = std::chrono::steady_clock;
    static thread_local bool runs = false;
    static thread_local Clock::time_point since;
    if (runs == is_running || shared_tally() == nullptr) {
        return runs;
    }
    const Clock::time_point now = Clock::now();
    if (runs) {
        shared_tally()->nanoseconds += static_cast<uint64_t>(std::chrono::nanoseconds(now - since).count());
    }
    since = now;
    runs = is_running;
    return !is_running;
}

} // namespace

QueryClock::QueryClock(bool is_running) : was_running_(set_running(is_running)) {}

QueryClock::~QueryClock() {
    set_running(was_running_);
}

void QueryClock::count_a_query() const {
    if (!was_running_ && shared_tally() != nullptr) {
        shared_tally()->queries++;
    }
}

void tally_fall_back(const char *line) {
    if (Tally *tally = shared_tally()) {
        if (const uint64_t index = tally->fall_back_count++; index < tally->fall_backs.size()) {
            Tally::Line &kept = tally->fall_backs.at(index);
            std::string_view(line).copy(kept.data(), kept.size() - 1);
        }
    }
}

} // namespace boundsmith

void boundsmith_count_a_record() {
    if (boundsmith::Tally *tally = boundsmith::shared_tally()) {
        tally->records++;
    }
}
