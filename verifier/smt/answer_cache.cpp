#include "verifier/smt/answer_cache.h"

#include "verifier/support/budget.h"
#include "verifier/support/files.h"

#include <fmt/format.h>

#include <chrono>

namespace boundsmith {
namespace {

// One "KEY ANSWER" to a line. A new format gets a new name, so releases can share a folder.
constexpr std::string_view file_name = "answers-v1.txt";

std::string key_of(const std::string &smtlib, Effort effort) {
    static const std::string version = solver_version();
    return digest_of(fmt::format("z3 {} {} {} {} {}\n{}", version, effort.resources, effort.preprocess,
                                 effort.seed, effort.older_arithmetic, smtlib));
}

} // namespace

AnswerCache::AnswerCache(const std::filesystem::path &folder) {
    const size_t key_size = digest_of("").size();
    std::ifstream stored(folder / file_name);
    bool ends_mid_line = false;
    // A line that was cut short by a crash or a full disk matches nothing, and is solved again.
    for (std::string line; std::getline(stored, line); ends_mid_line = stored.eof()) {
        for (const Answer answer : {Answer::unsat, Answer::sat, Answer::unknown}) {
            if (line.size() > key_size && line.substr(key_size + 1) == name_of(answer)) {
                answers_.emplace(line.substr(0, key_size), answer);
            }
        }
    }
    std::error_code shown_by_is_stored;
    std::filesystem::create_directories(folder, shown_by_is_stored);
    file_.open(folder / file_name, std::ios::app);
    if (ends_mid_line) {
        file_ << '\n';
    }
}

std::filesystem::path AnswerCache::default_folder() {
    for (const auto &[variable, below] :
         {std::pair{"BOUNDSMITH_CACHE", ""},
          {"XDG_CACHE_HOME", "boundsmith"},
          {"HOME", ".cache/boundsmith"}}) {
        const char *value = std::getenv(variable);
        if (value != nullptr && *value != '\0') {
            return std::filesystem::path(value) / below;
        }
    }
    return ".boundsmith-cache";
}

Answer AnswerCache::answer(const std::string &smtlib, Effort effort) {
    return answer(smtlib, effort, [&] { return answer_of(smtlib, effort); });
}

Answer AnswerCache::answer(const std::string &text, Effort effort, const std::function<Answer()> &solve) {
    const std::string key = key_of(text, effort);
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = answers_.find(key); found != answers_.end()) {
            recalled_++;
            return found->second;
        }
    }
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(effort.milliseconds);
    const Answer answer = must_stop() ? Answer::unknown : solve();
    if (answer == Answer::unknown && must_stop()) {
        return answer;
    }
    const bool timed_out =
        answer == Answer::unknown && effort.milliseconds != 0 && std::chrono::steady_clock::now() >= deadline;
    solved_++;
    const std::scoped_lock lock(mutex_);
    answers_.emplace(key, answer);
    // A machine that is less busy may do better.
    if (!timed_out) {
        // One write to a line, so that two runs can share the file.
        file_ << fmt::format("{} {}\n", key, name_of(answer)) << std::flush;
    }
    return answer;
}

} // namespace boundsmith
