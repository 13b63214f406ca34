// Proves that a lowered pipeline is safe, whatever its sizes, Params and inputs.
#pragma once

#include "verifier/pipelines/overflow_range.h"
#include "verifier/statements/lowering.h"
#include "verifier/statements/pipeline_witness.h"

namespace boundsmith {

namespace assumptions {

inline constexpr Assumption no_overflow{
    "no-overflow",
    "No size or Param makes an int32 or int64 index, loop bound or allocation bound overflow."};
inline constexpr Assumption user_promises{
    "user-promises", "Each unsafe_promise_clamped that rests on an input's contents is true."};
inline constexpr Assumption no_asserts{
    "no-asserts", "The caller meets each check that no_asserts leaves out."};
inline constexpr Assumption extern_stages{
    "extern-stages", "An extern stage fills its region, and keeps to those that its own bounds query gives."};
inline constexpr Assumption extern_outputs{
    "extern-outputs", "No extern stage's bounds query enlarges the region of its own output."};
inline constexpr Assumption memoization{
    "memoization", "The cache gives back what was computed for the same region."};
inline constexpr Assumption later_passes{
    "later-passes",
    "An index that rests on a Func's values or on a promise is as safe after flattening as before."};

} // namespace assumptions

// A fault that needs a greater size or coordinate is only a note on the safe range.
inline constexpr int modest_coordinate = 1'000'000'000;

// The kinds of thing that are proved, beside each access lying inside in each dimension.
enum class Topic : uint8_t { computed, races, flat, promises };
inline constexpr std::array topic_names{"computed", "races", "flat", "promises"};

struct GoalCount {
    size_t goals = 0;
    size_t proved = 0;
};

// What goes wrong if a claim is false.
enum class Harm : uint8_t {
    wrong_lowering,
    stray_access,
    uncomputed_value,
    race,
    false_promise,
    failing_check,
    // Nothing is known to, but the caller must meet a condition.
    caller_condition,
    // The proof could not be begun, or was stopped.
    unfinished,
};

struct PipelineFault {
    bool is_refuted = false;
    // What was to be proved, as in "each load of lut lies inside its allocation".
    std::string what;
    std::string func;
    // The pass at fault.
    std::string pass{};
    std::string reason{};
    // With an access, its values are the region's bounds and the index.
    std::optional<PipelineWitness> witness{};
    // What a run of the pipeline showed.
    std::string confirmed{};
    Harm harm = Harm::wrong_lowering;
    // If it names no Func, it is the definition of `func`.
    Culprit culprit{};
};

// What the proof needs of the caller, and nothing checks.
struct CallerCondition {
    // The input, output or Param that it is about.
    std::string name;
    // `user-promises`, `no-asserts` or `extern-outputs`.
    std::string kind;
    std::string what;
    bool is_accepted = false;
};

struct PipelineProof {
    std::string name;
    size_t accesses = 0;
    size_t proved = 0;
    size_t refuted = 0;
    std::array<GoalCount, topic_names.size()> topics{};
    // All that is refuted or undecided. It is empty only if the pipeline is proved.
    std::vector<PipelineFault> faults;
    std::vector<CallerCondition> conditions;
    std::set<std::string> assumptions;
    std::vector<OverflowRange> overflows;
    // Whether the proof holds only up to `modest_coordinate`.
    bool needs_modest_coordinates = false;
    // In words, the supported sizes and Params that it is held to.
    std::set<std::string> limits;
    double seconds = 0;

    size_t undecided() const { return accesses - proved - refuted; }
    bool is_refuted() const { return std::ranges::any_of(faults, &PipelineFault::is_refuted); }
    GoalCount &count(Topic topic) { return topics.at(static_cast<size_t>(topic)); }
};

// What a run at a witness should show.
enum class Sought : uint8_t {
    // Or an index that overflows or does not fit, which on another machine could stray.
    stray_access,
    stray_access_alone,
    uncomputed_value,
    race,
    false_promise,
    failed_check,
};

struct WitnessRun {
    // False if it is too large, or lacks something that it calls.
    bool has_run = false;
    // What went wrong, or nothing.
    std::string shown{};
    // The fields of inputs that had to differ from the witness's, or the pipeline would have refused them.
    Model enlarged{};
};

struct PipelineOptions {
    Solver solver;
    unsigned jobs = 1;
    std::function<WitnessRun(const PipelineWitness &, const std::string &func, Sought)> run{};
    // The names and the kinds of the conditions that the user accepts.
    std::set<std::string> accepted{};
    // Whether to leave out all but each access lying inside, and the search for the pass at fault.
    bool only_accesses = false;
    // Whether all that is wanted is to know if it is proved, refuted or neither.
    bool only_the_verdict = false;
    Supported supported{};
    bool externs_can_enlarge = true;
    // It is called at most `steps_in_a_proof` times.
    std::function<void()> after_each_step = [] {};
};

inline constexpr size_t steps_in_a_proof = 12;

PipelineProof prove_pipeline(const Lowering &lowering, const PipelineOptions &options);

} // namespace boundsmith
