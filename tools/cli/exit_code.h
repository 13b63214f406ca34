#pragma once

#include <stdexcept>

namespace boundsmith {

// The last is what `git bisect run` takes for a commit to skip.
enum class ExitCode : int { all_holds = 0, finding = 1, bad_input = 2, undecided = 3, cannot_be_built = 125 };

// A finding outranks something undecided.
inline ExitCode exit_code(bool has_finding, bool has_undecided) {
    if (has_finding) {
        return ExitCode::finding;
    }
    return has_undecided ? ExitCode::undecided : ExitCode::all_holds;
}

// Its message is the whole of what the user is told.
class BadInput : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

} // namespace boundsmith
