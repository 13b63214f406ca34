// When the solving in this process must stop: at a deadline, at a limit on memory, or on a signal. Whatever
// is not decided by then is undecided.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <thread>

namespace boundsmith {

// As in "the budget of 10 s ended". Empty while work may go on.
std::string reason_to_stop();
bool must_stop();
// It is safe in a signal handler.
void stop_for_a_signal();

// While it lives, work that must stop is interrupted by a call of this, from another thread.
class Interruptible {
public:
    explicit Interruptible(std::function<void()> interrupt);
    Interruptible(const Interruptible &) = delete;
    Interruptible &operator=(const Interruptible &) = delete;
    ~Interruptible();

private:
    std::list<std::function<void()>>::iterator own_;
};

// There is at most one. It also takes over SIGINT and SIGTERM, the first time that each comes.
class Budget {
public:
    // `tick` is called a few times a second, from another thread.
    Budget(std::optional<double> seconds, std::optional<uint64_t> bytes, std::function<void()> tick);

private:
    std::jthread watcher_;
};

} // namespace boundsmith
