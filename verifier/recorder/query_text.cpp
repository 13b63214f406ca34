#include "verifier/recorder/query_text.h"

#include "src/ir/text.h"

namespace boundsmith {

namespace ir = Halide::Internal;

void QueryText::Unprinted::visit(const ir::Variable *variable) {
    if (!variable->param.defined() || variable->param.is_buffer()) {
        return;
    }
    std::ostringstream line;
    line << variable->name << ' ' << variable->param.min_value() << ' ' << variable->param.max_value();
    if (lines.insert(line.str()).second) {
        for (const Expr &limit : {variable->param.min_value(), variable->param.max_value()}) {
            include(limit.defined() ? limit : 0);
        }
    }
}

void QueryText::Unprinted::visit(const ir::FloatImm *literal) {
    std::ostringstream line;
    line << floats_++ << ' ' << std::hexfloat << literal->value;
    lines.insert(line.str());
}

void QueryText::Unprinted::visit(const ir::Call *call) {
    if (call->call_type == ir::Call::Halide) {
        funcs.insert(call->name);
        lines.insert(call->name + " " + std::to_string(calls_++) + " " + std::to_string(call->value_index));
    }
    IRGraphVisitor::visit(call);
}

void QueryText::add(const Expr &expr) {
    text_ << expr << '\n';
    if (expr.defined()) {
        expr.accept(&unprinted_);
    }
}

void QueryText::add(const ir::Stmt &stmt) {
    text_ << stmt << '\n';
    if (stmt.defined()) {
        stmt.accept(&unprinted_);
    }
}

void QueryText::add(const ir::Interval &interval) {
    add(interval.min);
    add(interval.max);
}

void QueryText::add(const ir::Box &box) {
    add(box.used);
    for (const ir::Interval &dimension : box.bounds) {
        add(dimension);
    }
}

void QueryText::add(const FuncsByName &funcs) {
    for (const auto &[name, func] : funcs) {
        add(name);
        std::ranges::for_each(func.args(), [&](const std::string &argument) { add(argument); });
        for_each_stage(func, [&](const ir::Definition &stage) {
            for (const std::vector<Expr> &part :
                 {stage.args(), stage.values(), std::vector{stage.predicate()}}) {
                std::ranges::for_each(part, [&](const Expr &expr) { add(expr); });
            }
            for (const ir::ReductionVariable &range : stage.schedule().rvars()) {
                add(ir::Interval(range.min, range.extent));
            }
        });
    }
}

std::string QueryText::whole(const ir::FuncValueBounds *values) && {
    for (const std::string &func : values != nullptr ? unprinted_.funcs : std::set<std::string>()) {
        for (auto entry = values->lower_bound({func, INT_MIN});
             entry != values->end() && entry->first.first == func; ++entry) {
            add(entry->second);
        }
    }
    for (const std::string &line : unprinted_.lines) {
        text_ << line << '\n';
    }
    return std::move(text_).str();
}

} // namespace boundsmith
