// What the engine keeps in Halide's map of Func value bounds. Ordinary entries stay free of arguments, as
// Halide expects. The rest go under negative tuple indices, so they travel with every copy of the map.
#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

using FuncValueBounds = Halide::Internal::FuncValueBounds;

enum class Note : uint8_t {
    // Bounds of one tuple element, in terms of argument_name().
    summary,
    // Its bounds lean on those of a Func that it reads, so garbage there can break them.
    leans_on_reads,
    // It has no summary because of the budget.
    cut,
    // By dimension: the Func is staged inside a loop, and gains from a region that follows a modulo.
    staged,
    // A dimension of a Func whose storage is hoisted, and whose extent the schedule does not give.
    hoisted,
    // A dimension of a Func whose storage must be there though nothing touches it.
    kept,
    // Of no Func: the statement says all that may be believed of each read.
    clamped,
    // The doubts about one tuple element's bounds.
    doubts,
};

// Below this a whole period is small, and worth more as a constant size than it costs to compute.
inline constexpr int shortest_period_followed = 17;
// Halide's simplifier turns (x - 1) % m into (x + m - 1) % m, which must not overflow.
inline constexpr int longest_period_followed = 1 << 24;

const std::string &argument_name(size_t index);

const HalideInterval *
find_note(const FuncValueBounds &table, Note note, const std::string &func = "", size_t index = 0);
void add_note(FuncValueBounds &table, Note note, const std::string &func = "", size_t index = 0,
              const HalideInterval &bounds = HalideInterval::single_point(0));

void note_doubts(FuncValueBounds &table, const std::string &func, size_t element, Sources doubts);
FuncValueBounds only_doubts(const FuncValueBounds &table);
Sources doubts_noted(const FuncValueBounds &table, const Halide::Internal::Call &call);

// The ordinary entry, or everything.
HalideInterval global_bounds(const FuncValueBounds &table, const Halide::Internal::Call &call);

// A chain of such summaries grows exponentially. It is cut short where a Func has bounds without its own.
bool repeats_an_argument(const HalideInterval &summary);

inline const HalideInterval *summary_of(const FuncValueBounds &table, const Halide::Internal::Call &call) {
    return find_note(table, Note::summary, call.name, static_cast<size_t>(call.value_index));
}

} // namespace boundsmith
