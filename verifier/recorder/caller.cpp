#include "verifier/recorder/caller.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <vector>

namespace boundsmith {
namespace {

// Without Halide's namespaces or the parameters. Empty outside libHalide, or for a function that it hides.
const std::string &halide_function_at(void *address) {
    static thread_local std::unordered_map<void *, std::string> known;
    const auto [found, is_new] = known.try_emplace(address);
    Dl_info info{};
    if (is_new && dladdr(address, &info) != 0 && info.dli_sname != nullptr &&
        std::string_view(info.dli_fname).find("libHalide") != std::string_view::npos) {
        const std::unique_ptr<char, decltype(&std::free)> whole(
            abi::__cxa_demangle(info.dli_sname, nullptr, nullptr, nullptr), std::free);
        std::string_view name = whole ? whole.get() : "";
        for (const std::string_view prefix : {"Halide::", "Internal::"}) {
            name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
        }
        found->second = name.substr(0, name.find_first_of("(["));
    }
    return found->second;
}

} // namespace

std::string calling_pass() {
    static thread_local std::vector<void *> frames(1 << 14);
    const int depth = backtrace(frames.data(), static_cast<int>(frames.size()));
    std::string pass = "the program";
    for (int i = 0; i < depth; i++) {
        const std::string &name = halide_function_at(frames[static_cast<size_t>(i)]);
        if (name == "Pipeline::apply_autoscheduler") {
            return "the autoscheduler";
        }
        if (name.starts_with("CodeGen_")) {
            return "code generation";
        }
        if (name == "lower" || name == "run_with_large_stack" || name.starts_with("Pipeline::")) {
            break;
        }
        if (!name.empty() &&
            std::all_of(name.begin(), name.end(), [](char c) { return c == '_' || std::islower(c) != 0; })) {
            pass = name;
        }
    }
    return pass;
}

} // namespace boundsmith
