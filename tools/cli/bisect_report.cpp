#include "tools/cli/bisect_report.h"

#include "fuzz/campaign/standalone.h"
#include "tools/cli/colour.h"
#include "tools/cli/fault_report.h"
#include "tools/findings/finding.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

using Result = Bisection::Result;

struct Explanation {
    // "unsound", "looser", "shaped differently", "clamp pass", "pass" or "undecided".
    std::string kind;
    Record query;
    std::optional<IntervalVerdict> interval;
    std::vector<std::string> index_funcs;
};

// What an interval says of a failure, the most telling first.
int rank_of(const IntervalVerdict &verdict, const Record &query) {
    const bool is_refusal =
        !verdict.interval.is_bounded && verdict.interval.is_other_bounded && query.kind.starts_with("box");
    return verdict.fault                               ? 0
           : is_refusal                                ? 1
           : verdict.soundness == Soundness::undecided ? 2
           : (verdict.is_wider && !verdict.is_narrower) ||
                   (query.is_looser && !query.obligations.empty() &&
                    !query.obligations.front().analysis.empty())
               ? 3
               : 4;
}

std::vector<Explanation>
explain(const Bisection::Culprit &culprit, const std::vector<QueryVerdict> &verdicts) {
    if (culprit.query.kind == pass_kind) {
        return {{pass_kind, culprit.query, std::nullopt, {}}};
    }
    std::multimap<int, Explanation> ranked;
    std::set<std::string> operators;
    std::vector<std::string> index_funcs;
    SourceLine of_an_index;
    for (const QueryVerdict &verdict : verdicts) {
        of_an_index = verdict.record.index_funcs.empty() ? of_an_index : verdict.record.place;
        index_funcs.insert(
            index_funcs.end(), verdict.record.index_funcs.begin(), verdict.record.index_funcs.end());
        for (const IntervalVerdict &interval : verdict.intervals) {
            constexpr std::array kinds{"unsound", "looser", "undecided", "looser", "shaped differently"};
            const int rank = rank_of(interval, verdict.record);
            if (interval.differs &&
                (!interval.fault || operators.insert(interval.fault->operator_name).second)) {
                ranked.emplace(
                    rank, Explanation{kinds.at(static_cast<size_t>(rank)), verdict.record, interval, {}});
            }
        }
    }
    // With no interval wrong and nothing refused, what is left of the unit is the clamp pass.
    if ((ranked.empty() || ranked.begin()->first > 1) && !index_funcs.empty()) {
        return {{"clamp pass",
                 {.kind = "clamp_unsafe_accesses", .pass = "clamp_unsafe_accesses", .place = of_an_index},
                 std::nullopt,
                 index_funcs}};
    }
    if (ranked.empty()) {
        const bool is_open = verdicts.empty() || verdicts.front().soundness == Soundness::undecided;
        return {{is_open ? "undecided" : "shaped differently", culprit.query, std::nullopt, {}}};
    }
    std::vector<Explanation> told;
    for (const auto &[rank, explanation] : ranked) {
        if (told.empty() || rank == 0) {
            told.push_back(explanation);
        }
    }
    return told;
}

Json json_of(const Explanation &told) {
    Json fields = told.interval ? to_json(told.query, *told.interval)
                                : Json{{"pass", told.query.pass}, {"query", told.query.kind}};
    fields["kind"] = told.kind;
    fields["index_funcs"] = told.index_funcs;
    return fields;
}

void write_files(const Fault &fault, bool by_stock, const std::filesystem::path &stem) {
    std::filesystem::create_directories(stem.parent_path());
    const auto &[problem, values, scoped] = fault.reproducer;
    const fuzz::Finding finding{
        {by_stock ? "stock" : "verified", fault.operator_name},
        {fuzz::ExpressionCase{problem, values, scoped}, by_stock ? "stock" : "verified"},
        {fuzz::Symptom::outside_interval, "", fault.example.expression}};
    if (fault.is_of_bounds) {
        write_file(stem.string() + ".cpp", standalone_program(finding));
    }
    write_file(stem.string() + ".smt2", as_smtlib(fault.claim));
}

