// Instruments expressions: checks each access, and works out beside each value whether it is garbage.
#pragma once

#include "src/add_image_checks/exact_values.h"
#include "src/bounds/environment.h"
#include "src/sanitizer/races.h"
#include "src/sanitizer/request.h"
#include "src/sanitizer/shadows.h"
#include "src/sanitizer/survey.h"

namespace boundsmith::sanitizer {

// What the instrumentation of one pipeline shares.
struct Context : Request {
    const Survey &survey;
    Checks &checks;
    Shadows &shadows;
    RaceWatch &races;
    std::function<Storage(const ir::Call &)> storage_of;
    Where where{};
    // Whether some loop around here may compute beyond its region, so that garbage may be harmless.
    bool may_compute_extra = false;
    bool masks_its_loads = false;
    bool is_in_a_kernel = false;
};

// A load that a value is made of, with no store in between.
struct Tap {
    Access access;
    Expr origin;
    Expr taint;
};

struct Tracked {
    Expr value;
    // Undefined if it is sure to be sound.
    Expr taint{};
    // When each doubt about it has come true. One matters only if the value is used as an index.
    std::map<size_t, Expr> doubts{};
    std::vector<std::shared_ptr<const Tap>> taps{};
    // Whether it is the kind of value that is multiplied in to blank another.
    bool is_a_mask = false;
};

// What must come before an expression is added to `steps`: its lets, its effects, and the checks.
class Tracker : public ir::IRMutator {
public:
    explicit Tracker(Context &context) : context_(context) {}

    // Gives the steps so far, and starts anew.
    Steps take_steps();
    Steps &steps() { return steps_; }

    Tracked track(const Expr &expr, bool leads_to_an_index = false);
    // Whether tracking would do more than take the marks off.
    bool is_concerned_with(const Expr &expr) const;
    // Until it is unbound, `name` stands for the result.
    Tracked bind(const std::string &name, const Expr &value);
    void unbind(const std::string &name) { names_.pop(name); }

    // Adds all that a store needs but the store itself, which it gives. `control` is the taint of the
    // conditions around it. An atomic one is made by the caller, as it was written.
    Stmt store(const ir::Provide &write, const Storage &storage, const Expr &control, bool is_atomic);
    void expect_sound(const Tracked &value, const Expr &when, Sink sink, const Access &target);

    // For the inside of an Atomic, whose effects must not happen a second time.
    bool is_a_dry_run = false;

private:
    // A fault that waits for its value to be used.
    struct Doubt {
        std::function<Fault(const Access &)> fault;
        bool matters_anywhere = false;
    };
    struct Indices {
        Site site;
        std::vector<Tracked> each;
        Expr taint;
    };

    using IRMutator::visit;

    // In tracker.cpp.
    Expr visit(const ir::Variable *variable) override;
    Expr visit(const ir::Let *let) override;
    Expr visit(const ir::Select *select) override;
    Expr visit(const ir::And *both) override;
    Expr visit(const ir::Or *either) override;
    Expr visit(const ir::Mul *product) override;
    Expr visit(const ir::Cast *cast) override;
    Expr visit(const ir::Call *call) override;
    Expr absorbed(const Tracked &part);
    void absorb_choice(const Tracked &chooser, const std::vector<Tracked> &arms,
                       const std::function<Expr(const std::vector<Expr> &)> &choose);
    void absorb_unless_blanked(const Tracked &a, const Tracked &b,
                               const std::function<Expr(const Expr &)> &blanks);
    Tracked under(const Expr &condition, const Expr &expr);
    Expr branch(const ir::Call &call);
    void doubt_promise(const Expr &value, const ir::Interval &limits, bool is_users);
    Expr promise(const ir::Call &call);
    Expr other_call(const ir::Call &call);
    Expr as_written(const Expr &expr) const;
    Tracked named(Tracked tracked, const Expr &evaluation, bool is_any_value = false);
    void doubt(const Expr &came_true, Doubt what);

    // In tracked_accesses.cpp.
    Tracked load(const ir::Call &read);
    Indices indices(const std::vector<Expr> &arguments, const Storage &storage);
    void check_indices(const Indices &indices, const Storage &storage, const Expr &when, bool is_write);
    void check_doubts(const Tracked &value, const Expr &when, const Access &access, bool is_an_index);
    Expr may_leave(const Expr &index, const ir::Interval &held) const;
    void check(const Expr &when, const Expr &failed, const Fault &fault);

    Context &context_;
    Steps steps_;
    // Of the node that is being visited, so far.
    Tracked current_;
    ir::Scope<Tracked> names_;
    // Under which the node is evaluated. Undefined if it always is.
    Expr guard_;
    bool is_in_an_index_ = false;
    std::vector<Doubt> doubts_;
    ExactValues exact_{ExactValues::Wild::params_and_products};
    // What the lets that lead to an index may be, whatever garbage they hold.
    IntervalScope garbage_;
    // In this statement.
    std::set<Expr, ir::IRGraphDeepCompare> checked_;
    std::map<Expr, Tracked, ir::IRGraphDeepCompare> named_reads_;
};

} // namespace boundsmith::sanitizer
