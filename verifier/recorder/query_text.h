// A query as text. Two that have the same text are decided once, so it holds all that the answer depends on.
#pragma once

#include "src/ir/funcs.h"

#include <sstream>

namespace boundsmith {

class QueryText {
public:
    void add(const Expr &expr);
    void add(const Halide::Internal::Stmt &stmt);
    void add(const Halide::Internal::Interval &interval);
    void add(const Halide::Internal::Box &box);
    void add(const FuncsByName &funcs);
    void add(const std::string &word) { text_ << word << '\n'; }

    // With what printing leaves out: the ranges of Params, the last digits of floats, which element of a
    // tuple is called, and what `values` has for the Funcs that are called.
    std::string whole(const Halide::Internal::FuncValueBounds *values) &&;

private:
    class Unprinted : public Halide::Internal::IRGraphVisitor {
    public:
        std::set<std::string> lines;
        std::set<std::string> funcs;

    private:
        using IRGraphVisitor::visit;
        void visit(const Halide::Internal::Variable *variable) override;
        void visit(const Halide::Internal::FloatImm *literal) override;
        void visit(const Halide::Internal::Call *call) override;

        size_t floats_ = 0;
        size_t calls_ = 0;
    };

    std::ostringstream text_;
    Unprinted unprinted_;
};

} // namespace boundsmith
