#include "src/interpose/front/loaded_halide.h"

#include "src/ir/halide_version.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <vector>

namespace boundsmith {
namespace {

constexpr const char *built_in_advice = "Build the engine into that Halide instead: docs/engine.md says how.";

std::vector<dl_phdr_info> loaded_objects() {
    std::vector<dl_phdr_info> objects;
    const auto add = [](dl_phdr_info *object, size_t, void *list) {
        static_cast<std::vector<dl_phdr_info> *>(list)->push_back(*object);
        return 0;
    };
    dl_iterate_phdr(add, &objects);
    return objects;
}

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info &object) {
    return {object.dlpi_phdr, object.dlpi_phnum};
}

template <class T>
const T *at(ElfW(Addr) address) {
    return reinterpret_cast<const T *>(address); // NOLINT(performance-no-int-to-ptr)
}

// A library that was linked with -Bsymbolic or LTO binds its own calls, and has no relocation for them. This
// gives where the loader puts the address, or null.
void *const *slot_for(const dl_phdr_info &object, std::string_view symbol) {
    std::array<ElfW(Addr), DT_NUM> tags{};
    for (const ElfW(Phdr) &segment : segments_of(object)) {
        const auto *entry =
            segment.p_type == PT_DYNAMIC ? at<ElfW(Dyn)>(object.dlpi_addr + segment.p_vaddr) : nullptr;
        for (; entry != nullptr && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag < DT_NUM) {
                tags.at(static_cast<size_t>(entry->d_tag)) = entry->d_un.d_ptr;
            }
        }
    }
    const auto names_it = [&](const ElfW(Rela) & relocation) {
        return at<char>(tags[DT_STRTAB]) +
                   at<ElfW(Sym)>(tags[DT_SYMTAB])[ELF64_R_SYM(relocation.r_info)].st_name ==
               symbol;
    };
    for (const auto &[table, bytes] :
         {std::pair<size_t, size_t>(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
        const std::span relocations(at<ElfW(Rela)>(tags.at(table)), tags.at(bytes) / sizeof(ElfW(Rela)));
        if (const auto found = std::ranges::find_if(relocations, names_it); found != relocations.end()) {
            return at<void *>(object.dlpi_addr + found->r_offset);
        }
    }
    return nullptr;
}

// Debian puts the version straight after the name.
bool is_named_as_halide(std::string_view file) {
    constexpr std::string_view stem = "libHalide";
    return file.starts_with(stem) && file.find_first_of(".-0123456789") == stem.size();
}

bool comes_first() {
    Dl_info winner{};
    Dl_info self{};
    return dladdr(dlsym(RTLD_DEFAULT, replaced_symbol), &winner) != 0 &&
           dladdr(reinterpret_cast<void *>(&comes_first), &self) != 0 && winner.dli_fbase == self.dli_fbase;
}

std::filesystem::path prefix_of(const std::string &library) {
    return std::filesystem::weakly_canonical(library).parent_path().parent_path();
}

// Commits of main share a version, so an engine for one of them has its header beside it.
bool has_another_header(const std::string &library) {
    const auto text_of = [](const std::filesystem::path &file) {
        return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
    };
    const std::string ours = text_of(engine_folder() / "Halide.h");
    const std::string theirs = ours.empty() ? "" : text_of(prefix_of(library) / "include/Halide.h");
    return !theirs.empty() && theirs != ours;
}

void check(const dl_phdr_info &halide) {
    const std::string path = halide.dlpi_name;
    const std::string ours = halide_version();
    void *library = dlopen(path.c_str(), RTLD_NOLOAD | RTLD_LAZY);
    const std::string theirs = version_in(
        library == nullptr ? nullptr : static_cast<const char *>(dlsym(library, runtime_header_symbol)));
    if (theirs != ours) {
        refuse_to_fit(path, "is Halide " + theirs + ", but the engine was built for Halide " + ours);
    }
    if (has_another_header(path)) {
        refuse_to_fit(
            path, "has another Halide.h than the build of Halide " + ours + " that the engine was built for");
    }
    void *const *const slot = slot_for(halide, replaced_symbol);
    if (slot == nullptr) {
        refuse(path +
               " cannot be interposed: it was linked with -Bsymbolic or LTO, or for another C++ library. " +
               built_in_advice);
    }
    if (!comes_first()) {
        refuse(path + " was loaded before the engine, so it cannot be interposed. Link boundsmith::engine "
                      "into the program itself, or use `boundsmith run`.");
    }
    if (*slot == dlsym(library, replaced_symbol)) {
        refuse(path + " has answered for itself, with its own bounds. It was loaded with RTLD_DEEPBIND, "
                      "which hides the engine from it.");
    }
}

} // namespace

void refuse(const std::string &reason) {
    std::fprintf(stderr, "boundsmith: %s\n", reason.c_str());
    std::fflush(nullptr);
    _exit(2);
}

void refuse_to_fit(const std::string &library, const std::string &difference) {
    const std::string option =
        "--halide " +
        (std::filesystem::exists(prefix_of(library) / "include/Halide.h")
             ? prefix_of(library).string()
             : "PREFIX");
    refuse(library + " " + difference + ". Run `boundsmith setup " + option + "`, and then give `" + option +
           "` to each command.");
}

// Taken on loading, since a path may be relative to a folder that the program then leaves.
const std::filesystem::path &engine_folder() {
    static const auto *const folder = [] {
        Dl_info self{};
        dladdr(reinterpret_cast<void *>(&comes_first), &self);
        return new std::filesystem::path(std::filesystem::weakly_canonical(self.dli_fname).parent_path());
    }();
    return *folder;
}

std::optional<std::string> checked_halide() {
    std::optional<std::string> found;
    for (const dl_phdr_info &object : loaded_objects()) {
        const std::string name = std::filesystem::path(object.dlpi_name).filename();
        if (!is_named_as_halide(name)) {
            continue;
        }
        if (found) {
            refuse("two Halides are loaded, " + *found + " and " + object.dlpi_name + ".");
        }
        check(object);
        found = object.dlpi_name;
    }
    return found;
}

void check_not_static() {
    // Halide's own data is larger than this, so smaller programs need no search.
    constexpr size_t smallest_with_halide = size_t{8} << 20;
    constexpr std::string_view phrase = version_lines.front();
    const dl_phdr_info program = loaded_objects().front();
    for (const ElfW(Phdr) &segment : segments_of(program)) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 &&
            segment.p_filesz >= smallest_with_halide &&
            memmem(at<char>(program.dlpi_addr + segment.p_vaddr), segment.p_filesz, phrase.data(),
                   phrase.size()) != nullptr) {
            refuse(std::string(program_invocation_name) +
                   " has Halide linked in statically, so it cannot be interposed. " + built_in_advice);
        }
    }
}

} // namespace boundsmith
