#include "src/ir/text.h"

#include <sstream>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// These are the nodes that other versions spell in other ways.
class Printer : public ir::IRPrinter {
public:
    using IRPrinter::IRPrinter;

private:
    using IRPrinter::visit;

    void print_prefix(Halide::Type type) {
        if (type != Halide::Int(32)) {
            stream << '(' << type << ')';
        }
    }

    void visit(const ir::IntImm *literal) override {
        print_prefix(literal->type);
        stream << literal->value;
    }

    void visit(const ir::UIntImm *literal) override {
        print_prefix(literal->type);
        stream << literal->value;
    }

    void print_arguments(const std::vector<Halide::Expr> &arguments) {
        stream << '(';
        print_list(arguments);
        stream << ')';
    }

    void visit(const ir::Cast *cast) override {
        stream << cast->type;
        print_arguments({cast->value});
    }

    void visit(const ir::Reinterpret *cast) override {
        stream << "reinterpret<" << cast->type << '>';
        print_arguments({cast->value});
    }

    void visit(const ir::Call *call) override {
        if (!call->is_intrinsic({ir::Call::bitwise_and, ir::Call::bitwise_or, ir::Call::bitwise_xor,
                                 ir::Call::bitwise_not})) {
            IRPrinter::visit(call);
            return;
        }
        print_prefix(call->type);
        stream << call->name;
        print_arguments(call->args);
    }
};

} // namespace

std::string to_string(const Halide::Expr &expr) {
    if (!expr.defined()) {
        return "(undefined)";
    }
    std::ostringstream text;
    Printer(text).print(expr);
    return text.str();
}

std::string to_string(const Halide::Internal::Interval &bounds) {
    return "[" + (bounds.has_lower_bound() ? to_string(bounds.min) : "-inf") + ", " +
           (bounds.has_upper_bound() ? to_string(bounds.max) : "inf") + "]";
}

std::string gist_of(const Halide::Error &error) {
    constexpr std::string_view label = "Error: ";
    const std::string text = error.what();
    const size_t found = text.find(label);
    const size_t start = found == std::string::npos ? 0 : found + label.size();
    return text.substr(start, text.find('\n', start) - start);
}

} // namespace boundsmith
