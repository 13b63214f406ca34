// What every command needs before it starts.
#pragma once

#include "src/ir/halide_version.h"
#include "tools/cli/commands.h"
#include "verifier/prove/selection.h"
#include "verifier/smt/answer_cache.h"
#include "verifier/support/parallel.h"

#include <memory>

namespace boundsmith {

Selection selection_of(const CommonArguments &common);
std::unique_ptr<AnswerCache> open_cache(const CommonArguments &common);

// On standard error: a line that redraws itself on a terminal, and a line for each tenth otherwise.
class ProgressMeter {
public:
    explicit ProgressMeter(std::string doing);
    ProgressMeter(const ProgressMeter &) = delete;
    ProgressMeter &operator=(const ProgressMeter &) = delete;
    ~ProgressMeter();

    Progress callback();
    double seconds() const;

private:
    void show(size_t done, size_t total);

    std::string doing_;
    bool on_terminal_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    size_t tenths_shown_ = 0;
};

} // namespace boundsmith
