// A fall-back is a safe form that is used in place of what a schedule asks for. It changes speed, never
// values.
#pragma once

#include <set>
#include <string>

namespace boundsmith {

// Hears those of one pipeline, on this thread, for as long as it lives.
class FallBacks {
public:
    using Listener = void (*)(const char *line);

    FallBacks(std::string pipeline, Listener listener);
    FallBacks(const FallBacks &) = delete;
    FallBacks &operator=(const FallBacks &) = delete;
    ~FallBacks();

    // As in "blur does not slide along out.s0.y" and "its region does not move steadily".
    static void note(const std::string &what, const std::string &why);

private:
    std::string pipeline_;
    Listener listener_;
    std::set<std::string> said_;
    FallBacks *outer_;
};

} // namespace boundsmith
