// What `check` has to say of a user's program, in the same form whichever way it was found.
#pragma once

#include "src/ir/places.h"

#include <filesystem>
#include <span>

namespace boundsmith::findings {

// A kind of finding. The names are released.
struct Kind {
    std::string_view name;
    std::string_view about;
};

namespace kinds {
inline constexpr Kind stray_access{"stray-access", "A load or a store can lie outside its buffer."};
inline constexpr Kind uncomputed_value{
    "uncomputed-value", "A value that was never computed, or was overwritten, can matter."};
inline constexpr Kind race{"race", "Two iterations of a parallel loop can touch one site."};
inline constexpr Kind false_promise{"false-promise", "A promise about an index can be false."};
inline constexpr Kind failing_check{"failing-check", "No sizes and Params can pass a run-time check."};
inline constexpr Kind wrong_lowering{
    "wrong-lowering", "One of Halide's passes leaves out a check, or gives a loop wrong ends."};
inline constexpr Kind caller_condition{
    "caller-condition", "The pipeline is safe only on a condition that nothing checks."};
inline constexpr Kind wrong_bound{
    "wrong-bound", "A value can lie outside the bounds that Halide infers for it."};
inline constexpr Kind unfinished{"unfinished", "Not all of the program was checked."};

inline constexpr std::array all{
    &stray_access,   &uncomputed_value, &race,        &false_promise, &failing_check,
    &wrong_lowering, &caller_condition, &wrong_bound, &unfinished};
} // namespace kinds

struct Finding {
    enum class State : uint8_t { is_new, in_the_baseline, suppressed };

    const Kind *kind;
    // If not, it is undecided.
    bool is_refuted = false;
    // Its title, and what stands for that when lines have moved. Both are empty without --pipeline.
    std::string pipeline{};
    std::string pipeline_key{};
    std::string func{};
    SourceLine place{};
    // What can go wrong, and for which input.
    std::string summary{};
    std::string fix{};
    // Indented lines.
    std::string detail{};

    std::string fingerprint{};
    State state = State::is_new;
    std::string reason_to_suppress{};

    // Work that was not done can be neither known nor waved through.
    bool can_be_accepted() const { return kind != &kinds::unfinished; }
};

// A pipeline, or a whole program, that was looked at.
struct Subject {
    std::string title;
    std::string key;
    SourceLine place{};
    double seconds = 0;
};

// Halide numbers whatever the user leaves unnamed, and a name that is used again.
bool is_made_up(const std::string &name);
std::string without_numbering(const std::string &name);

// It survives moved lines, a moved checkout, new indentation and renumbered names.
std::string identity_of(const SourceLine &place);
void give_fingerprints(std::span<Finding> findings);

// Relative to the folder if it lies below it.
std::string path_from(const std::filesystem::path &folder, const std::string &file);
// "file:line", from the working folder.
std::string to_string(const SourceLine &place);
// As a compiler would give it: the place and what can go wrong, the line, a fix, and then the detail.
std::string describe(const Finding &finding);

} // namespace boundsmith::findings
