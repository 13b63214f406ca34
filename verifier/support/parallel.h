#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace boundsmith {

// Told how many tasks are done, and how many are known of so far. Called from any thread.
using Progress = std::function<void(size_t done, size_t total)>;

// Runs task(0) to task(count - 1), started in that order. An exception from any is thrown here.
inline void in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)> &task) {
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        try {
            for (size_t i = next++; i < count; i = next++) {
                task(i);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    if (jobs == 1 || count == 1) {
        work();
        return;
    }
    std::vector<std::future<void>> workers;
    for (size_t i = 0; i < jobs && i < count; i++) {
        workers.push_back(std::async(std::launch::async, work));
    }
    for (std::future<void> &worker : workers) {
        worker.get();
    }
}

} // namespace boundsmith
