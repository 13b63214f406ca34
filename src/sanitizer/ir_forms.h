// Short ways to write the IR that the sanitizer adds. An undefined condition stands for true.
#pragma once

#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

Expr int_named(const std::string &name);

// Of a flat allocation.
Expr cell(Halide::Type type, const std::string &name, const Expr &index);
Stmt set_cell(const std::string &name, const Expr &index, const Expr &value);
Stmt on_the_stack(const std::string &name, Halide::Type type, int size, const Stmt &body);

Stmt serial_loop(const std::string &name, const Expr &min, const Expr &extent, const Stmt &body);
// The same loop on the host, with another kind and body.
Stmt on_the_host(const ir::For &loop, ir::ForType kind, const Stmt &body);
bool is_on_a_device(const ir::For &loop);

// Evaluates the value only if the condition holds.
Expr only_if(const Expr &condition, const Expr &value);

// For int32. It is spelled in uint32, since the simplifier would rearrange a comparison of int32 as if
// nothing could overflow.
Expr is_out_of_range(const Expr &value, const ir::Interval &range);
// If it is the part of that which names the value: the same as two comparisons of int32.
std::optional<Expr> as_two_comparisons(const Expr &condition);

// The same value, of which Halide's passes learn nothing. So no wrong bound can remove a check.
Expr opaque(const Expr &value, ir::Call::CallType purity = ir::Call::Intrinsic);

// A value that carries others through Halide's passes.
Expr with_notes(const Expr &value, const std::vector<Expr> &notes);
// Null if it has none.
const std::vector<Expr> *notes_on(const Expr &expr);

bool is_read(const ir::Call &call);
bool is_promise(const ir::Call &call);
// Whether a second evaluation would be seen, or might give another value though no buffer has changed.
bool has_an_effect(const ir::Call &call);

// As Halide would have had it: with no notes, and none of the compiler's promises.
Expr unmarked(const Expr &expr);
Stmt unmarked(const Stmt &stmt);

// Whether there is a statement of that type in it that passes the test.
template <class Node, class Test>
bool has_statement(const Stmt &stmt, const Test &test) {
    struct Finder : ir::IRVisitor {
        const Test *test = nullptr;
        bool found = false;

        using IRVisitor::visit;
        void visit(const Node *node) override {
            found = found || (*test)(*node);
            if (!found) {
                IRVisitor::visit(node);
            }
        }
    } finder;
    finder.test = &test;
    stmt.accept(&finder);
    return finder.found;
}

// Lets and statements, each in the scope of the lets before it.
class Steps {
public:
    void add(const Stmt &stmt) { steps_.push_back({"", {}, stmt}); }
    Expr let(const std::string &name, const Expr &value);
    // Halide deletes all around an access that is sure to stray, up to the nearest condition. This is one.
    void shield_what_came_before() {
        steps_.push_back({"", opaque(ir::const_true(), ir::Call::PureIntrinsic), {}});
    }
    Stmt then(Stmt last) const;
    // The same for a store. The lets that only its value needs go back into that, since Halide rounds floats
    // differently as an expression's shape changes.
    Stmt then_store(const Stmt &store) const;

private:
    // A statement, a let, or else a condition.
    struct Step {
        std::string name;
        Expr value;
        Stmt stmt;
    };

    std::vector<Step> steps_;
};

} // namespace boundsmith::sanitizer
