// The queries behind the verdicts, for other solvers.
#pragma once

#include "verifier/prove/proof.h"

namespace boundsmith {

// One SMT-LIB script with all of a goal's queries, each marked with Z3's answer.
std::string script_of(const std::string &goal, const std::vector<Evidence> &evidence);

// Writes that script into `folder`, named after the goal. Throws std::system_error if it cannot.
void export_script(const std::filesystem::path &folder, const std::string &goal,
                   const std::vector<Evidence> &evidence);

size_t total_of(const std::map<std::string, size_t> &by_goal);

// Has cvc5 try each query that Z3 decided.
class Cvc5Recheck {
public:
    // Throws std::system_error if there is no cvc5 on the PATH.
    Cvc5Recheck();

    // Safe on many threads at once.
    void check(const std::string &goal, const std::vector<Evidence> &evidence);

    std::string version;
    size_t agreed = 0;
    // By goal. cvc5 ran out of time on these, or failed, so they rest on Z3 alone.
    std::map<std::string, size_t> undecided;
    std::map<std::string, size_t> disagreed;

private:
    std::mutex mutex_;
};

} // namespace boundsmith
