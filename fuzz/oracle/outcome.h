// What came of trying one case.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace boundsmith::fuzz {

enum class Symptom : uint8_t {
    none,
    // These two are no findings, and no passes either.
    not_compiled,
    not_run,
    wrong_value,
    outside_interval,
    stray_access,
    refused_unless_inlined,
    internal_error,
    crash,
    hang,
    // These three are faults only beside what stock does. Campaigns store the numbers, so new ones go last.
    refused,
    rejected,
    slow_lowering,
    // Any of the sanitizer's but a stray access.
    reported,
    device_fault,
};

inline std::string name_of(Symptom symptom) {
    constexpr std::array names{
        "passed",
        "not compiled",
        "not run",
        "wrong value",
        "value outside its interval",
        "stray access",
        "refused unless inlined",
        "internal error",
        "crash",
        "hang",
        "refused to compile",
        "refused to run",
        "slow lowering",
        "sanitizer's report",
        "device fault"};
    return names.at(static_cast<size_t>(symptom));
}

// A run that has a right answer, and that the compiled pipeline ended with an error.
struct Rejection {
    size_t run = 0;
    std::string error;
};

struct Outcome {
    Symptom symptom = Symptom::none;
    // The same for all cases of one kind: an operator, the place of an error, or the reason for a refusal.
    std::string gist;
    std::string detail;
    // The named assumption that the failure falls under, if any.
    std::string assumption;
    // Which run failed.
    size_t run = 0;
    // Runs of a pipeline, or points of an expression, that were judged.
    size_t checks = 0;
    std::vector<size_t> passed_runs;
    std::vector<Rejection> rejections;
    // Of the processor.
    double lowering_seconds = 0;
    // Whether it is the refusal of an unbounded access, and the engine's reason is that a value may wrap.
    bool is_for_wrapping = false;

    bool is_finding() const { return symptom > Symptom::not_run; }
    // Which of these a stray read shows as is a matter of luck.
    bool is_miscomputed() const {
        return symptom == Symptom::wrong_value || symptom == Symptom::stray_access ||
               symptom == Symptom::reported || symptom == Symptom::device_fault;
    }
    bool is_only_beside_stock() const {
        return symptom >= Symptom::refused && symptom <= Symptom::slow_lowering;
    }
};

// A message's first line, with # for each number and each name that has one.
std::string generalized(const std::string &message);

// The two ways in which the engine may rightly stop where stock goes on, since stock's bound is unsound
// there.
bool is_refusal_for_wrapping(const std::string &compile_error);
bool is_overflow_of_bounds(const std::string &run_time_error);

// For an exception from Halide or from the engine, to be called while it is being handled.
Outcome outcome_of_exception();

} // namespace boundsmith::fuzz
