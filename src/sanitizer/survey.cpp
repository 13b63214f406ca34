#include "src/sanitizer/survey.h"

#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

// It goes backwards, so that it meets each use before the definition.
class Surveyor : public ir::IRVisitor {
public:
    Survey survey;

private:
    // A value that is stored and then used as an index is followed back through one Func, and no further.
    enum class Use : uint8_t { value, stored_index, index };

    using IRVisitor::visit;

    void visit_as(Use use, const std::vector<Expr> &exprs) {
        const ir::ScopedValue<Use> inside(use_, use);
        for (const Expr &expr : exprs) {
            expr.accept(this);
        }
    }

    void visit(const ir::Variable *variable) override {
        survey.used_names.insert(variable->name);
        if (use_ != Use::value) {
            survey.index_names.insert(variable->name);
            uses_[variable->name] = std::max(uses_[variable->name], use_);
        }
    }

    template <class Let>
    void visit_let(const Let *let) {
        let->body.accept(this);
        if (survey.used_names.contains(let->name)) {
            const auto found = uses_.find(let->name);
            visit_as(found == uses_.end() ? Use::value : found->second, {let->value});
        }
    }
    void visit(const ir::Let *let) override { visit_let(let); }
    void visit(const ir::LetStmt *let) override { visit_let(let); }

    void visit(const ir::Block *block) override {
        block->rest.accept(this);
        block->first.accept(this);
    }

    void visit(const ir::Fork *fork) override {
        fork->rest.accept(this);
        fork->first.accept(this);
    }

    void visit(const ir::Realize *storage) override {
        survey.has_allocations = true;
        IRVisitor::visit(storage);
    }

    void visit(const ir::Call *call) override {
        if (!is_read(*call)) {
            IRVisitor::visit(call);
            return;
        }
        survey.most_origins += read_here_.insert(call->name).second ? 1U : 0U;
        if (use_ == Use::index) {
            survey.index_buffers.insert(call->name);
        }
        visit_as(Use::index, call->args);
    }

    void visit(const ir::Provide *write) override {
        read_here_.clear();
        visit_as(Use::index, write->args);
        visit_as(survey.index_buffers.contains(write->name) ? Use::stored_index : Use::value, write->values);
        write->predicate.accept(this);
    }

    Use use_ = Use::value;
    std::unordered_map<std::string, Use> uses_;
    std::unordered_set<std::string> read_here_;
};

} // namespace

Survey survey_of(const Stmt &stmt) {
    Surveyor surveyor;
    stmt.accept(&surveyor);
    return std::move(surveyor.survey);
}

} // namespace boundsmith::sanitizer
