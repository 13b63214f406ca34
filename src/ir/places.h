// Where in the user's source a Func was defined and scheduled. Halide keeps none of this, so it is known only
// where the locator has been loaded.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

struct SourceLine {
    // Empty if it is not known.
    std::string file{};
    int line = 0;
};

inline constexpr const char *definition_mark = "definition";

// A definition or a directive.
struct Mark {
    std::string func;
    // The pure definition is 0, and the first update is 1.
    size_t stage = 0;
    // `definition_mark`, or the directive's name.
    std::string what;
    SourceLine place{};
    // What a definition reads, and the number of operations in the indices.
    std::map<std::string, size_t> reads{};
    bool is_inlined = false;
};

// What a fault is laid to.
struct Culprit {
    std::string func{};
    size_t stage = 0;
    // From the likeliest. If the Func has none of these, it is its definition.
    std::vector<std::string> directives{};
    // If there is one, the definition is whichever holds the index into it, which may be an inlined Func's.
    std::string accessed{};
};

struct Places {
    std::vector<Mark> marks{};

    static Places of(const FuncsByName &funcs);
    SourceLine find(const Culprit &culprit) const;
};

// Without its indentation. Empty if it cannot be read.
std::string text_at(const SourceLine &place);
// That line under its number, as a compiler shows it.
std::string excerpt(const SourceLine &place);
// Lines to end an error with.
std::string where(const FuncsByName &funcs, const Culprit &culprit);

inline constexpr const char *how_to_get_places =
    "To see files and lines, build C++ with -g, or run Python from a file.";

} // namespace boundsmith

// The locator's. Adds the marks of one Func, in the order in which they were made.
extern "C" void boundsmith_marks(const std::string &func, std::vector<boundsmith::Mark> &marks);
