// Pipelines compiled ahead of time, for a machine that has a GPU and no Halide.
#pragma once

#include "fuzz/campaign/campaign.h"

namespace boundsmith::fuzz {

// Writes the program `check` and the cases into the plan's folder. Gives how many of the plan's cases
// compiled.
size_t export_bundle(const Plan &plan);

bool is_bundle(const std::filesystem::path &folder);
// Adds what `check` wrote.
void merge_bundle(const std::filesystem::path &folder, Store &store);

} // namespace boundsmith::fuzz
