#pragma once

#include <Halide.h>

#include <future>

namespace boundsmith {

// Lets a recursion go as deep as its input does. Every so many levels it goes on in a new thread, for the
// sake of the stack that comes with one.
class DeepStack {
public:
    template <std::invocable Step>
    auto descend(Step step) {
        const Halide::Internal::ScopedValue<size_t> deeper(levels_, levels_ + 1);
        return levels_ % levels_per_stack != 0 ? step() : std::async(std::launch::async, step).get();
    }

private:
    static constexpr size_t levels_per_stack = 128;
    size_t levels_ = 0;
};

} // namespace boundsmith