std::string summary_of(const Bisection &found) {
    const auto with = [](const char *engine, const std::string &failure) {
        return fmt::format("With {} it {}.\n", engine, failure.empty() ? "passes" : failure);
    };
    const std::string text = with("stock", found.with_stock) + with("the engine", found.with_verified);
    switch (found.result) {
    case Result::passes_with_both:
        return text + "It fails with neither, so nothing is to blame. If it fails only now and then, try "
                      "--repeat.\n";
    case Result::fails_with_both:
        return text + "It fails with both, so no bounds query is to blame. It printed:\n" + found.output +
               "\n";
    case Result::flaky:
        return text + "It is flaky: runs with the same answers ended differently, so nothing is blamed. A "
                      "larger --repeat may help.\n";
    default:
        return text +
               fmt::format("It passes once {} of {} queries {} answered by {}, as {} showed.\n",
                           found.culprits.size(), found.queries, found.culprits.size() == 1 ? "is" : "are",
                           found.stock_fails() ? "the engine" : "stock", counted(found.runs, "run"));
    }
}

std::string text_of(const Explanation &told, bool by_stock, const std::string &stem) {
    const std::string text = told.interval ? describe(*told.interval, by_stock) : "";
    if (told.kind == "clamp pass") {
        return fmt::format(
            "  No interval is wrong, so the fault is in the clamp pass: it lets a value that was never\n"
            "  computed become an index. These Funcs' values are indices:\n    {}\n",
            fmt::join(told.index_funcs, "\n    "));
    }
    if (told.kind == pass_kind) {
        return by_stock ? "  The fault is in the pass itself, and the engine's form of it is free of that.\n"
                        : "  The fault is in what the engine does to this pass. Please report it.\n";
    }
    if (told.kind == "unsound" && told.interval && told.interval->fault &&
        !told.interval->fault->is_of_bounds) {
        return text + fmt::format("  The query is in {}.smt2\n", stem);
    }
    if (told.kind == "unsound") {
        return text + fmt::format("  A reproducer is in {0}.cpp, and the query in {0}.smt2\n", stem);
    }
    return text +
           (told.kind == "undecided" ? "  Whether it is sound could not be decided.\n"
            : told.kind == "looser"
                ? "  It is sound, and only looser.\n"
                : "  It is sound, and only tighter or shaped differently. Whatever uses it is to blame.\n");
}

// Adds the culprit's file and line to its fields, and gives them as text.
std::string located(const Explanation &told, Json &fields) {
    const SourceLine place =
        told.interval && !told.interval->interval.place.file.empty()
            ? told.interval->interval.place
            : told.query.place;
    if (place.file.empty()) {
        return told.kind == pass_kind ? "" : fmt::format("  {}\n", how_to_get_places);
    }
    fields.update({{"file", place.file}, {"line", place.line}});
    return fmt::format("{}: note: it is here\n{}", findings::to_string(place), excerpt(place));
}

} // namespace

void print_bisection(const Bisection &found, Solver solver, unsigned jobs,
                     const std::filesystem::path &folder, bool as_json) {
    const bool by_stock = found.stock_fails();
    std::string text = summary_of(found);
    Json culprits = Json::array();
    std::map<std::string, size_t> first_with;
    for (const Bisection::Culprit &culprit : found.culprits) {
        for (const Explanation &told : explain(culprit, decide(culprit.evidence, by_stock, solver, jobs))) {
            const size_t number = culprits.size() + 1;
            const std::string stem = folder / fmt::format("culprit-{}", number);
            Json fields = json_of(told);
            fields["in_unit"] = culprit.is_unit();
            text += fmt::format(
                "\n{}. {}{}: {}\n", number, place_of(told.query),
                culprit.is_unit() ? ", swapped with all that uses value bounds" : "", told.kind);
            text += located(told, fields);
            size_t first = number;
            if (const IntervalVerdict interval = told.interval.value_or(IntervalVerdict()); interval.fault) {
                write_files(*interval.fault, by_stock, stem);
                if (interval.fault->is_of_bounds) {
                    fields["program"] = stem + ".cpp";
                }
                fields["smtlib"] = stem + ".smt2";
                first = first_with.emplace(interval.interval.about + interval.fault->operator_name, number)
                            .first->second;
            }
            text += first == number ? text_of(told, by_stock, stem)
                                    : fmt::format("  The same fault as in {}.\n", first);
            culprits.push_back(fields);
        }
    }
    constexpr std::array results{"found", "passes with both", "fails with both", "flaky"};
    if (as_json) {
        print_json(
            {{"format", 1},
             {"result", results.at(static_cast<size_t>(found.result))},
             {"stock", found.with_stock.empty() ? "passes" : found.with_stock},
             {"verified", found.with_verified.empty() ? "passes" : found.with_verified},
             {"queries", found.queries},
             {"swapped", found.culprits.size()},
             {"runs", found.runs},
             {"culprits", culprits}});
    } else {
        print_verdicts(stdout, text);
    }
}

} // namespace boundsmith
