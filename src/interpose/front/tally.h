// What `boundsmith run` shares with every process below it, through a file that they all map.
#pragma once

#include <fcntl.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace boundsmith {

inline constexpr const char *tally_variable = "BOUNDSMITH_TALLY";
// "stock" has Halide's own functions answer, under the same clock.
inline constexpr const char *engine_variable = "BOUNDSMITH_ENGINE";
// What that was set to on purpose. A program that finds "stock" there by accident says so.
inline constexpr const char *chosen_engine_variable = "BOUNDSMITH_CHOSEN_ENGINE";
// The folder that has a recorder's orders and records.
inline constexpr const char *recorder_variable = "BOUNDSMITH_RECORDER";

inline constexpr int tally_seals = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW;

struct Tally {
    // A query that another makes is not counted again.
    std::atomic<uint64_t> queries;
    std::atomic<uint64_t> nanoseconds;
    // Those that a recorder set out to keep.
    std::atomic<uint64_t> records;

    // Each ends in a zero. Only the first are kept.
    using Line = std::array<char, 512>;
    std::atomic<uint64_t> fall_back_count;
    std::array<Line, 1024> fall_backs;
};

} // namespace boundsmith
