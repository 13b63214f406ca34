// Finds the Halide that a process has loaded, and whether the engine can stand in front of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace boundsmith {

// Says why on standard error, and ends the process with status 2.
[[noreturn]] void refuse(const std::string &reason);

// The path of the shared libHalide, if one is loaded. Refuses one that the engine was not built for, or whose
// calls would not reach it.
std::optional<std::string> checked_halide();

// Refuses a program that has a Halide of its own linked in.
void check_not_static();

// Refuses a libHalide that needs another build of the engine, and says how to get one.
[[noreturn]] void refuse_to_fit(const std::string &library, const std::string &difference);

// That of this library, and of those that it loads.
const std::filesystem::path &engine_folder();

} // namespace boundsmith
