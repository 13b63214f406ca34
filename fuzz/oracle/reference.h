// What a pipeline should compute. Each point is worked out when it is asked for, so no region is inferred.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/oracle/harness.h"
#include "fuzz/oracle/tape.h"

#include <deque>

namespace boundsmith::fuzz {

// For a run that has no right answer, or whose answer costs too much.
class Unjudgeable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Reference {
public:
    // Values of x, y, z, rx and ry.
    using Point = std::array<int, 5>;

    explicit Reference(const PipelineCase &pipeline);
    Reference(const Reference &) = delete;
    Reference &operator=(const Reference &) = delete;

    // Throws Unjudgeable. What follows is about the latest run.
    harness::Trial trial_of(const Run &run);

    // Some of the points at which a stage was evaluated. Stage 0 is the pure definition.
    const std::vector<Point> &points_of(size_t func, size_t stage) const {
        return funcs_[func].stages[stage].points;
    }
    // Calls `visit` with the value of a Func's expression at each point where it has a finite one.
    void evaluate(const Expr &expr, const std::vector<Point> &points,
                  const std::function<void(const Cell &)> &visit);

private:
    using Tuple = std::vector<Cell>;
    using Site = Tape::Site;

    // Expressions that are evaluated together.
    struct Program {
        Tape tape;
        std::array<Tape::Slot, std::tuple_size_v<Point>> coordinates{};
        std::vector<Tape::Slot> results;
    };

    struct Stage {
        Program domain;
        Program where;
        // Values, then the site.
        Program body;
        std::array<bool, 3> is_pure{};
        std::map<Site, Tuple> written;
        // By their pure coordinates, the slices of an update that have been started.
        std::set<Site> started;
        std::vector<Point> points;
    };

    struct Func {
        std::deque<Stage> stages;
    };

    // Reads of `own` see it as it stands in stage `now`.
    Program compile(const std::vector<Expr> &exprs, const FuncSpec *own, size_t now);
    Tape::Reader reader(const std::string &name, const FuncSpec *own, size_t now);
    harness::Trial trial_with(const Run &run);
    bool is_within_reach(int coordinate) const;
    void set_params(Program &program) const;
    Tuple run(Program &program, const Point &point);
    const Tuple &value_at(size_t func, size_t stage, const Site &site);
    void run_slice(size_t func, Stage &stage, const Site &slice);
    Cell input_at(size_t input, Site site) const;

    const PipelineCase &pipeline_;
    std::deque<Func> funcs_;
    Run run_;
    size_t evaluations_ = 0;
    // Set once the site or the condition of a write is loose, or if the cache may hold old values.
    bool is_all_loose_ = false;
};

} // namespace boundsmith::fuzz
