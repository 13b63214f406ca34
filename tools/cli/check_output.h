// From what `check` has found to its reports and its exit status.
#pragma once

#include "tools/cli/check_result.h"
#include "tools/cli/commands.h"
#include "tools/findings/baseline.h"
#include "tools/findings/project_settings.h"

namespace boundsmith {

class CheckOutput {
public:
    // Throws now for a file that it could not read or write, and not after the work.
    CheckOutput(const CheckArguments &arguments, const findings::ProjectSettings &settings);

    ExitCode give(CheckResult result, bool as_json, double seconds);

private:
    std::string text_of(const CheckResult &result, std::span<const findings::Baseline::Entry> stale) const;
    void write_baseline(CheckResult &result);

    const CheckArguments &arguments_;
    const findings::ProjectSettings &settings_;
    findings::Baseline baseline_;
};

} // namespace boundsmith
