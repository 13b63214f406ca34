// Expressions flattened into steps, to be evaluated at many points. Each step is the meaning that is stated
// beside a rule, so neither Halide's simplifier nor any bounds take part.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::fuzz {

struct Cell {
    Num value;
    // Whether Halide may rightly compute something else.
    bool is_loose = false;
    // Whether it comes from a value that has no meaning, so that it only stands in for what is computed.
    bool is_made_up = false;
    // For such a value, the sides on which no min or max has confined it yet.
    bool is_open_below = false;
    bool is_open_above = false;

    bool is_unconfined() const { return is_open_below || is_open_above; }
};

class Tape {
public:
    using Slot = uint32_t;
    using Site = std::array<int, 3>;
    using Reader = std::function<Cell(const Site &)>;
    using Readers = std::function<Reader(const std::string &name, size_t element)>;

    // Of an int32 sum, difference or product.
    enum class Overflow : uint8_t { fails, wraps };

    // `readers` gives what to call for each read of a Func or an input.
    explicit Tape(bool strict_float = false, Readers readers = {})
        : strict_float_(strict_float), readers_(std::move(readers)) {}

    // The expression must be scalar. Throws HasNoMeaning.
    Slot add(const Expr &expr) { return lanes(expr).at(0); }
    Slot variable(const std::string &name);
    const std::map<std::string, Slot> &variables() const { return variables_; }

    Cell &operator[](Slot slot) { return cells_[slot]; }
    // False if any step is undefined, or any float is not finite.
    bool run(Overflow overflow = Overflow::fails);
    // Goes on past a value that has no meaning. False on signed overflow, or if such a value is the index of
    // a read and has not been confined on both sides.
    bool run_forgivingly();

private:
    struct Step {
        // Null for a read.
        const Operator *op;
        Signature signature;
        std::array<Slot, Operator::max_operands> operands;
        Slot result;
        bool is_inexact;
        Reader read;
    };

    using Lanes = std::vector<Slot>;

    Slot constant(const Num &value);
    Slot
    step(const Operator &op, const Signature &signature, std::array<Slot, Operator::max_operands> operands);
    std::optional<Cell> forgiving_result(const Step &next) const;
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
