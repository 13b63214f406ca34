// What an allocation holds, and what of it the sanitizer can follow.
#pragma once

#include "src/sanitizer/storage.h"

namespace boundsmith::sanitizer {

Storage storage_of_allocation(const ir::Realize &realize, const ir::Function &func);
Storage storage_of_output(const ir::Function &func, int element);
Storage storage_of_input(const ir::Call &read);

// The hull of its stores, for a report. Empty if that is unknown, or costs too much.
Box computed_part(const ir::Realize &realize, const Storage &storage);

// For a loop in a kernel: whether what is allocated inside it must go without a shadow.
bool makes_storage_fragile(const ir::For &loop);
bool can_have_a_shadow(const Storage &storage, const Halide::Target &target, bool is_in_a_kernel);
Halide::MemoryType memory_for_a_shadow(Halide::MemoryType memory);
// Nothing for the side of a fork that only consumes a ring buffer.
std::optional<Box> places_to_clear(const ir::Realize &realize, const Storage &storage);

} // namespace boundsmith::sanitizer
