// What the front library tells the locator, just before Halide carries out a definition or a directive.
#pragma once

#include <Halide.h>

extern "C" void boundsmith_mark_function(const Halide::Internal::Function *function, const char *what);
extern "C" void boundsmith_mark_func(const Halide::Func *func, const char *what);
extern "C" void boundsmith_mark_stage(const Halide::Stage *stage, const char *what);
