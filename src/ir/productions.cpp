#include "src/ir/productions.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class Productions : public ir::IRVisitor {
public:
    explicit Productions(const ir::Stmt &stmt) { stmt.accept(this); }

    std::map<std::string, int> produced;
    std::set<std::string> written;

private:
    using IRVisitor::visit;

    void visit(const ir::LetStmt *let) override { let->body.accept(this); }
    void visit(const ir::Provide *write) override { written.insert(write->name); }
    void visit(const ir::ProducerConsumer *stage) override {
        if (stage->is_producer) {
            produced[stage->name]++;
        }
        stage->body.accept(this);
    }
};

} // namespace

std::map<std::string, int> productions_in(const ir::Stmt &stmt) {
    return Productions(stmt).produced;
}

std::set<std::string> funcs_written_in(const ir::Stmt &stmt) {
    return Productions(stmt).written;
}

bool is_used_in(const ir::Stmt &stmt, const std::string &func) {
    struct Finder : ir::IRGraphVisitor {
        std::string func;
        bool found = false;

        using IRGraphVisitor::visit;
        void visit(const ir::ProducerConsumer *stage) override {
            if (!stage->is_producer || stage->name != func) {
                IRGraphVisitor::visit(stage);
            }
        }
        void visit(const ir::Call *call) override {
            found = found || call->name == func;
            IRGraphVisitor::visit(call);
        }
        void visit(const ir::Variable *variable) override {
            found = found || (variable->name.starts_with(func + ".") && variable->name.ends_with(".buffer"));
        }
    } finder;
    finder.func = func;
    stmt.accept(&finder);
    return finder.found;
}

} // namespace boundsmith
