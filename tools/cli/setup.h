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

// Throws BadInput unless a report could be written to this file. An empty name is of no file.
void need_a_place_for(const std::string &flag, const std::filesystem::path &file);

// On standard error: a bar that redraws itself on a terminal. Elsewhere it is a line for each tenth, or with
// `pause` one each time that has passed.
class ProgressMeter {
public:
    explicit ProgressMeter(std::string doing, std::optional<std::chrono::seconds> pause = std::nullopt);
    ProgressMeter(const ProgressMeter &) = delete;
    ProgressMeter &operator=(const ProgressMeter &) = delete;
    ~ProgressMeter() { end(); }

    Progress callback();
    // Shows the time going by, once there has been any progress.
    void refresh();
    void end();
    double seconds() const;

private:
    std::string doing_;
    std::optional<std::chrono::seconds> pause_;
    bool on_terminal_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    size_t done_ = 0;
    size_t total_ = 0;
    // Tenths, or pauses.
    size_t lines_due_ = 0;
};

} // namespace boundsmith
