#include "verifier/statements/region_lets.h"

#include "src/ir/halide_version.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;
using ir::Stmt;

// Its arguments are names and values in turn.
constexpr const char *region_user = "boundsmith.regions";

bool is_of_a_region(const std::string &name) {
    return (name.ends_with(".min") || name.ends_with(".max")) && name.find(".s") != std::string::npos;
}

class RegionUser : public ir::IRMutator {
public:
    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *outermost) override {
        std::vector<const ir::LetStmt *> chain;
        std::vector<Expr> uses;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            chain.push_back(let);
            if (is_of_a_region(let->name)) {
                uses.insert(uses.end(), {Expr(let->name), ir::Variable::make(let->value.type(), let->name)});
            }
        }
        Stmt body = mutate(chain.back()->body);
        if (!uses.empty()) {
            body = ir::Block::make(
                ir::Evaluate::make(ir::Call::make(Halide::Int(32), region_user, uses, ir::Call::Extern)),
                body);
        }
        for (const ir::LetStmt *let : std::views::reverse(chain)) {
            body = ir::LetStmt::make(let->name, let->value, body);
        }
        return body;
    }
};

class RegionNamer : public ir::IRMutator {
public:
    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    // The simplifier may have given the call lets of its own.
    static std::vector<Expr> uses_in(const Expr &expr) {
        if (const auto *let = expr.as<ir::Let>()) {
            std::vector<Expr> uses = uses_in(let->body);
            for (Expr &use : uses) {
                use = ir::expr_uses_var(use, let->name) ? ir::Let::make(let->name, let->value, use) : use;
            }
            return uses;
        }
        const auto *call = expr.as<ir::Call>();
        return call != nullptr && call->name == region_user ? call->args : std::vector<Expr>();
    }

    static std::vector<Expr> uses_in(const Stmt &stmt) {
        return stmt.as<ir::Evaluate>() != nullptr
                   ? uses_in(stmt.as<ir::Evaluate>()->value)
                   : std::vector<Expr>();
    }

    Stmt visit(const ir::Evaluate *alone) override {
        return uses_in(alone->value).empty() ? alone : ir::Evaluate::make(0);
    }

    Stmt visit(const ir::Block *block) override {
        const std::vector<Expr> uses = uses_in(block->first);
        if (uses.empty()) {
            return IRMutator::visit(block);
        }
        Stmt body = mutate(block->rest);
        for (size_t i = uses.size(); i > 0; i -= 2) {
            // As Halide makes a name unique, but with numbers that it has not got to.
            const std::string name =
                uses[i - 2].as<ir::StringImm>()->value + "_" + std::to_string(next_number_++);
            body = ir::LetStmt::make(name, uses[i - 1], body);
        }
        return body;
    }

    size_t next_number_ = 1'000'000;
};

} // namespace

Stmt with_regions_in_use(const Stmt &stmt) {
    return keeps_unused_lets ? stmt : mutated(RegionUser(), stmt);
}

Stmt with_regions_as_lets(const Stmt &stmt) {
    return keeps_unused_lets ? stmt : mutated(RegionNamer(), stmt);
}

} // namespace boundsmith
