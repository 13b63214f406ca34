// Finds the queries whose answers decide whether a command fails.
#pragma once

#include "verifier/check/recorded_run.h"

#include <regex>

namespace boundsmith {

struct BisectionOptions {
    // If there is one, a run fails just when a line of its output matches.
    std::optional<std::regex> fails_if;
    // A choice of engines passes only if this many runs do.
    unsigned repeat = 1;
    std::chrono::seconds limit{600};
    // Told of each run as it starts.
    std::function<void(size_t run)> progress = [](size_t) {};

    // How a run failed. Empty if it passed.
    std::string failure_of(const Ending &ending) const;
};

struct Bisection {
    enum class Result : uint8_t { found, passes_with_both, fails_with_both, flaky, no_queries };

    struct Culprit {
        Record query;
        // Both engines' answers: for this query, or for all of its unit.
        std::vector<Record> evidence;

        bool is_unit() const { return query.id == query.unit; }
    };

    Result result = Result::found;
    // How it fails with each engine. Empty if it passes.
    std::string with_stock;
    std::string with_verified;
    // The end of what a failing run printed.
    std::string output;
    size_t queries = 0;
    size_t runs = 0;
    std::vector<Culprit> culprits;

    bool stock_fails() const { return !with_stock.empty(); }
};

Bisection bisect(const std::vector<std::string> &command, const BisectionOptions &options);

} // namespace boundsmith
