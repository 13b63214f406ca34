#include "tools/cli/check_pipeline_report.h"
#include "tools/cli/colour.h"
#include "tools/cli/setup.h"
#include "tools/findings/junit.h"
#include "verifier/audit/split_audit.h"
#include "verifier/support/files.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

const char *name_of(SplitProperty property) {
    return split_property_names.at(static_cast<size_t>(property));
}

size_t rows_with(const std::vector<SplitRow> &rows, Answer violated) {
    return static_cast<size_t>(std::ranges::count(rows, violated, &SplitRow::violated));
}

Json splits_as_json(const std::vector<SplitRow> &rows, const std::string &engine) {
    constexpr std::array verdicts{"proved", "refuted", "undecided"};
    Json json{
        {"format", 1},
        {"halide", halide_version()},
        {"engine", engine},
        {"summary",
         {{"proved", rows_with(rows, Answer::unsat)},
          {"refuted", rows_with(rows, Answer::sat)},
          {"undecided", rows_with(rows, Answer::unknown)}}},
        {"splits", Json::array()}};
    for (const SplitRow &row : rows) {
        json["splits"].push_back(
            {{"schedule", row.schedule},
             {"property", name_of(row.property)},
             {"verdict", verdicts.at(static_cast<size_t>(row.violated))},
             {"factors", row.factors},
             {"witness", to_json(row.witness)}});
    }
    return json;
}

// The rows are all of one property.
std::string listed(const char *heading, std::vector<SplitRow> rows, Answer violated) {
    constexpr size_t most_shown = 6;
    std::erase_if(rows, [&](const SplitRow &row) { return row.violated != violated; });
    if (rows.empty()) {
        return "";
    }
    std::string text = fmt::format("\n{}: {}\n", heading, name_of(rows.front().property));
    for (const SplitRow &row : std::span(rows).first(std::min(rows.size(), most_shown))) {
        text += fmt::format(
            "  {}\n{}", row.schedule, row.witness.empty() ? "" : "      " + describe(row.witness) + "\n");
    }
    if (rows.size() > most_shown) {
        text += fmt::format("  {} more, which --json lists\n", rows.size() - most_shown);
    }
    return text;
}

std::string splits_as_text(const std::vector<SplitRow> &rows, const std::string &engine, double seconds) {
    std::map<SplitProperty, std::vector<SplitRow>> by_property;
    for (const SplitRow &row : rows) {
        by_property[row.property].push_back(row);
    }
    std::string table =
        fmt::format("{:<62} {:>7} {:>8} {:>8} {:>10}\n", "", "proved", "1 to 64", "refuted", "undecided");
    std::string findings;
    for (const auto &[property, its_rows] : by_property) {
        const auto for_all = static_cast<size_t>(std::ranges::count(its_rows, "all", &SplitRow::factors));
        table += fmt::format(
            "{:<62} {:>7} {:>8} {:>8} {:>10}\n", name_of(property), for_all,
            rows_with(its_rows, Answer::unsat) - for_all, rows_with(its_rows, Answer::sat),
            rows_with(its_rows, Answer::unknown));
        findings += listed("Refuted", its_rows, Answer::sat) + listed("Undecided", its_rows, Answer::unknown);
    }
    return table +
           "\nproved: for every min, extent and factor. 1 to 64: for every min and extent, and those "
           "factors.\n" +
           findings +
           fmt::format(
               "\nHalide {}{}: {} proved, {} refuted, {} undecided, in {:.1f} s. Proofs assume "
               "no-overflow.\n",
               halide_version(), engine == "stock" ? "" : " with the engine", rows_with(rows, Answer::unsat),
               rows_with(rows, Answer::sat), rows_with(rows, Answer::unknown), seconds);
}

} // namespace

ExitCode run_audit_splits(const CommonArguments &common, const EngineArguments &engine) {
    constexpr unsigned resources = 1'000'000;
    need_a_place_for("--junit", common.junit);
    std::vector<SplitSchedule> schedules = split_schedules(engine.engine == "verified");
    const auto is_named = [&](const SplitSchedule &schedule) { return schedule.name == common.pattern; };
    const bool is_exact = std::ranges::any_of(schedules, is_named);
    std::erase_if(schedules, [&](const SplitSchedule &schedule) {
        return is_exact ? !is_named(schedule)
                        : fnmatch(("*" + common.pattern + "*").c_str(), schedule.name.c_str(), 0) != 0;
    });
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    std::optional<ProgressMeter> meter("Auditing");
    const std::vector<SplitRow> rows = audit_splits(
        schedules, {*cache, common.resources != 0 ? common.resources : resources}, common.jobs,
        meter->callback());
    const double seconds = meter->seconds();
    meter.reset();
    if (rows.empty()) {
        throw BadInput(fmt::format(
            "no schedule that Halide accepts matches '{}'; one is 'split(x, RoundUp).fuse(xo, y)'",
            common.pattern));
    }
    if (common.json) {
        print_json(splits_as_json(rows, engine.engine));
    } else {
        print_verdicts(stdout, splits_as_text(rows, engine.engine, seconds));
    }
    if (!common.junit.empty()) {
        std::vector<findings::TestCase> cases;
        std::ranges::transform(rows, std::back_inserter(cases), [](const SplitRow &row) {
            const bool is_refuted = row.violated == Answer::sat;
            return findings::TestCase{
                row.schedule,
                std::string(name_of(row.property)),
                {},
                findings::result_of(is_refuted, row.violated == Answer::unknown),
                is_refuted ? "refuted" : "undecided",
                is_refuted ? describe(row.witness) : ""};
        });
        write_file(common.junit, findings::as_junit("boundsmith audit splits", cases, seconds));
    }
    return exit_code(rows_with(rows, Answer::sat) > 0, rows_with(rows, Answer::unknown) > 0);
}

} // namespace boundsmith
