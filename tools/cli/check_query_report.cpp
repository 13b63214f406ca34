#include "tools/cli/check_result.h"
#include "tools/cli/fault_report.h"

#include <fmt/format.h>

#include <ranges>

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

std::string
entry_for(const char *heading, const Record &query, const IntervalVerdict &verdict, bool by_stock) {
    return fmt::format(
        "{}: {}\n{}", heading, place_of(query),
        verdict.interval.about.empty() ? "  " + verdict.reason + "\n" : describe(verdict, by_stock));
}

findings::Finding finding_of(const Record &query, const IntervalVerdict &verdict, bool by_stock) {
    const std::string about = verdict.interval.about.empty() ? "a query" : verdict.interval.about;
    findings::Finding finding{
        .kind = &findings::kinds::wrong_bound,
        .is_refuted = verdict.fault.has_value(),
        .func = verdict.interval.func,
        .place = verdict.interval.place.file.empty() ? query.place : verdict.interval.place,
        .summary = "could not confirm the bounds of " + about,
        .fix = "raise --rlimit, or give smaller limits in boundsmith.toml.",
        .detail = "  " + entry_for(verdict.fault ? "Refuted" : "Undecided", query, verdict, by_stock) +
                  harm_of(query, verdict)};
    if (verdict.fault) {
        std::vector<std::string> values;
        for (const Counterexample::Operand &operand : verdict.fault->example.operands) {
            values.push_back(operand.name + " = " + operand.value.to_string());
        }
        finding.summary = fmt::format(
            "the bounds of {} can be too narrow{}{}", about, values.empty() ? "" : ", as for ",
            fmt::join(values, ", "));
        finding.fix =
            by_stock
                ? fmt::format("Halide's rule for {} is wrong. Compile with the engine (boundsmith run), "
                              "or clamp that result.",
                              verdict.fault->operator_name)
                : "this is a fault of the engine's. Please report it.";
    }
    return finding;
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

    std::vector<findings::Finding> as_findings() const {
        std::vector<findings::Finding> found;
        for (const List *list : {&refuted_, &undecided_}) {
            for (const auto &[query, verdict] : list->entries) {
                if (verdict.interval.can_harm && !verdict.is_unfinished) {
                    found.push_back(finding_of(*query, verdict, by_stock_));
                }
            }
        }
        return found;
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
            // What can do harm is a finding, and is told of before this.
            const bool is_of_verdicts = list == &refuted_ || list == &undecided_;
            const auto rest = std::ranges::subrange(
                is_of_verdicts ? std::ranges::partition_point(list->entries, can_harm)
                               : list->entries.begin(),
                list->entries.end());
            for (auto [query, interval] : rest | std::views::take(most_shown)) {
                interval.fault = list == &refuted_ ? interval.fault : std::nullopt;
                text += "\n" + entry_for(list->heading, *query, interval, by_stock_) +
                        (is_of_verdicts ? harm_of(*query, interval) : "");
            }
            if (rest.size() > most_shown) {
                text += fmt::format(
                    "\n{}: {} more, which --json lists\n", list->heading, rest.size() - most_shown);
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

} // namespace

CheckResult result_of_queries(const std::vector<QueryVerdict> &verdicts, bool by_stock, uint64_t seen) {
    const CheckReport report(verdicts, by_stock);
    return {report.as_json(seen), report.as_findings(), {{"bounds", ""}}, report.as_text(seen)};
}

} // namespace boundsmith
