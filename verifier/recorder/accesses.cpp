#include "src/referee/accesses.h"

#include "src/binding/children.h"
#include "src/binding/text.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

class AccessFinder : public ir::IRVisitor {
public:
    AccessFinder(std::vector<Enclosure> around, AccessKinds kinds, AccessVisitor found)
        : around_(std::move(around)), kinds_(kinds), found_(std::move(found)) {}

private:
    using IRVisitor::visit;

    template <class Code>
    void within(Enclosure entry, const Code &code) {
        around_.push_back(std::move(entry));
        if (code.defined()) {
            code.accept(this);
        }
        around_.pop_back();
    }

    static Enclosure guard(const Expr &condition) {
        return {Role::guard, "condition", ir::const_true(), condition};
    }

    template <class Code>
    void branch(const Expr &condition, const Code &if_true, const Code &if_false) {
        condition.accept(this);
        // Some lane may take either way.
        const bool is_scalar = condition.type().is_scalar();
        within(guard(is_scalar ? condition : ir::const_true()), if_true);
        within(guard(is_scalar ? ir::Not::make(condition) : ir::const_true()), if_false);
    }

    template <class Let>
    void visit_let(const Let *let) {
        let->value.accept(this);
        within({Role::let, let->name, {}, let->value}, let->body);
    }
    void visit(const ir::Let *let) override { visit_let(let); }
    void visit(const ir::LetStmt *let) override { visit_let(let); }

    // Halide keeps a loop's ends in lets, for bounds queries to use.
    void visit(const ir::For *loop) override {
        loop->min.accept(this);
        loop->extent.accept(this);
        const auto end = [&](const std::string &name, const Expr &otherwise) {
            const bool is_kept = std::any_of(around_.begin(), around_.end(), [&](const Enclosure &entry) {
                return entry.name == name;
            });
            return is_kept ? ir::Variable::make(Halide::Int(32), name) : otherwise;
        };
        within({Role::ranged, loop->name, end(loop->name + ".loop_min", loop->min),
                end(loop->name + ".loop_max", loop->min + (loop->extent - 1))},
               loop->body);
    }

    void visit(const ir::IfThenElse *test) override {
        branch(test->condition, test->then_case, test->else_case);
    }

    void visit(const ir::Provide *write) override {
        IRVisitor::visit(write);
        if (kinds_.writes) {
            around_.push_back(guard(write->predicate));
            found_(write->name, write->args, around_);
            around_.pop_back();
        }
    }

    void visit(const ir::Call *call) override {
        if (call->is_intrinsic(ir::Call::if_then_else)) {
            branch(call->args[0], call->args[1], call->args.size() > 2 ? call->args[2] : Expr());
            return;
        }
        IRVisitor::visit(call);
        if (kinds_.reads && (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image)) {
            found_(call->name, call->args, around_);
        }
        if (const auto *func =
                call->is_intrinsic(ir::Call::declare_box_touched)
                    ? call->args[0].as<ir::Variable>()
                    : nullptr) {
            std::vector<Expr> site;
            for (size_t i = 1; i + 1 < call->args.size(); i += 2) {
                around_.push_back(
                    {Role::ranged, "declared." + std::to_string(i), call->args[i], call->args[i + 1]});
                site.push_back(ir::Variable::make(Halide::Int(32), around_.back().name));
            }
            found_(func->name, site, around_);
            around_.resize(around_.size() - site.size());
        }
    }

    std::vector<Enclosure> around_;
    AccessKinds kinds_;
    AccessVisitor found_;
};

} // namespace

void for_each_access(const ir::Stmt &stmt, std::vector<Enclosure> around, AccessKinds kinds,
                     const AccessVisitor &visit) {
    AccessFinder finder(std::move(around), kinds, visit);
    stmt.accept(&finder);
}

std::vector<std::string> index_funcs_in(const ir::Stmt &stmt, const ir::FuncValueBounds &table) {
    std::set<std::string> found;
    for_each_access(
        stmt, {}, {true, true},
        [&](const std::string &, std::vector<Expr> parts, const std::vector<Enclosure> &around) {
            std::set<std::string> followed;
            while (!parts.empty()) {
                const Expr part = parts.back();
                parts.pop_back();
                for_each_child(part, [&](const Expr &child) { parts.push_back(child); });
                const auto *call = part.as<ir::Call>();
                if (const auto entry =
                        call != nullptr ? table.find({call->name, call->value_index}) : table.end();
                    entry != table.end()) {
                    found.insert(call->name + ", believed to lie in " + to_string(entry->second));
                }
                for (const Enclosure &entry : around) {
                    const auto *variable = part.as<ir::Variable>();
                    if (variable != nullptr && entry.role == Role::let && entry.name == variable->name &&
                        followed.insert(entry.name).second) {
                        parts.push_back(entry.hi);
                    }
                }
            }
        });
    return {found.begin(), found.end()};
}

} // namespace boundsmith
