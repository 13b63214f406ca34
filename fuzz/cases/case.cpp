#include "fuzz/cases/case.h"

#include "rules/core/syntax.h"
#include "src/ir/children.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

template <class Spec>
const Spec *named(const std::vector<Spec> &specs, const std::string &name) {
    const auto found =
        std::find_if(specs.begin(), specs.end(), [&](const Spec &spec) { return spec.name == name; });
    return found == specs.end() ? nullptr : &*found;
}

} // namespace

bool ExpressionCase::is_scoped(const std::string &name) const {
    return std::find(scoped.begin(), scoped.end(), name) != scoped.end();
}

void ExpressionCase::push_onto(ir::Scope<ir::Interval> &scope) const {
    for (const RangedVariable &variable : problem.variables) {
        if (is_scoped(variable.name)) {
            scope.push(variable.name, interval_between(variable.lo, variable.hi));
        }
    }
}

bool Update::names_its_domain() const {
    std::set<std::string> names;
    for (const std::vector<Expr> *exprs : {&site, &values}) {
        for (const Expr &expr : *exprs) {
            add_names(expr, names);
        }
    }
    return names.contains("rx") || names.contains("ry");
}

bool Update::accumulates(const std::string &func) const {
    const auto *sum = values[0].as<ir::Add>();
    const auto *most = values[0].as<ir::Max>();
    const ir::Call *old = sum != nullptr ? as_read(sum->a) : most != nullptr ? as_read(most->a) : nullptr;
    return !domain.empty() && values.size() == 1 && old != nullptr && old->name == func &&
           !old->type.is_float() &&
           std::ranges::equal(old->args, site, [](const Expr &a, const Expr &b) { return ir::equal(a, b); });
}

const FuncSpec *PipelineCase::func(const std::string &name) const {
    return named(funcs, name);
}

const InputSpec *PipelineCase::input(const std::string &name) const {
    return named(inputs, name);
}

bool PipelineCase::is_inlined(const FuncSpec &func) const {
    return &func != &funcs.back() && func.updates.empty() && !func.external &&
           std::none_of(schedule.begin(), schedule.end(), [&](const Directive &directive) {
               return directive.stage == func.name && directive.name.starts_with("compute_");
           });
}

bool is_near_a_limit(Type type, const Num &value) {
    return type == types::int32 && (abs(value) >= INT32_MAX / 4).is_true();
}

Expr index_variable(const std::string &name) {
    return ir::Variable::make(Halide::Int(32), name);
}

std::vector<Expr> pure_site(size_t dimensions) {
    std::vector<Expr> site(dimensions);
    for (size_t i = 0; i < dimensions; i++) {
        site[i] = index_variable(pure_names.at(i));
    }
    return site;
}

Element Element::named(const std::string &name) {
    const bool has_index = name.size() > 2 && name[name.size() - 2] == '_';
    return has_index ? Element{name.substr(0, name.size() - 2), static_cast<size_t>(name.back() - '0')}
                     : Element{name, 0};
}

std::string Element::name() const {
    return index == 0 ? owner : owner + "_" + std::to_string(index);
}

Expr read_of(const std::string &name, Type type, const std::vector<Expr> &site) {
    return ir::Call::make(to_halide(type), name, site, ir::Call::Halide);
}

const ir::Call *as_read(const Expr &expr) {
    const auto *call = expr.as<ir::Call>();
    return call != nullptr && call->call_type == ir::Call::Halide ? call : nullptr;
}

FuncSpec extern_func(const std::string &name, size_t dimensions, const Extern &external) {
    const auto at = [&](int offset) {
        std::vector<Expr> site = pure_site(dimensions);
        site.at(0) = ir::Add::make(site.at(0), offset);
        return read_of(external.source, types::int32, site);
    };
    const Expr blend =
        ir::Add::make(ir::Div::make(at(external.first), 2), ir::Div::make(at(external.last), 4));
    return {name, dimensions, {blend}, {}, external};
}

Expr with_inlined(const Expr &expr, const FuncSpec &func) {
    return rewritten(expr, [&](const Expr &node) {
        const ir::Call *read = as_read(node);
        if (read == nullptr || Element::named(read->name).owner != func.name) {
            return node;
        }
        std::map<std::string, Expr> arguments;
        for (size_t i = 0; i < read->args.size(); i++) {
            arguments[pure_names.at(i)] = read->args[i];
        }
        return ir::substitute(arguments, func.values.at(Element::named(read->name).index));
    });
}

void add_names(const Expr &expr, std::set<std::string> &names) {
    for_each_node(expr, [&](const Expr &node) {
        if (const ir::Call *read = as_read(node)) {
            names.insert(Element::named(read->name).owner);
        } else if (const auto *variable = node.as<ir::Variable>()) {
            names.insert(variable->name);
        }
    });
}

std::set<std::string> names_in(const FuncSpec &func) {
    std::set<std::string> names;
    for_each_expr(func, [&](const Expr &expr) { add_names(expr, names); });
    return names;
}

bool has_intrinsic(const FuncSpec &func, ir::Call::IntrinsicOp intrinsic) {
    bool found = false;
    for_each_expr(func, [&](const Expr &expr) {
        found = found ||
                has_node<ir::Call>(expr, [&](const ir::Call &call) { return call.is_intrinsic(intrinsic); });
    });
    return found;
}

std::set<std::string> index_funcs(const PipelineCase &pipeline) {
    std::set<std::string> names;
    for (auto func = pipeline.funcs.rbegin(); func != pipeline.funcs.rend(); ++func) {
        if (names.contains(func->name)) {
            names.merge(names_in(*func));
        }
        for_each_expr(*func, [&](const Expr &expr) {
            for_each_node(expr, [&](const Expr &node) {
                for (const Expr &index :
                     as_read(node) != nullptr ? as_read(node)->args : std::vector<Expr>()) {
                    add_names(index, names);
                }
            });
        });
        for (const Update &update : func->updates) {
            if (update.where.defined()) {
                add_names(update.where, names);
            }
            std::for_each(update.site.begin(), update.site.end(), [&](const Expr &index) {
                add_names(index, names);
            });
        }
    }
    std::erase_if(names, [&](const std::string &name) { return pipeline.func(name) == nullptr; });
    return names;
}

std::set<std::string> stored_index_funcs(const PipelineCase &pipeline) {
    std::set<std::string> names = index_funcs(pipeline);
    std::erase_if(names, [&](const std::string &name) { return pipeline.is_inlined(*pipeline.func(name)); });
    return names;
}

size_t size_of(const Case &any) {
    size_t size = 0;
    const auto count = [&](const Expr &expr) { for_each_node(expr, [&](const Expr &) { size++; }); };
    if (const auto *expression = std::get_if<ExpressionCase>(&any)) {
        count(expression->problem.expr);
        return size + expression->problem.variables.size();
    }
    const auto &pipeline = std::get<PipelineCase>(any);
    for (const FuncSpec &func : pipeline.funcs) {
        for_each_expr(func, count);
    }
    return size + 20 * pipeline.funcs.size() + 3 * pipeline.schedule.size() + pipeline.runs.size();
}

} // namespace boundsmith::fuzz
