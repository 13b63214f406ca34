// Sends a call on to the engine or to Halide.
#pragma once

namespace boundsmith {

// The first use of any of these checks Halide and loads the engine.
void *in_halide(const char *symbol);
bool is_engine_in_force();
bool is_sanitizing();
void *in_engine(const char *symbol);
// Under `check` and `bisect`, it chooses an engine for each query.
bool has_recorder();
void *in_recorder(const char *symbol);
// Null where only the engine is installed, or only stock answers.
void *in_locator(const char *symbol);

// The name under which this library exports a function.
const char *symbol_of(void *function);

} // namespace boundsmith
