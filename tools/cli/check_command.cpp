#include "fuzz/campaign/witness_runner.h"
#include "src/sanitizer/mode.h"
#include "tools/cli/check_pipeline_report.h"
#include "tools/cli/colour.h"
#include "tools/cli/fault_report.h"
#include "tools/cli/interposition.h"
#include "tools/cli/setup.h"
#include "verifier/check/pipeline_check.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

// The passes whose answers become allocations, and regions of inputs.
bool sizes_buffers(const Record &query) {
    return (query.kind.ends_with("_required") || query.kind.ends_with("_touched")) &&
           (query.pass == "bounds_inference" || query.pass == "allocation_bounds_inference" ||
            query.pass == "add_image_checks");
}

std::string harm_of(const Record &query, const IntervalVerdict &verdict) {
    if (!verdict.interval.can_harm) {
        return "  It can do no harm: it reaches no index and no size.\n";
    }
    const char *why =
        sizes_buffers(query) ? "it gives a buffer its size"
        : query.kind == "compute_function_value_bounds"
            ? "those values reach an index"
            : "Halide compiles the pipeline by it";
    return verdict.fault ? fmt::format("  It can do harm: {}.\n", why) : "";
}

class CheckReport {
public:
    CheckReport(const std::vector<QueryVerdict> &verdicts, bool by_stock)
        : by_stock_(by_stock), distinct_(verdicts.size()) {
        for (const QueryVerdict &verdict : verdicts) {
            counts_.at(static_cast<size_t>(verdict.soundness))++;
            looser_ += verdict.is_looser ? 1 : 0;
            if (!verdict.record.obstacle.empty()) {
                add(undecided_, verdict.record, {.reason = verdict.record.obstacle},
                    verdict.record.pass + verdict.record.obstacle);
            }
            for (const IntervalVerdict &interval : verdict.intervals) {
                file(verdict.record, interval);
            }
        }
        for (List *list : {&refuted_, &undecided_}) {
            std::ranges::stable_partition(list->entries, can_harm);
        }
    }

    bool has_a_harmful(Soundness soundness) const {
        return std::ranges::any_of(
            (soundness == Soundness::refuted ? refuted_ : undecided_).entries, can_harm);
    }

    size_t count(Soundness soundness) const { return counts_.at(static_cast<size_t>(soundness)); }

    Json as_json(uint64_t seen) const {
        Json result{
            {"summary",
             {{"seen", seen},
              {"distinct", distinct_},
              {"confirmed", count(Soundness::confirmed)},
              {"looser", looser_},
              {"refuted", count(Soundness::refuted)},
              {"undecided", count(Soundness::undecided)}}}};
        for (const List *list : {&refuted_, &undecided_, &refused_, &enlarged_}) {
            result[list->key] = Json::array();
            for (const auto &[query, interval] : list->entries) {
                result[list->key].push_back(to_json(*query, interval));
            }
        }
        result["lifted"] = Json::array();
        for (const auto &[read, func] : lifted_) {
            result["lifted"].push_back({{"read", read}, {"func", func}});
        }
        return result;
    }

    std::string as_text(uint64_t seen) const {
        constexpr size_t most_shown = 20;
        std::string text;
        for (const List *list : {&refuted_, &undecided_, &refused_, &enlarged_}) {
            for (size_t i = 0; i < std::min(list->entries.size(), most_shown); i++) {
                auto [query, interval] = list->entries[i];
                interval.fault = list == &refuted_ ? interval.fault : std::nullopt;
                text += fmt::format(
                    "\n{}: {}\n{}", list->heading, place_of(*query),
                    interval.interval.about.empty()
                        ? "  " + interval.reason + "\n"
                        : describe(interval, by_stock_));
                text += list == &refuted_ || list == &undecided_ ? harm_of(*query, interval) : "";
            }
            if (list->entries.size() > most_shown) {
                text += fmt::format(
                    "\n{}: {} more, which --json lists\n", list->heading, list->entries.size() - most_shown);
            }
        }
        for (const auto &[read, func] : lifted_) {
            text += fmt::format(
                "\nLifted into a bound of {}: {}. The input needs a valid host copy, in a "
                "bounds query too.\n",
                func, read);
        }
        text += fmt::format(
            "\nboundsmith: {} queries, {} distinct: {} confirmed, of which {} {} looser than {}; {} refuted; "
            "{} undecided\n",
            seen, distinct_, count(Soundness::confirmed), looser_, looser_ == 1 ? "is" : "are",
            by_stock_ ? "ours" : "stock's", count(Soundness::refuted), count(Soundness::undecided));
        return text +
               fmt::format("boundsmith: where stock accepts, the engine would refuse {} and enlarge {}\n",
                           refused_.entries.size(), counted(enlarged_.entries.size(), "region"));
    }

private:
    struct List {
        const char *key;
        const char *heading;
        std::vector<std::pair<const Record *, IntervalVerdict>> entries{};
        std::set<std::string> told{};
    };

    static bool can_harm(const std::pair<const Record *, IntervalVerdict> &entry) {
        return entry.second.interval.can_harm;
    }

    // Several passes ask about one access, and it is told of once.
    static void
    add(List &list, const Record &query, const IntervalVerdict &interval, const std::string &key) {
        if (list.told.insert(key).second) {
            list.entries.emplace_back(&query, interval);
        }
    }

