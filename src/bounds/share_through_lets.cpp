#include "src/bounds/share_through_lets.h"

#include "src/ir/operation.h"

#include <unordered_map>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr size_t largest_repeated = 16;
constexpr size_t largest_left_alone = 128;

// A let or a vector can only have come whole from the caller, and is left as it came.
std::vector<Expr> parts_of(const Expr &expr) {
    const bool is_opaque =
        expr.type().is_vector() || expr.as<ir::Let>() != nullptr || expr.as<ir::Shuffle>() != nullptr ||
        expr.as<ir::VectorReduce>() != nullptr;
    return is_opaque ? std::vector<Expr>() : children_of(expr);
}

struct Node {
    std::vector<Expr> parts;
    size_t uses = 0;
    size_t size = 1;
    Expr rebuilt;
};

using Nodes = std::unordered_map<const void *, Node>;

// Each distinct node once, after its parts.
std::vector<Expr> count_uses(const Expr &root, Nodes &nodes) {
    std::vector<Expr> order;
    std::vector<std::pair<Expr, size_t>> stack;
    const auto use = [&](const Expr &expr) {
        Node &node = nodes[expr.get()];
        if (node.uses++ == 0) {
            node.parts = parts_of(expr);
            stack.emplace_back(expr, 0);
        }
    };
    use(root);
    while (!stack.empty()) {
        auto &[expr, visited] = stack.back();
        const std::vector<Expr> &parts = nodes[expr.get()].parts;
        if (visited < parts.size()) {
            use(parts[visited++]);
        } else {
            order.push_back(expr);
            stack.pop_back();
        }
    }
    return order;
}

} // namespace

Expr share_through_lets(const Expr &expr) {
    if (is_no_larger_than(expr, largest_left_alone)) {
        return expr;
    }
    Nodes nodes;
    std::vector<std::pair<std::string, Expr>> lets;
    for (const Expr &original : count_uses(expr, nodes)) {
        Node &node = nodes[original.get()];
        bool changed = false;
        for (Expr &part : node.parts) {
            const Node &below = nodes[part.get()];
            node.size += below.size;
            changed |= !below.rebuilt.same_as(part);
            part = below.rebuilt;
        }
        node.rebuilt = changed ? with_children(original, node.parts, 1) : original;
        if (node.uses > 1 && (node.size > largest_repeated || original.as<ir::Let>() != nullptr)) {
            lets.emplace_back(ir::unique_name('t'), node.rebuilt);
            node.rebuilt = ir::Variable::make(original.type(), lets.back().first);
            node.size = 1;
        }
    }
    Expr result = nodes[expr.get()].rebuilt;
    for (auto let = lets.rbegin(); let != lets.rend(); ++let) {
        result = ir::Let::make(let->first, let->second, result);
    }
    return result;
}

} // namespace boundsmith
