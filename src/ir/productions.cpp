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

} // namespace boundsmith
