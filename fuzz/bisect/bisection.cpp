#include "fuzz/bisect/bisection.h"

#include <fmt/format.h>

#include <sstream>

namespace boundsmith {
namespace {

using Ids = std::set<uint64_t>;
using Result = Bisection::Result;

class Bisector {
public:
    Bisector(const std::vector<std::string> &command, BisectionOptions options)
        : recorder_(command), options_(std::move(options)) {
        // Fresh heap memory then holds the same wild value in every run.
        setenv("MALLOC_PERTURB_", "170", 0);
        setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 0);
    }

    Bisection run() && {
        const auto start = std::chrono::steady_clock::now();
        const Trial stock = attempt({.stock = true}, true);
        const auto middle = std::chrono::steady_clock::now();
        const Trial verified = attempt({.stock = false}, true);
        const auto passing_time = stock.fails() ? std::chrono::steady_clock::now() - middle : middle - start;
        found_.with_stock = stock.failure;
        found_.with_verified = verified.failure;
        const Trial &failing = stock.fails() ? stock : verified;
        found_.output = failing.output;
        found_.queries = failing.records.size();
        if (stock.records.empty() && verified.records.empty()) {
            found_.result = Result::no_queries;
        } else if (stock.fails() == verified.fails()) {
            found_.result =
                !stock.fails() ? Result::passes_with_both
                : stock.is_steady && verified.is_steady
                    ? Result::fails_with_both
                    : Result::flaky;
        } else {
            // A hang need not be waited out each time.
            options_.limit = std::min(
                options_.limit,
                std::chrono::ceil<std::chrono::seconds>(20 * passing_time) + std::chrono::seconds(20));
            found_.result = isolate(failing.records) && gather_evidence() ? Result::found : Result::flaky;
        }
        if (found_.result != Result::found) {
            found_.culprits.clear();
        }
        return std::move(found_);
    }

private:
    struct Trial {
        std::string failure;
        // Whether every repeat failed.
        bool is_steady = true;
        std::vector<Record> records;
        std::string output;

        bool fails() const { return !failure.empty(); }
    };

    Trial attempt(const Orders &orders, bool counts_failures = false) {
        constexpr size_t most_shown = 600;
        Trial trial;
        for (unsigned i = 0; i < options_.repeat && (counts_failures || !trial.fails()); i++) {
            options_.progress(++found_.runs);
            RecordedRun done = recorder_.run(orders, options_.limit, Streams::captured);
            const std::string failure = options_.failure_of(done.ending);
            trial.is_steady &= !failure.empty();
            if (!trial.fails()) {
                const std::string &output = done.ending.output;
                trial = {failure, trial.is_steady, std::move(done.records),
                         output.substr(output.size() - std::min(output.size(), most_shown))};
            }
        }
        return trial;
    }

    Orders swapping(const Ids &ids) const { return {.stock = found_.stock_fails(), .exceptions = ids}; }
    Orders keeping(const Ids &ids) const { return {.stock = !found_.stock_fails(), .exceptions = ids}; }

    // Swapping an answer changes the queries after it, but not those before. So the search is for the
    // longest run of first queries that the failing engine may keep. The next one is a culprit. With that one
    // swapped the later queries are listed anew, and so on until the command passes.
    bool isolate(std::vector<Record> queries) {
        constexpr size_t most_culprits = 64;
        Ids swapped;
        Ids cleared;
        while (swapped.size() < most_culprits) {
            std::erase_if(queries, [&](const Record &query) {
                return swapped.contains(query.id) || cleared.contains(query.id);
            });
            if (queries.empty()) {
                return false;
            }
            size_t passes = 0;
            for (size_t fails = queries.size(); fails - passes > 1;) {
                const size_t middle = (passes + fails) / 2;
                Ids kept = cleared;
                for (size_t i = passes; i < middle; i++) {
                    kept.insert(queries[i].id);
                }
                if (attempt(keeping(kept)).fails()) {
                    fails = middle;
                } else {
                    passes = middle;
                    cleared = kept;
                }
            }
            swapped.insert(queries[passes].id);
            found_.culprits.push_back({queries[passes], {}});
            Trial rest = attempt(swapping(swapped));
            if (!rest.fails()) {
                return true;
            }
            queries = std::move(rest.records);
        }
        return false;
    }

    // With only the earlier culprits swapped it must fail, and that run shows the next one. With all of them
    // it must pass.
    bool gather_evidence() {
        Ids swapped;
        for (Bisection::Culprit &culprit : found_.culprits) {
            Orders orders = swapping(swapped);
            orders.depth = Orders::Depth::explain;
            orders.judges_stock = orders.stock;
            orders.explained = {culprit.query.id};
            Trial shown = attempt(orders);
            if (!shown.fails()) {
                return false;
            }
            culprit.evidence = std::move(shown.records);
            swapped.insert(culprit.query.id);
        }
        return !attempt(swapping(swapped)).fails();
    }

    RecordedCommand recorder_;
    BisectionOptions options_;
    Bisection found_;
};

} // namespace

std::string BisectionOptions::failure_of(const Ending &ending) const {
    if (!fails_if) {
        return ending.has_timed_out ? fmt::format("ran past the time limit of {} s", limit.count())
               : ending.status == 0
                   ? ""
                   : describe_status(ending.status);
    }
    std::istringstream lines(ending.output);
    for (std::string line; std::getline(lines, line);) {
        // A longer line could overflow the matcher's stack.
        line.resize(std::min<size_t>(line.size(), 4096));
        if (std::regex_search(line, *fails_if)) {
            return fmt::format("printed {:?}", line.substr(0, 200));
        }
    }
    return "";
}

Bisection bisect(const std::vector<std::string> &command, const BisectionOptions &options) {
    return Bisector(command, options).run();
}

} // namespace boundsmith
