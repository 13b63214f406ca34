// Expressions flattened into steps, to be evaluated at many points. Each step is the meaning that is stated
// beside a rule, so neither Halide's simplifier nor any bounds take part.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::fuzz {

struct Cell {
    Num value;
    // Whether Halide may rightly compute something else.
    bool is_loose = false;
};

class Tape {
public:
    using Slot = uint32_t;
    using Site = std::array<int, 3>;
    using Reader = std::function<Cell(const Site &)>;
    using Readers = std::function<Reader(const std::string &name, size_t element)>;

    struct Step {
        // Null for a read.
        const Operator *op;
        Signature signature;
        std::array<Slot, Signature::max_operands> operands;
        Slot result;
        bool is_inexact;
        Reader read;
    };

    // `readers` gives what to call for each read of a Func or an input.
    explicit Tape(bool strict_float = false, Readers readers = {})
        : strict_float_(strict_float), readers_(std::move(readers)) {}

    // The expression must be scalar. Throws HasNoMeaning.
    Slot add(const Expr &expr) { return lanes(expr).at(0); }
    Slot variable(const std::string &name);
    const std::map<std::string, Slot> &variables() const { return variables_; }
    const std::vector<Step> &steps() const { return steps_; }

    Cell &operator[](Slot slot) { return cells_[slot]; }
    // False if any step is undefined, or any float is not finite.
    bool run();

private:
    using Lanes = std::vector<Slot>;

    Slot constant(const Num &value);
    Slot
    step(const Operator &op, const Signature &signature, std::array<Slot, Signature::max_operands> operands);
    Lanes lanes(const Expr &expr);
    Lanes compile(const Expr &expr);
    Lanes compile_call(const Halide::Internal::Call &call);
    Lanes compile_vector(const Expr &expr);

    bool strict_float_;
    Readers readers_;
    std::vector<Cell> cells_;
    std::vector<Step> steps_;
    std::map<std::string, Slot> variables_;
    std::map<std::string, Lanes> lets_;
    std::map<Expr, Lanes, Halide::ExprCompare> compiled_;
};

} // namespace boundsmith::fuzz
