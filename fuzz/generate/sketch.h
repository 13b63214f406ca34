// Adds inputs, Params and Funcs to a pipeline, with expressions given as text.
#pragma once

#include "fuzz/cases/case.h"
#include "verifier/parser/parser.h"

namespace boundsmith::fuzz {

class Sketch {
public:
    explicit Sketch(PipelineCase &pipeline) : case_(pipeline) {}

    // Each gives the new name. Inputs and Funcs have one dimension.
    std::string input(Type type, bool special_floats = false);
    std::string param(Type type);
    std::string func(const std::string &value);
    // Of every point of the latest Func, with `rx` from zero unless there are no steps.
    void update(const std::string &value, int steps = 0, const std::string &where = "");

private:
    Expr parsed(const std::string &text) const { return parse_expr_as_written(text, declared_); }

    PipelineCase &case_;
    VariableTypes declared_;
};

} // namespace boundsmith::fuzz
