#include "tools/cli/fuzz_report.h"

#include "fuzz/campaign/finding_files.h"
#include "fuzz/cases/directives.h"
#include "tools/cli/output.h"
#include "tools/cli/setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

using fuzz::Counts;

uint64_t count_of(const Counts &counts, const std::string &name) {
    return counts.contains(name) ? counts.at(name) : 0;
}

Counts under(const Counts &counts, const std::string &prefix) {
    Counts some;
    for (const auto &[name, count] : counts) {
        if (name.starts_with(prefix)) {
            some[name.substr(prefix.size())] = count;
        }
    }
    return some;
}

std::string clock_time(const Counts &counts) {
    const uint64_t seconds = count_of(counts, "milliseconds") / 1000;
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

double percent_run(const Counts &counts) {
    return 100 * static_cast<double>(count_of(counts, "pipelines run")) /
           static_cast<double>(std::max<uint64_t>(count_of(counts, "pipelines"), 1));
}

std::vector<std::string> unreached_in(const Counts &counts) {
    const Counts devices = under(counts, "device ");
    const bool with_gpu = devices.size() > under(devices, "host: ").size();
    return fuzz::unreached(
        counts, !under(counts, "rule ").empty(),
        count_of(counts, "pipelines") > 0 ? fuzz::all_features(with_gpu) : std::set<std::string>());
}

size_t funcs_in(const fuzz::Finding &finding) {
    const auto *pipeline = std::get_if<fuzz::PipelineCase>(&finding.file.tried);
    return pipeline == nullptr ? 0 : pipeline->funcs.size();
}

// A cause that was seen in the last, unfinished unit has not been counted yet.
uint64_t hits_of(const fuzz::Finding &finding, const Counts &counts) {
    return std::max<uint64_t>(count_of(counts, "hits " + finding.cause.id()), 1);
}

size_t causes_that_stock_passes(const std::vector<fuzz::StoredFinding> &findings) {
    std::set<std::string> causes;
    for (const auto &[finding, seconds] : findings) {
        if (finding.file.stock_passes) {
            causes.insert(finding.cause.id());
        }
    }
    return causes.size();
}

Json compiles_json(const Counts &counts) {
    Json targets = Json::object();
    for (const auto &[target, tried] : under(counts, "compiles tried ")) {
        targets[target] = {
            {"generated", tried},
            {"compiled", count_of(counts, "compiles done " + target)},
            {"worse_than_stock", count_of(counts, "compiles failed " + target)}};
    }
    return targets;
}

Json campaign_json(const std::filesystem::path &folder, const fuzz::Store &store) {
    const Counts counts = store.counts();
    Json found = Json::array();
    for (const auto &[finding, seconds] : store.findings()) {
        const std::string stem = fuzz::path_of(folder, finding);
        found.push_back(
            {{"cause", finding.cause.id()},
             {"owner", finding.cause.owner},
             {"kind", funcs_in(finding) > 0 ? "pipeline" : "expression"},
             {"symptom", name_of(finding.outcome.symptom)},
             {"detail", finding.outcome.detail},
             {"engine", finding.file.engine},
             {"target", finding.file.target},
             {"stock_passes", finding.file.stock_passes},
             {"funcs", funcs_in(finding)},
             {"hits", hits_of(finding, counts)},
             {"first_seconds", seconds},
             {"shrunk", finding.is_shrunk},
             {"confirmed", finding.is_confirmed},
             {"case", stem + ".json"},
             {"program", stem + ".cpp"}});
    }
    Json devices = Json::array();
    for (const auto &[name, count] : under(counts, "device ")) {
        devices.push_back(name);
    }
    Json timeline = Json::array();
    for (const auto &[seconds, cases, reached] : store.timeline()) {
        timeline.push_back({{"seconds", seconds}, {"cases", cases}, {"reached", reached}});
    }
    return {
        {"format", 1},
        {"halide", halide_version()},
        {"devices", devices},
        {"seconds", static_cast<double>(count_of(counts, "milliseconds")) / 1000},
        {"cases", count_of(counts, "cases")},
        {"expressions",
         {{"generated", count_of(counts, "expressions")},
          {"checked", count_of(counts, "expressions checked")},
          {"checks", count_of(counts, "expression checks")}}},
        {"pipelines",
         {{"generated", count_of(counts, "pipelines")},
          {"run", count_of(counts, "pipelines run")},
          {"runs", count_of(counts, "runs")},
          {"not_run", under(counts, "reason ")},
          {"all_sizes", under(counts, "all sizes ")}}},
        {"compile_only", compiles_json(counts)},
        {"coverage",
         {{"rules", under(counts, "rule ")},
          {"paths", under(counts, "path ")},
          {"features", under(counts, "feature ")},
          {"unreached", unreached_in(counts)}}},
        {"causes_that_stock_passes", causes_that_stock_passes(store.findings())},
        {"findings", found},
        {"timeline", timeline}};
}

void print_rates(const Counts &counts) {
    fmt::print("{} in {}\n", counted(count_of(counts, "cases"), "case"), clock_time(counts));
    for (const auto &[name, count] : under(counts, "device ")) {
        fmt::print("On {}\n", name);
    }
    if (count_of(counts, "expressions") > 0) {
        fmt::print("Expressions: {}, of which {} had an end to check, at {} points\n",
                   count_of(counts, "expressions"), count_of(counts, "expressions checked"),
                   count_of(counts, "expression checks"));
    }
    if (count_of(counts, "pipelines") > 0) {
        fmt::print("Pipelines: {}, of which {} ({:.1f}%) compiled and ran, in {} runs\n",
                   count_of(counts, "pipelines"), count_of(counts, "pipelines run"), percent_run(counts),
                   count_of(counts, "runs"));
    }
    constexpr size_t most_reasons = 12;
    std::multimap<uint64_t, std::string, std::greater<>> reasons;
    for (const auto &[reason, count] : under(counts, "reason ")) {
        reasons.emplace(count, reason);
    }
    size_t shown = 0;
    for (auto reason = reasons.begin(); reason != reasons.end() && shown < most_reasons; ++reason, shown++) {
        fmt::print("  {:>7} {}\n", reason->first, reason->second);
    }
    if (shown < reasons.size()) {
        fmt::print("  and {}, which --json lists\n", counted(reasons.size() - shown, "rarer reason"));
    }
    if (const Counts solved = under(counts, "all sizes "); !solved.empty()) {
        fmt::print("For all sizes: {} proved, {} undecided and {} refuted, of which {} failed when run\n",
                   count_of(solved, "proved"), count_of(solved, "undecided"), count_of(solved, "refuted"),
                   count_of(solved, "found"));
    }
}

void print_compiles(const Counts &counts) {
    const Counts targets = under(counts, "compiles tried ");
    fmt::print("{}", targets.empty() ? "" : "Only compiled, and not run:\n");
    for (const auto &[target, tried] : targets) {
        fmt::print("  {:<16} {} of {} compiled; stock did better on {}\n", target,
                   count_of(counts, "compiles done " + target), tried,
                   count_of(counts, "compiles failed " + target));
    }
}

void print_coverage(const Counts &counts) {
    const std::vector<std::string> missed = unreached_in(counts);
    for (const std::string kind : {"rule", "path", "feature"}) {
        std::vector<std::string> names;
        for (const std::string &name : missed) {
            if (name.starts_with(kind)) {
                names.push_back(name.substr(kind.size() + 1));
            }
        }
        if (const size_t reached = under(counts, kind + " ").size(); reached > 0) {
            fmt::print("Reached {} of {}{}\n{}", reached, counted(reached + names.size(), kind),
                       names.empty() ? "" : "; not", names.empty() ? "" : word_list(names, 4));
        }
    }
}

void print_findings(const std::filesystem::path &folder, const Counts &counts,
                    const std::vector<fuzz::StoredFinding> &findings) {
    static const std::map<std::string, std::string> headings{
        {"verified", "In Boundsmith's engine"},
        {"stock", "In stock Halide's bounds"},
        {"halide", "In Halide's other passes, with either engine"},
        {"assumption", "Under a named assumption"},
        {"unsorted", "From a bundle; replay them where there is a device, to learn their cause"}};
    std::set<std::string> causes;
    std::string owner;
    for (const auto &[finding, seconds] : findings) {
        if (std::exchange(owner, finding.cause.owner) != finding.cause.owner) {
            fmt::print("\n{}:\n", headings.at(owner));
        }
        if (causes.insert(finding.cause.id()).second) {
            fmt::print("  {}, seen {}\n", finding.cause.topic, counted(hits_of(finding, counts), "time"));
        }
        const std::string &detail = finding.outcome.detail;
        fmt::print(
            "    {}: {:.200}\n    {}.json ({}{}{})\n", name_of(finding.outcome.symptom),
            detail.substr(0, detail.find('\n')), fuzz::path_of(folder, finding).string(),
            funcs_in(finding) > 0 ? counted(funcs_in(finding), "Func") : "an expression",
            finding.file.stock_passes ? ", stock passes" : "",
            !finding.is_shrunk ? ", not shrunk"
            : !finding.is_confirmed
                ? ", but it passed when compiled as users do"
                : "");
    }
    fmt::print("\n{}\n",
               causes.empty()
                   ? "No finding."
                   : counted(causes.size(), "cause") + ". Beside each case is a C++ program that shows it.");
    if (!causes.empty()) {
        fmt::print(
            "Stock passes and the engine fails: {}.\n", counted(causes_that_stock_passes(findings), "cause"));
    }
}

} // namespace

std::string status_line(const Counts &counts, size_t causes) {
    return fmt::format(
        "{}  {} expressions, {} pipelines ({:.0f}% ran), {} paths, {}", clock_time(counts),
        count_of(counts, "expressions"), count_of(counts, "pipelines"), percent_run(counts),
        under(counts, "path ").size(), counted(causes, "cause"));
}

std::string campaign_as_json(const std::filesystem::path &folder, const fuzz::Store &store) {
    return campaign_json(folder, store).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void print_campaign(const std::filesystem::path &folder, const fuzz::Store &store, bool as_json) {
    if (as_json) {
        print_json(campaign_json(folder, store));
        return;
    }
    const Counts counts = store.counts();
    print_rates(counts);
    print_compiles(counts);
    print_coverage(counts);
    print_findings(folder, counts, store.findings());
}

} // namespace boundsmith
