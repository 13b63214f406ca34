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

void need_a_place_for(const std::string &flag, const std::filesystem::path &file) {
    namespace fs = std::filesystem;
    if (file.empty()) {
        return;
    }
    if (fs::exists(file) && !fs::is_regular_file(file)) {
        throw BadInput(fmt::format("{}: '{}' is not a file", flag, file.string()));
    }
    if (const fs::path folder = fs::absolute(file).parent_path(); access(folder.c_str(), W_OK) != 0) {
        throw std::system_error(
            errno, std::generic_category(), fmt::format("{}: cannot write {}", flag, file.string()));
    }
}

ProgressMeter::ProgressMeter(std::string doing, std::optional<std::chrono::seconds> pause)
    : doing_(std::move(doing)), pause_(pause), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressMeter::end() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(total_, 0) != 0 && on_terminal_) {
        std::fputs("\r\033[K", stderr);
    }
}

Progress ProgressMeter::callback() {
    return [this](size_t done, size_t total) {
        {
            const std::scoped_lock lock(mutex_);
            done_ = done;
            total_ = total;
        }
        refresh();
    };
}

double ProgressMeter::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressMeter::refresh() {
    constexpr size_t width = 20;
    const std::scoped_lock lock(mutex_);
    if (total_ == 0) {
        return;
    }
    const std::string line = fmt::format("{} {} of {}, {:.0f} s", doing_, done_, total_, seconds());
    const size_t due =
        pause_ ? static_cast<size_t>(seconds()) / static_cast<size_t>(pause_->count()) : 10 * done_ / total_;
    if (on_terminal_) {
        fmt::print(stderr, "\r[{:<{}}] {}\033[K", std::string(width * done_ / total_, '#'), width, line);
    } else if (due > lines_due_ && seconds() >= 1) {
        lines_due_ = due;
        fmt::print(stderr, "{}\n", line);
    }
}

} // namespace boundsmith
