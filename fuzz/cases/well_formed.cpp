#include "fuzz/cases/well_formed.h"

#include "fuzz/cases/directives.h"
#include "rules/core/syntax.h"
#include "src/ir/operation.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

void require(bool holds, const std::string &complaint) {
    if (!holds) {
        throw std::invalid_argument(complaint);
    }
}

void check_region(const Region &region, size_t dimensions, const std::string &of) {
    require(region.size() == dimensions, fmt::format("{} needs a region of {} dimensions", of, dimensions));
    for (const Span span : region) {
        require(span.extent > 0 && span.extent <= farthest_site && span.min >= -farthest_site &&
                    span.min <= farthest_site - span.extent,
                fmt::format("the region of {} must have points, all within {} of zero", of, farthest_site));
    }
}

void check_type(Halide::Type type) {
    require(is_for_pipelines(from_halide(type)), "a pipeline may have only integers, float32 and float64");
}

// These have a meaning, but no one signature.
bool is_tag_or_mux(const Expr &node) {
    return ir::Call::as_intrinsic(node, {ir::Call::likely, ir::Call::memoize_expr, ir::Call::mux}) != nullptr;
}

class PipelineChecker {
public:
    void check(const PipelineCase &pipeline) {
        for (const InputSpec &input : pipeline.inputs) {
            check_type(to_halide(input.type));
            define(input.name, input.dimensions, {to_halide(input.type)});
            if (!input.region.empty() || !input.boundary.empty()) {
                check_region(input.region, input.dimensions, input.name);
            }
            require(!input.special_floats || input.type.is_float(),
                    input.name + " has no floats to be special");
            require(input.boundary.empty() ||
                        std::find(boundaries.begin(), boundaries.end(), input.boundary) != boundaries.end(),
                    fmt::format("a boundary is one of {}", fmt::join(boundaries, ", ")));
        }
        for (const ParamSpec &param : pipeline.params) {
            check_type(to_halide(param.type));
            params_.insert(param.name);
        }
        require(!pipeline.funcs.empty() && !pipeline.runs.empty(), "a pipeline needs a Func and a run");
        for (const FuncSpec &func : pipeline.funcs) {
            check_func(func);
            require(!func.external || pipeline.func(func.external->source) != nullptr,
                    "the source of an extern stage must be a Func");
        }
        for (const Directive &directive : pipeline.schedule) {
            word_kinds(directive);
        }
        for (const Run &run : pipeline.runs) {
            check_region(run.region, pipeline.funcs.back().dimensions, "a run");
        }
    }

private:
    struct Readable {
        size_t dimensions;
        std::vector<Halide::Type> types;
    };

    void define(const std::string &name, size_t dimensions, const std::vector<Halide::Type> &types) {
        check_name(name);
        require(dimensions - 1 < pure_names.size(), name + " must have one to three dimensions");
        require(types.size() - 1 < 10, name + " must have one to ten values");
        require(!params_.contains(name) && readable_.emplace(name, Readable{dimensions, types}).second,
                name + " is defined twice");
    }

    void check_node(const Expr &node, const std::set<std::string> &variables) const {
        check_type(node.type());
        if (const ir::Call *read = as_read(node)) {
            const Element element = Element::named(read->name);
            const auto found = readable_.find(element.owner);
            require(found != readable_.end() && found->second.dimensions == read->args.size() &&
                        element.index < found->second.types.size() &&
                        found->second.types[element.index] == read->type,
                    read->name + " is read as no input or earlier Func is defined");
        } else if (const auto *variable = node.as<ir::Variable>()) {
            require(params_.contains(variable->name) ||
                        (variables.contains(variable->name) && variable->type == Halide::Int(32)),
                    variable->name + " is neither a Param nor a variable of its stage");
        } else if (!literal_value(node) &&
                   !(node.type().is_scalar() && (as_operation(node) || is_tag_or_mux(node)))) {
            throw std::invalid_argument(to_string(node) + " is no scalar operator that has a rule");
        }
    }

    void check_expr(const Expr &expr, const std::set<std::string> &variables) const {
        for_each_node(expr, [&](const Expr &node) { check_node(node, variables); });
    }

    void check_func(const FuncSpec &func) {
        std::vector<Halide::Type> types;
        const size_t dimensions = std::min(func.dimensions, pure_names.size());
        for (const Expr &value : func.values) {
            check_expr(value, {pure_names.begin(), pure_names.begin() + dimensions});
            types.push_back(value.type());
        }
        define(func.name, func.dimensions, types);
        for (const Update &update : func.updates) {
            check_update(func, update);
        }
    }

    void check_update(const FuncSpec &func, const Update &update) const {
        const std::string misfit = "an update of " + func.name + " does not fit its definition";
        require(update.site.size() == func.dimensions && update.values.size() == func.values.size() &&
                    update.domain.size() <= domain_names.size() &&
                    (!update.where.defined() || (update.where.type().is_bool() && !update.domain.empty())),
                misfit);
        require(update.domain.empty() || update.names_its_domain(),
                "an update of " + func.name + " does not use its domain");
        std::set<std::string> variables(domain_names.begin(), domain_names.begin() + update.domain.size());
        for (size_t i = 0; i < update.site.size(); i++) {
            require(update.site[i].type() == Halide::Int(32), misfit);
            if (ir::equal(update.site[i], index_variable(pure_names.at(i)))) {
                variables.insert(pure_names.at(i));
            }
        }
        for (size_t i = 0; i < update.values.size(); i++) {
            require(update.values[i].type() == func.values[i].type(), misfit);
        }
        for (const Update::Loop &loop : update.domain) {
            require(loop.min.type() == Halide::Int(32) && loop.extent.type() == Halide::Int(32), misfit);
            check_expr(loop.min, {});
            check_expr(loop.extent, {});
        }
        for_each_expr_of(update, [&](const Expr &expr) { check_expr(expr, variables); });
    }

    std::map<std::string, Readable> readable_;
    std::set<std::string> params_;
};

void check_expression(const ExpressionCase &expression) {
    for (const RangedVariable &variable : expression.problem.variables) {
        for (const Expr &end : {variable.lo, variable.hi}) {
            require(!end.defined() || end.type() == to_halide(variable.type),
                    "the ends of " + variable.name + " must have its type");
        }
    }
    try {
        Evaluator evaluator;
        expression.problem.bind(evaluator, expression.values);
        expression.problem.evaluate(evaluator);
    } catch (const HasNoMeaning &error) {
        throw std::invalid_argument(error.what());
    }
}

} // namespace

void check_well_formed(const Case &any) {
    if (const auto *expression = std::get_if<ExpressionCase>(&any)) {
        check_expression(*expression);
    } else {
        PipelineChecker().check(std::get<PipelineCase>(any));
    }
}

} // namespace boundsmith::fuzz
