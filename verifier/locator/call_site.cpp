#include "verifier/locator/call_site.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>

#include <filesystem>

namespace boundsmith {
namespace {

// This library is loaded into programs that have no Python, so it cannot be linked to one.
template <class Result, class... Arguments>
Result python(const char *function, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

bool is_called_from_python() {
    static const bool has_python = dlsym(RTLD_DEFAULT, "PyFrame_GetCode") != nullptr;
    return has_python && python<int>("Py_IsInitialized") != 0 && python<int>("PyGILState_Check") != 0;
}

void release(void *object) {
    python<void>("Py_DecRef", object);
}

using Owned = std::unique_ptr<void, decltype(&release)>;

SourceLine place_of_the_python_frame() {
    void *const innermost = python<void *>("PyEval_GetFrame");
    python<void>("Py_IncRef", innermost);
    for (Owned frame(innermost, release); frame;
         frame.reset(python<void *>("PyFrame_GetBack", frame.get()))) {
        const Owned code(python<void *>("PyFrame_GetCode", frame.get()), release);
        const Owned name(python<void *>("PyObject_GetAttrString", code.get(), "co_filename"), release);
        const Owned bytes(python<void *>("PyUnicode_EncodeFSDefault", name.get()), release);
        if (!bytes) {
            python<void>("PyErr_Clear");
            break;
        }
        const std::string file = python<const char *>("PyBytes_AsString", bytes.get());
        // Code that is in no file has a name such as <string>.
        if (file.starts_with('<')) {
            break;
        }
        if (std::error_code ignored; !file.ends_with("/_generator_helpers.py")) {
            return {std::filesystem::absolute(file, ignored).lexically_normal(),
                    python<int>("PyFrame_GetLineNumber", frame.get())};
        }
    }
    return {};
}

bool is_in_halide_or_ours(void *address) {
    Dl_info info{};
    const std::string name =
        dladdr(address, &info) != 0 ? std::filesystem::path(info.dli_fname).filename() : "";
    Dl_info front{};
    dladdr(dlsym(RTLD_DEFAULT, "boundsmith_watch"), &front);
    return name.starts_with("libHalide") || name.starts_with("libboundsmith") ||
           info.dli_fbase == front.dli_fbase;
}

// From the innermost of the functions that are inlined there. Empty without debug information.
std::vector<SourceLine> places_at(void *return_address) {
    const backtrace_error_callback ignore = [](void * /*data*/, const char * /*message*/, int /*number*/) {};
    static backtrace_state *const state = backtrace_create_state(nullptr, 1, ignore, nullptr);
    const auto add =
        [](void *places, uintptr_t /*address*/, const char *file, int line, const char * /*function*/) {
            if (file != nullptr && line > 0) {
                static_cast<std::vector<SourceLine> *>(places)->push_back(
                    {std::filesystem::path(file).lexically_normal(), line});
            }
            return 0;
        };
    std::vector<SourceLine> places;
    backtrace_pcinfo(state, reinterpret_cast<uintptr_t>(return_address) - 1, add, ignore, &places);
    return places;
}

bool is_the_users(const SourceLine &place) {
    return !place.file.ends_with("/Halide.h") && place.file.find("/include/c++/") == std::string::npos;
}

} // namespace

CallSite CallSite::here() {
    constexpr int most_frames = 32;
    CallSite site;
    if (is_called_from_python()) {
        site.in_python_ = place_of_the_python_frame();
        return site;
    }
    site.return_addresses_.resize(most_frames);
    site.return_addresses_.resize(static_cast<size_t>(backtrace(site.return_addresses_.data(), most_frames)));
    return site;
}

SourceLine CallSite::place() const {
    for (void *address : return_addresses_) {
        if (is_in_halide_or_ours(address)) {
            continue;
        }
        const std::vector<SourceLine> places = places_at(address);
        if (const auto own = std::ranges::find_if(places, is_the_users);
            own != places.end() || places.empty()) {
            return places.empty() ? SourceLine() : *own;
        }
    }
    return in_python_;
}

} // namespace boundsmith