    void file(const Record &query, const IntervalVerdict &verdict) {
        const ClaimedInterval &interval = verdict.interval;
        if (verdict.soundness != Soundness::confirmed) {
            add(verdict.fault ? refuted_ : undecided_, query, verdict,
                interval.about + (verdict.fault ? verdict.fault->operator_name : query.pass) +
                    (interval.can_harm ? "" : " harmless"));
        }
        if (!sizes_buffers(query)) {
            return;
        }
        const bool stock_accepts = by_stock_ ? interval.is_bounded : interval.is_other_bounded;
        const bool ours_accepts = by_stock_ ? interval.is_other_bounded : interval.is_bounded;
        if (stock_accepts && !ours_accepts) {
            add(refused_, query, verdict, interval.about);
        } else if (stock_accepts && (by_stock_ ? verdict.is_narrower : verdict.is_wider)) {
            add(enlarged_, query, verdict, interval.about);
        }
        for (const std::string &read : interval.lifted) {
            lifted_.emplace(read, interval.func);
        }
    }

    bool by_stock_;
    size_t distinct_;
    std::array<size_t, 3> counts_{};
    size_t looser_ = 0;
    List refuted_{"refuted", "Refuted"};
    List undecided_{"undecided", "Undecided"};
    List refused_{"refused", "The engine would refuse"};
    List enlarged_{"enlarged", "The engine would enlarge"};
    std::set<std::pair<std::string, std::string>> lifted_;
};

struct Checked {
    Json json;
    std::string text;
    bool is_refuted;
    bool is_undecided;
};

Checked check_queries(const std::vector<QueryVerdict> &verdicts, bool stock, uint64_t seen) {
    const CheckReport report(verdicts, stock);
    return {report.as_json(seen), report.as_text(seen), report.has_a_harmful(Soundness::refuted),
            report.has_a_harmful(Soundness::undecided)};
}

Checked check_pipelines(const std::vector<PipelineProof> &proofs) {
    Checked checked{to_json(proofs), describe(proofs), false, false};
    for (const PipelineProof &proof : proofs) {
        checked.is_refuted |= proof.is_refuted();
        checked.is_undecided |= !proof.faults.empty();
    }
    return checked;
}

// Why the command may have had more to check than was recorded. Empty if it cannot.
std::string reason_for_more(const RecordedRun &done, std::chrono::seconds limit, uint64_t lost) {
    if (done.ending.has_timed_out) {
        return fmt::format("ran past the time limit of {} s, which --timeout sets", limit.count());
    }
    if (done.ending.status != 0) {
        return describe_status(done.ending.status);
    }
    return done.has_left_a_process ? "left a process running"
           : lost != 0             ? "lost " + counted(lost, "record")
                                   : "";
}

void warn_of_unused_names(const std::vector<std::string> &accepted,
                          const std::vector<PipelineProof> &proofs) {
    std::set<std::string> unused(accepted.begin(), accepted.end());
    for (const PipelineProof &proof : proofs) {
        for (const CallerCondition &condition : proof.conditions) {
            unused.erase(condition.name);
            unused.erase(condition.kind);
        }
    }
    for (const std::string &name : unused) {
        fmt::print(stderr, "boundsmith: --assume {} names no condition of these pipelines\n", name);
    }
}

} // namespace

ExitCode run_check(const CommonArguments &common, const CheckArguments &arguments) {
    const bool stock = arguments.engine.engine == "stock";
    // What is proved is the pipeline as it will ship.
    unsetenv(sanitizer::mode_variable);
    const Tally &tally = interpose(arguments.engine);
    const std::chrono::seconds limit(arguments.timeout);
    const RecordedCommand recorder(arguments.command);
    const RecordedRun done = recorder.run(
        {.depth = arguments.pipeline ? Orders::Depth::lowerings : Orders::Depth::check,
         .stock = stock,
         .judges_stock = stock},
        limit, common.json ? Streams::output_to_errors : Streams::inherited);
    const std::string &name = arguments.command.front();
    const std::set<std::filesystem::path> lowerings = recorded_lowerings(recorder);
    const uint64_t kept = done.lines + lowerings.size();
    const std::string end = reason_for_more(done, limit, std::max<uint64_t>(tally.records, kept) - kept);
    const uint64_t seen = tally.queries;
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    const Solver solver{*cache, common.resources != 0 ? common.resources : check_resources};
    const std::vector<PipelineProof> proofs =
        arguments.pipeline
            ? prove_lowerings(
                  lowerings, fuzz::witness_runner(stock),
                  {.solver = solver,
                   .jobs = common.jobs,
                   .accepted = {arguments.assumed.begin(), arguments.assumed.end()}})
            : std::vector<PipelineProof>();
    if (done.records.empty() && proofs.empty()) {
        throw BadInput(
            (seen > 0 && arguments.pipeline
                 ? name + " lowered no pipeline to the end"
                 : no_query_from(name)) +
            (end.empty() ? "" : "; it " + end));
    }
    const Checked checked =
        arguments.pipeline
            ? check_pipelines(proofs)
            : check_queries(decide(done.records, stock, solver, common.jobs), stock, seen);
    if (common.json) {
        Json result{
            {"format", 1},
            {"engine", arguments.engine.engine},
            {"command", {{"status", done.ending.status}, {"timed_out", done.ending.has_timed_out}}},
            {"complete", end.empty()}};
        result.update(checked.json);
        print_json(result);
    } else {
        print_verdicts(stderr, checked.text);
    }
    warn_of_unused_names(arguments.assumed, proofs);
    if (!end.empty()) {
        fmt::print(stderr, "boundsmith: {} {}, so it may have more {} than these\n", name, end,
                   arguments.pipeline ? "pipelines" : "queries");
    }
    return exit_code(checked.is_refuted, checked.is_undecided || !end.empty());
}

} // namespace boundsmith
