// What either form of `check` has come to.
#pragma once

#include "tools/cli/output.h"
#include "tools/findings/finding.h"
#include "verifier/check/pipeline_check.h"
#include "verifier/check/verdicts.h"

#include <nlohmann/json.hpp>

namespace boundsmith {

struct CheckResult {
    Json json;
    std::vector<findings::Finding> findings;
    std::vector<findings::Subject> subjects;
    // What follows the findings in the report.
    std::string summary;
};

CheckResult result_of_queries(const std::vector<QueryVerdict> &verdicts, bool by_stock, uint64_t seen);
CheckResult result_of_pipelines(const std::vector<CheckedPipeline> &pipelines, bool by_stock);

} // namespace boundsmith
