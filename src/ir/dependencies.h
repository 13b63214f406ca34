#pragma once

#include <Halide.h>

#include <unordered_set>

namespace boundsmith {

// Finds the lets and loops of a statement that some of its expressions depend on, by going from the inside
// out. A name that hides another makes both count.
class Dependencies : public Halide::Internal::IRVisitor {
public:
    // The expressions that were given to use(), and the values of those lets and the bounds of those loops.
    std::unordered_set<const void *> used;

protected:
    using IRVisitor::visit;

    void use(const Halide::Expr &expr);
    bool is_in_use() const { return is_in_use_; }
    virtual bool is_wanted_for_itself(const std::string & /*let*/) const { return false; }

    void visit(const Halide::Internal::Variable *variable) override;
    void visit(const Halide::Internal::LetStmt *outermost) override;
    void visit(const Halide::Internal::For *loop) override;
    void visit(const Halide::Internal::Store * /*write*/) override {}
    void visit(const Halide::Internal::Provide * /*write*/) override {}
    void visit(const Halide::Internal::AssertStmt * /*check*/) override {}

private:
    std::unordered_set<std::string_view> names_;
    bool is_in_use_ = false;
};

} // namespace boundsmith
