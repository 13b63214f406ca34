#include "rules/core/rule.h"
#include "tools/cli/changes_report.h"
#include "tools/cli/colour.h"
#include "tools/cli/output.h"
#include "tools/cli/setup.h"
#include "tools/findings/junit.h"
#include "verifier/audit/audit.h"
#include "verifier/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <future>

namespace boundsmith {
namespace {

enum class AuditVerdict : uint8_t { holds, undecided, outside_contract, refuted };

AuditVerdict verdict_of(const AuditRow &row) {
    if (row.counterexample) {
        return row.outside_contract ? AuditVerdict::outside_contract : AuditVerdict::refuted;
    }
    return row.undecided > 0 ? AuditVerdict::undecided : AuditVerdict::holds;
}

size_t count(const std::vector<AuditRow> &rows, AuditVerdict verdict) {
    return static_cast<size_t>(std::count_if(rows.begin(), rows.end(), [&](const AuditRow &row) {
        return verdict_of(row) == verdict;
    }));
}

std::set<std::string> refuted_operators(const std::vector<AuditRow> &rows) {
    std::set<std::string> names;
    for (const AuditRow &row : rows) {
        if (row.counterexample) {
            names.insert(row.op);
        }
    }
    return names;
}

Json as_json(const std::vector<AuditRow> &rows, const std::string &version) {
    constexpr std::array verdicts{"holds for the shapes tried", "undecided", "refuted", "refuted"};
    Json json{
        {"format", 1},
        {"halide", version},
        {"z3", solver_version()},
        {"summary",
         {{"refuted", count(rows, AuditVerdict::refuted) + count(rows, AuditVerdict::outside_contract)},
          {"holds", count(rows, AuditVerdict::holds)},
          {"undecided", count(rows, AuditVerdict::undecided)},
          {"refuted_operators", refuted_operators(rows)}}}};
    for (const AuditRow &row : rows) {
        json["rows"].push_back(
            {{"rule", row.op},
             {"type", row.type.name()},
             {"verdict", verdicts.at(static_cast<size_t>(verdict_of(row)))},
             {"outside_contract", row.outside_contract},
             {"counterexample", to_json(row.counterexample)},
             {"shapes", row.shapes},
             {"undecided_shapes", row.undecided},
             {"halide_errors", row.errors},
             {"halide_error", row.error}});
    }
    return json;
}

// Halide's source is not at hand, so each case is placed at our rule for its operator, to compare with.
std::vector<findings::TestCase> test_cases_of(const std::vector<AuditRow> &rows) {
    std::vector<findings::TestCase> cases;
    for (const AuditRow &row : rows) {
        const std::string op = row.op.substr(row.op.find('.') + 1);
        const auto own = std::ranges::find(Rule::all(), op, &Rule::name);
        cases.push_back(
            {row.op, row.type.name(),
             own == Rule::all().end() ? SourceLine()
                                      : SourceLine{(*own)->site.file, static_cast<int>((*own)->site.line)},
             findings::result_of(row.counterexample.has_value(), row.undecided > 0),
             row.counterexample ? "refuted" : "undecided",
             row.counterexample ? describe(*row.counterexample) : ""});
    }
    return cases;
}

// One witness for each operator. --json has one for each type.
std::string findings_of(const std::vector<AuditRow> &rows) {
    std::map<std::pair<std::string, bool>, std::vector<const AuditRow *>> findings;
    for (const AuditRow &row : rows) {
        if (row.counterexample) {
            findings[{row.op, row.outside_contract}].push_back(&row);
        }
    }
    std::string text;
    for (const auto &[key, its_rows] : findings) {
        std::vector<std::string> types;
        std::transform(its_rows.begin(), its_rows.end(), std::back_inserter(types), [](const AuditRow *row) {
            return row->type.name();
        });
        text += fmt::format(
            "\n{} is refuted at {}{}\n", key.first, fmt::join(types, ", "),
            key.second
                ? " (outside Halide's contract: it holds that a cast to int32 or int64 never overflows)"
                : "");
        text += describe(its_rows.front()->counterexample.value_or(Counterexample{}));
    }
    return text;
}

std::string errors_of(const std::vector<AuditRow> &rows) {
    std::set<std::string> names;
    std::string first;
    for (const AuditRow &row : rows) {
        if (row.errors > 0) {
            names.insert(row.op);
            first = first.empty() ? row.op + ": " + row.error : first;
        }
    }
    return names.empty()
               ? ""
               : fmt::format("\nOn some shapes Halide gives no bounds, but throws an error:\n{}    For {}\n",
                             word_list({names.begin(), names.end()}, 4), first);
}

std::string as_text(const std::vector<AuditRow> &rows, const std::string &version, double seconds) {
    constexpr std::array cells{"ok", "?", "out", "FAIL"};
    // An analysis has one line, with the worst verdict of its operators.
    std::map<std::pair<std::string, std::string>, AuditVerdict> worst;
    std::map<bool, TypeTable> tables;
    size_t shapes = 0;
    for (const AuditRow &row : rows) {
        const std::string name = row.op.substr(0, row.op.find('.'));
        AuditVerdict &verdict = worst[{name, row.type.name()}];
        verdict = std::max(verdict, verdict_of(row));
        tables[name != row.op].set(name, row.type, cells.at(static_cast<size_t>(verdict)));
        shapes += row.shapes;
    }
    std::array<std::set<std::string>, 2> refuted;
    for (const std::string &name : refuted_operators(rows)) {
        refuted.at(name.find('.') == std::string::npos ? 0 : 1).insert(name.substr(0, name.find('.')));
    }
    const size_t analyses = refuted[1].size();
    const std::string what =
        counted(refuted[0].size(), "operator") +
        (analyses == 0 ? ""
                       : fmt::format(" and {} other {}", analyses, analyses == 1 ? "analysis" : "analyses"));
    std::string text;
    for (const auto &[is_of_analyses, table] : tables) {
        text += (text.empty() ? "" : "\n") + table.to_string(is_of_analyses ? "analysis" : "operator");
    }
    return text +
           "\nok: holds for the shapes tried. FAIL: refuted. out: refuted outside Halide's contract. ?: "
           "undecided.\n" +
           errors_of(rows) + findings_of(rows) +
           fmt::format(
               "\nHalide {}: {} refuted. By operator and type, {} refuted, {} hold for the shapes "
               "tried, {} undecided. {} in {:.1f} s.\n",
               version, what,
               count(rows, AuditVerdict::refuted) + count(rows, AuditVerdict::outside_contract),
               count(rows, AuditVerdict::holds), count(rows, AuditVerdict::undecided),
               counted(shapes, "shape"), seconds);
}

// Null for the one that this program runs on, if no folder is given.
std::future<std::unique_ptr<Stock>> stock_in(const std::string &folder) {
    const std::optional<InstalledHalide> halide =
        folder.empty() ? std::nullopt : std::optional(InstalledHalide::in(folder));
    return std::async(std::launch::async, [halide] { return halide ? Stock::of(*halide) : nullptr; });
}

ExitCode report_changes(const CommonArguments &common, AuditOptions options, const Stock &earlier,
                        const std::string &against) {
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    ProgressMeter meter("Comparing");
    options.progress = meter.callback();
    const Changes changes = changes_since(earlier, options, *cache);
    meter.end();
    const AuditedHalide after{options.stock->version(), common.halide};
    const AuditedHalide before{earlier.version(), against};
    common.json ? print_json(changes_as_json(changes, after, before))
                : print_verdicts(stdout, changes_as_text(changes, after, before, meter.seconds()));
    if (!common.junit.empty()) {
        write_file(common.junit,
                   findings::as_junit("boundsmith audit", changes_as_test_cases(changes), meter.seconds()));
    }
    return exit_code(has_a_regression(changes), has_an_undecided_change(changes) || changes.compared == 0);
}

} // namespace

ExitCode run_audit(const CommonArguments &common, const std::string &against) {
    need_a_place_for("--junit", common.junit);
    AuditOptions options{.selection = selection_of(common), .jobs = common.jobs};
    options.resources = common.resources != 0 ? common.resources : options.resources;
    std::future<std::unique_ptr<Stock>> earlier = stock_in(against);
    const std::unique_ptr<Stock> audited = stock_in(common.halide).get();
    options.stock = audited ? audited.get() : options.stock;
    if (!against.empty()) {
        return report_changes(common, options, *earlier.get(), against);
    }
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    std::vector<AuditRow> rows;
    double seconds = 0;
    {
        ProgressMeter meter("Auditing");
        options.progress = meter.callback();
        rows = audit(options, *cache);
        seconds = meter.seconds();
    }
    if (common.json) {
        print_json(as_json(rows, options.stock->version()));
    } else {
        print_verdicts(stdout, as_text(rows, options.stock->version(), seconds));
    }
    if (!common.junit.empty()) {
        write_file(common.junit, findings::as_junit("boundsmith audit", test_cases_of(rows), seconds));
    }
    return exit_code(!refuted_operators(rows).empty(), count(rows, AuditVerdict::undecided) > 0);
}

} // namespace boundsmith
