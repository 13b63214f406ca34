#include "tools/cli/setup.h"

#include "rules/core/syntax.h"
#include "verifier/parser/parser.h"

#include <fmt/format.h>
#include <unistd.h>

namespace boundsmith {

Selection selection_of(const CommonArguments &common) {
    Selection selection{common.pattern, std::nullopt};
    if (common.type.empty()) {
        return selection;
    }
    const std::optional<Halide::Type> type = parse_type(common.type);
    if (!type || type->is_vector() || from_halide(*type).is_opaque()) {
        std::vector<std::string> names;
        std::transform(
            types::all.begin(), types::all.end(), std::back_inserter(names), std::mem_fn(&Type::name));
        throw BadInput(fmt::format(
            "--type: there are no rules for '{}'; the types are {}", common.type, fmt::join(names, ", ")));
    }
    selection.type = from_halide(*type);
    return selection;
}

std::unique_ptr<AnswerCache> open_cache(const CommonArguments &common) {
    if (common.no_cache) {
        return std::make_unique<AnswerCache>();
    }
    const std::filesystem::path folder = AnswerCache::default_folder();
    auto cache = std::make_unique<AnswerCache>(folder);
    if (!cache->is_stored()) {
        fmt::print(stderr,
                   "boundsmith: cannot write to {}, so answers will not be kept; BOUNDSMITH_CACHE names "
                   "another folder\n",
                   folder.string());
    }
    return cache;
}

std::string version_text() {
    const int llvm = Halide::Internal::get_llvm_version();
    return fmt::format("boundsmith {} (Halide {}, Z3 {}, LLVM {}.{})", BOUNDSMITH_VERSION, halide_version(),
                       solver_version(), llvm / 10, llvm % 10);
}

ProgressMeter::ProgressMeter(std::string doing)
    : doing_(std::move(doing)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressMeter::~ProgressMeter() {
    if (on_terminal_) {
        std::fputs("\r\033[K", stderr);
    }
}

Progress ProgressMeter::callback() {
    return [this](size_t done, size_t total) { show(done, total); };
}

double ProgressMeter::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressMeter::show(size_t done, size_t total) {
    const std::scoped_lock lock(mutex_);
    const size_t tenths = 10 * done / total;
    if (on_terminal_) {
        fmt::print(stderr, "\r{} {} of {}, {:.0f} s\033[K", doing_, done, total, seconds());
    } else if (tenths > tenths_shown_ && seconds() >= 1) {
        tenths_shown_ = tenths;
        fmt::print(stderr, "{} {} of {}, {:.0f} s\n", doing_, done, total, seconds());
    }
}

} // namespace boundsmith
