#include "verifier/support/budget.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>

namespace boundsmith {
namespace {

std::atomic<bool> is_stopped = false;
// For the two below.
std::mutex budget_mutex;
std::string limit_reached;
std::list<std::function<void()>> interrupts;

uint64_t bytes_in_pages(long pages) {
    return static_cast<uint64_t>(pages) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

uint64_t resident_bytes() {
    long all = 0;
    long resident = 0;
    std::ifstream("/proc/self/statm") >> all >> resident;
    return bytes_in_pages(resident);
}

void watch_limits(const std::stop_token &done, std::optional<double> seconds, uint64_t bytes,
                  const std::function<void()> &tick) {
    const auto start = std::chrono::steady_clock::now();
    std::condition_variable_any nobody;
    for (std::unique_lock lock(budget_mutex); !done.stop_requested();) {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        if (const bool is_late = seconds && spent.count() >= *seconds;
            !is_stopped && (is_late || resident_bytes() > bytes)) {
            limit_reached = is_late ? fmt::format("the budget of {} s ended", *seconds)
                                    : fmt::format("the memory limit of {} MiB was reached", bytes >> 20U);
            is_stopped = true;
        }
        for (const std::function<void()> &interrupt : interrupts) {
            is_stopped ? interrupt() : void();
        }
        tick();
        nobody.wait_for(lock, done, std::chrono::milliseconds(100), [] { return false; });
    }
}

} // namespace

std::string reason_to_stop() {
    const std::scoped_lock lock(budget_mutex);
    return is_stopped && limit_reached.empty() ? "the check was interrupted" : limit_reached;
}

bool must_stop() {
    return is_stopped;
}

void stop_for_a_signal() {
    is_stopped = true;
}

Interruptible::Interruptible(std::function<void()> interrupt) {
    const std::scoped_lock lock(budget_mutex);
    own_ = interrupts.insert(interrupts.end(), std::move(interrupt));
}

Interruptible::~Interruptible() {
    const std::scoped_lock lock(budget_mutex);
    interrupts.erase(own_);
}

Budget::Budget(std::optional<double> seconds, std::optional<uint64_t> bytes, std::function<void()> tick) {
    struct sigaction once{};
    once.sa_handler = [](int /*number*/) { stop_for_a_signal(); };
    once.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &once, nullptr);
    sigaction(SIGTERM, &once, nullptr);
    // The thread that runs the user's command must get the signals, to pass them on.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    watcher_ = std::jthread(
        watch_limits, seconds, bytes.value_or(bytes_in_pages(sysconf(_SC_PHYS_PAGES)) / 2), std::move(tick));
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace boundsmith
