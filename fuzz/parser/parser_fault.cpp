#include "fuzz/parser/parser_fault.h"

#include "src/ir/text.h"
#include "verifier/parser/parser.h"

#include <algorithm>
#include <set>

namespace boundsmith {
namespace {

using namespace Halide;
using namespace Halide::Internal;

// The printer drops the type of a bfloat16 literal, and of a load or call that shares a let's name.
class LostTypeFinder : public IRGraphVisitor {
public:
    bool type_is_lost() const {
        const auto is_let = [&](const std::string &name) { return lets_.contains(name); };
        return has_bfloat_literal_ || std::any_of(callees_.begin(), callees_.end(), is_let);
    }

private:
    using IRGraphVisitor::visit;
    void visit(const FloatImm *op) override { has_bfloat_literal_ |= op->type.is_bfloat(); }
    void visit(const Let *op) override {
        lets_.insert(op->name);
        IRGraphVisitor::visit(op);
    }
    void visit(const Load *op) override {
        callees_.insert(op->name);
        IRGraphVisitor::visit(op);
    }
    void visit(const Call *op) override {
        callees_.insert(op->name);
        IRGraphVisitor::visit(op);
    }

    std::set<std::string> lets_, callees_;
    bool has_bfloat_literal_ = false;
};

std::optional<std::string> find_reparse_fault(const Expr &expr) {
    if (!expr.defined()) {
        return std::nullopt;
    }
    const std::string text = to_string(expr);
    LostTypeFinder finder;
    expr.accept(&finder);
    if (finder.type_is_lost() || text.size() > max_text_bytes) {
        return std::nullopt;
    }
    try {
        const Expr again = parse_expr(text);
        if (again.type() == expr.type() &&
            (to_string(again) == text || has_float_on_notation_threshold(text))) {
            return std::nullopt;
        }
        return text + " comes back as " + to_string(again);
    } catch (const ParseError &error) {
        return text + " does not parse again: " + error.what();
    }
}

template <typename Check>
std::optional<std::string> unless_cleanly_rejected(std::string_view text, const Check &check) {
    try {
        return check();
    } catch (const ParseError &error) {
        const std::string message =
            describe_position(text, error.position()) + error.what() + point_at(text, error.position());
        const auto unprintable =
            std::count_if(message.begin(), message.end(), [](char c) { return c < ' ' || c > '~'; });
        if (error.position() <= text.size() && unprintable == 1) { // The newline before the caret.
            return std::nullopt;
        }
        return "malformed error: " + message;
    }
}

} // namespace

bool has_float_on_notation_threshold(std::string_view text) {
    return text.find("1.000000e-06") != std::string_view::npos ||
           text.find("0.000001") != std::string_view::npos;
}

std::optional<std::string> find_parser_fault(std::string_view text) {
    if (auto fault = unless_cleanly_rejected(text, [&] { return find_reparse_fault(parse_expr(text)); })) {
        return fault;
    }
    return unless_cleanly_rejected(text, [&] {
        const VariableRange range = parse_variable(text);
        const auto fault = find_reparse_fault(range.lo);
        return fault ? fault : find_reparse_fault(range.hi);
    });
}

} // namespace boundsmith
