#include "fuzz/campaign/cpp_text.h"

#include "rules/core/syntax.h"
#include "src/ir/children.h"
#include "src/ir/operation.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

const std::map<std::string, std::string> &infixes() {
    static const std::map<std::string, std::string> all{
        {"add", "+"},         {"sub", "-"},         {"mul", "*"},        {"div", "/"},
        {"mod", "%"},         {"lt", "<"},          {"le", "<="},        {"gt", ">"},
        {"ge", ">="},         {"eq", "=="},         {"ne", "!="},        {"and", "&&"},
        {"or", "||"},         {"bitwise_and", "&"}, {"bitwise_or", "|"}, {"bitwise_xor", "^"},
        {"shift_left", "<<"}, {"shift_right", ">>"}};
    return all;
}

// Halide's function of this name builds the same node.
bool is_public(const std::string &name) {
    static const std::set<std::string> names{
        "min",
        "max",
        "select",
        "absd",
        "floor",
        "ceil",
        "round",
        "trunc",
        "sqrt",
        "exp",
        "log",
        "sin",
        "cos",
        "popcount",
        "count_leading_zeros",
        "count_trailing_zeros",
        "saturating_add",
        "saturating_sub",
        "halving_add",
        "halving_sub",
        "rounding_halving_add",
        "widening_add",
        "widening_sub",
        "widening_mul",
        "widen_right_add",
        "widen_right_sub",
        "widen_right_mul",
        "widening_shift_left",
        "widening_shift_right",
        "rounding_shift_left",
        "rounding_shift_right"};
    return names.contains(name);
}

class ExprWriter {
public:
    explicit ExprWriter(const std::set<std::string> &tuples) : tuples_(tuples) {}

    std::string write(const Expr &expr) {
        if (const std::optional<Num> value = literal_value(expr)) {
            const Type type = from_halide(expr.type());
            return type.is_bool()
                       ? (ir::is_const_one(expr) ? "Internal::const_true()" : "Internal::const_false()")
                       : "Expr(" + cpp_number(type, *value) + ")";
        }
        if (const auto *variable = expr.as<ir::Variable>()) {
            return lets_.contains(variable->name)
                       ? fmt::format("Internal::Variable::make({}, {:?})", type_of(expr), variable->name)
                   : variable->name == "rx" ? "r.x"
                   : variable->name == "ry"
                       ? "r.y"
                       : variable->name;
        }
        if (const auto *let = expr.as<ir::Let>()) {
            const std::string value = write(let->value);
            const ir::ScopedBinding<> bound(lets_, let->name);
            return fmt::format("Internal::Let::make({:?}, {}, {})", let->name, value, write(let->body));
        }
        std::vector<std::string> parts;
        for_each_child(expr, [&](const Expr &child) { parts.push_back(write(child)); });
        if (const ir::Call *read = as_read(expr)) {
            const Element element = Element::named(read->name);
            return fmt::format("{}({}){}", element.owner, fmt::join(parts, ", "),
                               tuples_.contains(element.owner) ? fmt::format("[{}]", element.index) : "");
        }
        const std::optional<Operation> operation = as_operation(expr);
        return operation ? operator_on(operation->op->definition.name, expr, parts) : node_on(expr, parts);
    }

private:
    static std::string type_of(const Expr &expr) {
        const std::string lane = halide_type(from_halide(expr.type()));
        return expr.type().is_scalar() ? lane : fmt::format("{}.with_lanes({})", lane, expr.type().lanes());
    }

    static std::string
    operator_on(const std::string &name, const Expr &expr, std::vector<std::string> parts) {
        const auto *call = expr.as<ir::Call>();
        if (const auto infix = infixes().find(name);
            infix != infixes().end() && !(call != nullptr && expr.type().is_bool())) {
            const Expr right = children_of(expr).back();
            const bool is_plain = right.type() == Halide::Int(32) && ir::is_const(right) && call == nullptr;
            return fmt::format("({} {} {})", parts[0], infix->second, is_plain ? to_string(right) : parts[1]);
        }
        if (name == "not" || name == "bitwise_not") {
            return (name == "not" ? "!" : "~") + parts[0];
        }
        const bool takes_type = name == "cast" || name == "saturating_cast" || name == "reinterpret";
        if (takes_type) {
            parts.insert(parts.begin(), type_of(expr));
        }
        return takes_type || is_public(name)
                   ? fmt::format("{}({})", name, fmt::join(parts, ", "))
                   : node_on(expr, parts);
    }

