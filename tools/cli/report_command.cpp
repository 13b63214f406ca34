#include "tools/cli/commands.h"
#include "tools/cli/fuzz_report.h"
#include "tools/report/page.h"
#include "verifier/support/files.h"

#include <iostream>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_result_bytes = size_t{128} << 20U;

std::string text_of_result(const fs::path &source) {
    if (!fs::is_directory(source)) {
        return read_file(source, most_result_bytes);
    }
    if (!fs::exists(fuzz::Store::file_in(source))) {
        throw BadInput(source.string() + " is a folder that holds no campaign");
    }
    const fuzz::Store store(source, fuzz::Store::Use::read);
    try {
        return campaign_as_json(source, store);
    } catch (const std::exception &error) {
        throw BadInput("cannot use " + source.string() + ": it is damaged: " + error.what());
    }
}

report::Result read_result(const fs::path &source) {
    const std::string text = text_of_result(source);
    try {
        return report::parse_result(
            fs::is_directory(source) || fs::is_regular_file(source)
                ? fs::canonical(source).filename()
                : "a pipe",
            text);
    } catch (const std::invalid_argument &error) {
        throw BadInput("cannot use " + source.string() + ": " + error.what());
    }
}

// The page takes the place of what is there, which must not be a device or a result.
fs::path place_of_page(const ReportArguments &arguments) {
    const fs::path page = arguments.file;
    if (!page.has_filename() || (fs::exists(page) && !fs::is_regular_file(page))) {
        throw BadInput("--out: '" + arguments.file + "' is not a file");
    }
    if (page.has_parent_path() && !fs::is_directory(page.parent_path())) {
        throw BadInput("--out: there is no folder " + page.parent_path().string());
    }
    for (const std::string &source : arguments.sources) {
        std::error_code absent;
        if (fs::equivalent(
                page, fs::is_directory(source) ? fuzz::Store::file_in(source) : fs::path(source), absent)) {
            throw BadInput("--out: " + arguments.file + " is one of the results");
        }
    }
    return fs::exists(page) ? fs::canonical(page) : page;
}

} // namespace

ExitCode run_report(const CommonArguments &common, const ReportArguments &arguments) {
    const fs::path page = place_of_page(arguments);
    std::vector<report::Result> results;
    std::set<fs::path> seen;
    for (const std::string &source : arguments.sources) {
        if (seen.insert(fs::weakly_canonical(source)).second) {
            results.push_back(read_result(source));
        }
    }
    write_file(page, report::page_of(std::move(results), version_text(), common.jobs));
    std::cout << "Wrote " << arguments.file << '\n';
    return ExitCode::all_holds;
}

} // namespace boundsmith
