// Which steps of int32 arithmetic may overflow, and the same arithmetic in int64 where they may.
#pragma once

#include "rules/core/interval.h"

#include <unordered_map>

namespace boundsmith {

class Overflows {
public:
    // Any free variable may hold anything.
    Overflows() = default;
    // One that the statement makes of coordinates alone is taken to be one, by modest-coordinates.
    explicit Overflows(Halide::Internal::Stmt program) : program_(std::move(program)) {}

    // Whether a step may, other than one that `is_excused`.
    bool may_overflow(const Expr &expr, const std::function<bool(const Expr &step)> &is_excused = {});

    struct Exact {
        // In int64.
        Expr value;
        Range range;
    };
    // What it would be if nothing overflowed. Nothing if that may not fit int64. It must have no let.
    std::optional<Exact> exactly(const Expr &expr);

private:
    struct Known {
        // Over the ideal integers.
        Range range;
        bool is_coordinate = false;
        // Whether this step or one below it may leave int32, or int64.
        bool overflows = false;
        bool overflows_int64 = false;
        // If it overflows, what it may be when each step wraps.
        Range wrapped{};

        const Range &in_int32() const { return overflows ? wrapped : range; }
    };

    Known of(const Expr &expr);
    Known of_node(const Expr &expr);
    static Known of_step(const Expr &expr, const Range &ideal, std::initializer_list<Known> operands);
    Known of_name(const Halide::Internal::Variable &variable);
    Expr widened(const Expr &expr, std::unordered_map<const void *, Expr> &done);
    void index_names();

    Halide::Internal::Stmt program_;
    // Each value that the program gives a name. A loop's variable has both its ends.
    std::optional<std::unordered_map<std::string, std::vector<Expr>>> values_;
    std::unordered_map<std::string, Known> names_;
    // For each name that is being worked out, whether it has been taken for a coordinate meanwhile.
    std::unordered_map<std::string, bool> is_guess_used_;
    // Those for which that proved wrong.
    std::set<std::string> wild_;
    std::unordered_map<const void *, std::pair<Expr, Known>> nodes_;
};

} // namespace boundsmith