    static std::string node_on(const Expr &expr, const std::vector<std::string> &parts) {
        const std::string all = fmt::format("{}", fmt::join(parts, ", "));
        if (const auto *call = expr.as<ir::Call>()) {
            return fmt::format(
                "Internal::Call::make({}, {:?}, {{{}}}, Internal::Call::{})", type_of(expr), call->name, all,
                call->is_extern() ? "PureExtern"
                : call->is_pure() ? "PureIntrinsic"
                                  : "Intrinsic");
        }
        if (const auto *shuffle = expr.as<ir::Shuffle>()) {
            return fmt::format(
                "Internal::Shuffle::make({{{}}}, {{{}}})", all, fmt::join(shuffle->indices, ", "));
        }
        if (const auto *reduce = expr.as<ir::VectorReduce>()) {
            std::ostringstream kind;
            kind << reduce->op;
            return fmt::format("Internal::VectorReduce::make(Internal::VectorReduce::{}, {}, {})", kind.str(),
                               all, expr.type().lanes());
        }
        return fmt::format(
            "Internal::{}::make({}, {})", expr.as<ir::Ramp>() != nullptr ? "Ramp" : "Broadcast", all,
            expr.type().lanes() / children_of(expr).at(0).type().lanes());
    }

    const std::set<std::string> &tuples_;
    ir::Scope<> lets_;
};

std::string cpp_region(const harness::Region &region) {
    std::vector<std::string> spans;
    for (const harness::Span span : region) {
        spans.push_back(fmt::format("{{{}, {}}}", span.min, span.extent));
    }
    return fmt::format("{{{}}}", fmt::join(spans, ", "));
}

std::string runtime_type(halide_type_t type) {
    return "halide_type_of<" + cpp_type(from_halide(Halide::Type(type))) + ">()";
}

} // namespace

std::string cpp_type(Type type) {
    return type.is_bool()           ? "bool"
           : type == types::float32 ? "float"
           : type.is_float()        ? "double"
                                    : type.name() + "_t";
}

std::string halide_type(Type type) {
    return fmt::format("{}({})", type.is_float() ? "Float" : type.is_signed() ? "Int" : "UInt", type.bits);
}

std::string cpp_number(Type type, const Num &value) {
    if (type.is_float()) {
        const double real = value.real();
        return std::isinf(real) ? fmt::format("{}({}INFINITY)", cpp_type(type), real < 0 ? "-" : "")
                                : fmt::format("{}({:#})", cpp_type(type), real);
    }
    const bool is_short = (abs(value) <= INT32_MAX).is_true();
    return type == types::int32 && is_short
               ? value.to_string()
               : fmt::format("{}({}{})", cpp_type(type), value.to_string(), is_short ? "" : "ULL");
}

std::string cpp_expr(const Expr &expr, const std::set<std::string> &tuples) {
    return ExprWriter(tuples).write(expr);
}

std::string cpp_trial(const harness::Trial &trial) {
    std::string inputs;
    for (const harness::Input &input : trial.inputs) {
        inputs += fmt::format("{{{:?}, {}, {}, {}, {}}}, ", input.name, runtime_type(input.type),
                              input.dimensions, cpp_region(input.region), input.special_floats);
    }
    std::string outputs;
    for (const harness::Output &output : trial.outputs) {
        outputs += "{" + runtime_type(output.type) + ", {";
        for (const std::optional<uint64_t> &bits : output.expected) {
            outputs += bits ? fmt::format("{}U, ", *bits) : "std::nullopt, ";
        }
        outputs += "}}, ";
    }
    const auto listed = [](const std::vector<uint64_t> &params) {
        std::string text;
        for (const uint64_t bits : params) {
            text += fmt::format("{}U, ", bits);
        }
        return text;
    };
    return fmt::format(
        "harness::Trial{{{{{}}}, {{{}}}, {{{}}}, {}, {}, {}, {{{}}}}}", inputs, listed(trial.params), outputs,
        cpp_region(trial.region), trial.seed, trial.stale, listed(trial.before));
}

std::string cpp_comment(const std::string &text) {
    std::string comment = "// ";
    for (const char letter : text) {
        // A backslash at the end of a line would join the next to it.
        comment += letter == '\n' ? "\n// " : letter == '\\' || letter < ' ' ? " " : std::string(1, letter);
    }
    return comment + "\n";
}

} // namespace boundsmith::fuzz
