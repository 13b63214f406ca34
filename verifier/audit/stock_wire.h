// Queries and answers as lines of text, between programs with different Halides. A node is its kind, its
// type, a name and some numbers, and then its children. Like stock_answers.h, this is compiled against those
// Halides too.
#pragma once

#include "verifier/audit/stock_answers.h"

namespace stock_answers {

struct Node {
    std::string kind;
    Halide::Type type;
    std::string name{};
    std::vector<int64_t> numbers{};
    std::vector<Expr> children{};
};

template <class Visit>
void for_each_binary_kind(Visit visit) {
    const std::tuple<ir::Add *, ir::Sub *, ir::Mul *, ir::Div *, ir::Mod *, ir::Min *, ir::Max *, ir::EQ *,
                     ir::NE *, ir::LT *, ir::LE *, ir::GT *, ir::GE *, ir::And *, ir::Or *>
        kinds;
    int place = 0;
    std::apply([&](auto... kind) { (visit(kind, "binary" + std::to_string(place++)), ...); }, kinds);
}

inline Node leaf_of(const Expr &expr) {
    const Halide::Type type = expr.type();
    if (const auto *literal = expr.as<ir::IntImm>()) {
        return {"int", type, "", {literal->value}};
    }
    if (const auto *literal = expr.as<ir::UIntImm>()) {
        return {"uint", type, "", {static_cast<int64_t>(literal->value)}};
    }
    if (const auto *literal = expr.as<ir::FloatImm>()) {
        return {"float", type, "", {ir::reinterpret_bits<int64_t>(literal->value)}};
    }
    if (const auto *variable = expr.as<ir::Variable>()) {
        return {expr.same_as(ir::Interval::neg_inf()) ? "below"
                : expr.same_as(ir::Interval::pos_inf())
                    ? "above"
                    : "variable",
                type, variable->name};
    }
    throw std::runtime_error("an answer has a kind of node that this release of Boundsmith does not know");
}

inline Node node_of(const Expr &expr) {
    const Halide::Type type = expr.type();
    Node binary{"", type};
    for_each_binary_kind([&](auto *kind, const std::string &name) {
        if (const auto *node = expr.as<std::remove_pointer_t<decltype(kind)>>()) {
            binary = {name, type, "", {}, {node->a, node->b}};
        }
    });
    if (!binary.kind.empty()) {
        return binary;
    }
    if (const auto *node = expr.as<ir::Cast>()) {
        return {"cast", type, "", {}, {node->value}};
    }
    if (const auto *node = expr.as<ir::Reinterpret>()) {
        return {"reinterpret", type, "", {}, {node->value}};
    }
    if (const auto *node = expr.as<ir::Not>()) {
        return {"not", type, "", {}, {node->a}};
    }
    if (const auto *node = expr.as<ir::Select>()) {
        return {"select", type, "", {}, {node->condition, node->true_value, node->false_value}};
    }
    if (const auto *node = expr.as<ir::Let>()) {
        return {"let", type, node->name, {}, {node->value, node->body}};
    }
    if (const auto *node = expr.as<ir::Call>()) {
        return {"call", type, node->name, {node->call_type}, node->args};
    }
    if (const auto *node = expr.as<ir::Broadcast>()) {
        return {"broadcast", type, "", {node->lanes}, {node->value}};
    }
    if (const auto *node = expr.as<ir::Ramp>()) {
        return {"ramp", type, "", {node->lanes}, {node->base, node->stride}};
    }
    if (const auto *node = expr.as<ir::Shuffle>()) {
        return {"shuffle", type, "", {node->indices.begin(), node->indices.end()}, node->vectors};
    }
    if (const auto *node = expr.as<ir::VectorReduce>()) {
        return {"reduce", type, "", {node->op}, {node->value}};
    }
    return leaf_of(expr);
}

inline Expr call_of(const Node &node) {
    const auto kind = static_cast<ir::Call::CallType>(node.numbers.at(0));
    bool exists = kind != ir::Call::Intrinsic && kind != ir::Call::PureIntrinsic;
    for (int op = 0; op < ir::Call::IntrinsicOpCount; op++) {
        exists = exists || ir::Call::get_intrinsic_name(static_cast<ir::Call::IntrinsicOp>(op)) == node.name;
    }
    return exists ? ir::Call::make(node.type, node.name, node.children, kind) : throw Absent();
}

inline Expr expr_of(const Node &node) {
    const std::vector<Expr> &part = node.children;
    const int64_t number = node.numbers.empty() ? 0 : node.numbers.front();
    const int small = static_cast<int>(number);
    Expr made;
    for_each_binary_kind([&](auto *kind, const std::string &name) {
        made = name == node.kind ? std::remove_pointer_t<decltype(kind)>::make(part.at(0), part.at(1)) : made;
    });
    const auto when = [&](const char *kind, auto make) { made = node.kind == kind ? Expr(make()) : made; };
    when("int", [&] { return ir::IntImm::make(node.type, number); });
    when("uint", [&] { return ir::UIntImm::make(node.type, static_cast<uint64_t>(number)); });
    when("float", [&] { return ir::FloatImm::make(node.type, ir::reinterpret_bits<double>(number)); });
    when("below", ir::Interval::neg_inf);
    when("above", ir::Interval::pos_inf);
    when("variable", [&] { return ir::Variable::make(node.type, node.name); });
    when("cast", [&] { return ir::Cast::make(node.type, part.at(0)); });
    when("reinterpret", [&] { return ir::Reinterpret::make(node.type, part.at(0)); });
    when("not", [&] { return ir::Not::make(part.at(0)); });
    when("select", [&] { return ir::Select::make(part.at(0), part.at(1), part.at(2)); });
    when("let", [&] { return ir::Let::make(node.name, part.at(0), part.at(1)); });
    when("call", [&] { return call_of(node); });
    when("broadcast", [&] { return ir::Broadcast::make(part.at(0), small); });
    when("ramp", [&] { return ir::Ramp::make(part.at(0), part.at(1), small); });
    when("shuffle", [&] { return ir::Shuffle::make(part, {node.numbers.begin(), node.numbers.end()}); });
    when("reduce", [&] {
        return ir::VectorReduce::make(
            static_cast<ir::VectorReduce::Operator>(small), part.at(0), node.type.lanes());
    });
    return made;
}

inline void write(std::ostream &line, const Expr &expr) {
    const Node node = node_of(expr);
    line << node.kind << ' ' << static_cast<int>(node.type.code()) << ' ' << node.type.bits() << ' '
         << node.type.lanes() << ' ' << std::quoted(node.name) << ' ' << node.numbers.size() << ' '
         << node.children.size() << ' ';
    for (const int64_t number : node.numbers) {
        line << number << ' ';
    }
    for (const Expr &child : node.children) {
        write(line, child);
    }
}

inline Expr read_expr(std::istream &line) {
    Node node{"", {}};
    int code = 0;
    int bits = 0;
    int lanes = 0;
    size_t numbers = 0;
    size_t children = 0;
    line >> node.kind >> code >> bits >> lanes >> std::quoted(node.name) >> numbers >> children;
    node.type = Halide::Type(static_cast<halide_type_code_t>(code), bits, lanes);
    while (node.numbers.size() < numbers) {
        line >> node.numbers.emplace_back();
    }
    while (node.children.size() < children) {
        node.children.push_back(read_expr(line));
    }
    return expr_of(node);
}

// Analyses tell a single point by its two ends being one node.
inline void write(std::ostream &line, const ir::Interval &pair) {
    line << pair.min.same_as(pair.max) << ' ';
    write(line, pair.min);
    write(line, pair.max);
}

inline ir::Interval read_pair(std::istream &line) {
    bool is_one_node = false;
    line >> is_one_node;
    const Expr first = read_expr(line);
    const Expr second = read_expr(line);
    return {first, is_one_node ? first : second};
}

inline std::string to_line(const Query &query) {
    std::ostringstream line;
    line << query.analysis << ' ' << std::quoted(query.variable) << ' ';
    write(line, query.expr);
    for (const auto &[name, pair] : query.scope) {
        line << std::quoted(name) << ' ';
        write(line, pair);
    }
    return line.str();
}

// "= PAIR", "! ERROR", "? WHY IT CANNOT BE SENT", or "-" for what is absent.
inline std::string answer_to(const std::string &asked) {
    const auto as_error = [](std::string what) {
        std::replace(what.begin(), what.end(), '\n', '\r');
        return "! " + what;
    };
    try {
        std::istringstream line(asked);
        Query query;
        line >> query.analysis >> std::quoted(query.variable);
        query.expr = read_expr(line);
        for (std::string name; line >> std::quoted(name);) {
            query.scope[name] = read_pair(line);
        }
        std::ostringstream said;
        write(said, answer(query));
        return "= " + said.str();
    } catch (const Absent &) {
        return "-";
    } catch (const Halide::Error &error) {
        return as_error(error.what());
    } catch (const std::runtime_error &error) {
        return std::string("? ") + error.what();
    }
}

inline int serve() {
    for (std::string asked; std::getline(std::cin, asked);) {
        std::cout << answer_to(asked) << '\n' << std::flush;
    }
    return 0;
}

} // namespace stock_answers
