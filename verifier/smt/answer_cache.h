// Remembers the solver's answers, by the query's text, the effort allowed and the solver's version.
#pragma once

#include "verifier/smt/solver.h"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <unordered_map>

namespace boundsmith {

class AnswerCache {
public:
    // Lasts for this run only.
    AnswerCache() = default;
    // Also reads and extends a file in `folder`. If that cannot be written, is_stored() says so.
    explicit AnswerCache(const std::filesystem::path &folder);

    // $BOUNDSMITH_CACHE, or else the user's cache folder.
    static std::filesystem::path default_folder();

    Answer answer(const std::string &smtlib, Effort effort);
    // For a question of another kind, whose text holds all that its answer depends on.
    Answer answer(const std::string &text, Effort effort, const std::function<Answer()> &solve);

    bool is_stored() const { return file_.is_open(); }
    size_t solved() const { return solved_; }
    size_t recalled() const { return recalled_; }

private:
    std::mutex mutex_;
    std::unordered_map<std::string, Answer> answers_;
    std::ofstream file_;
    std::atomic<size_t> solved_ = 0;
    std::atomic<size_t> recalled_ = 0;
};

} // namespace boundsmith
