// Expressions as Halide compiles and runs them on this machine.
#pragma once

#include "rules/core/interval.h"

namespace boundsmith {

struct NamedType {
    std::string name;
    Type type;
};

// A known number as it lies in memory, with zeros above its width.
uint64_t to_bits(Type type, const Num &value);
Num from_bits(Type type, uint64_t bits);

// Compiled once, then run on any number of rows. The variables are read from memory, so nothing is folded.
class Kernel {
public:
    // The expressions must be scalar. Throws Halide::Error if they do not compile.
    Kernel(const std::vector<Expr> &outputs, const std::vector<NamedType> &variables);

    // A column for each variable in, and a column for each output back.
    using Columns = std::vector<std::vector<Num>>;
    Columns run(const Columns &inputs, size_t rows);
    std::vector<Num> run_once(const std::vector<Num> &inputs);

private:
    std::vector<Halide::ImageParam> inputs_;
    Halide::Func func_;
};

} // namespace boundsmith
