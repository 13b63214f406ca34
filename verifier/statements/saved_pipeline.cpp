#include "verifier/statements/saved_pipeline.h"

namespace boundsmith {
namespace {

using Halide::Expr;
using Halide::Parameter;

// A requirement that calls this has a name, a dimension, a field, and the limit if there is one.
constexpr const char *limit_mark = "boundsmith.limit";

void add_limits_of(const Parameter &parameter, std::vector<Halide::Internal::Stmt> &requirements) {
    using Halide::Internal::Call;
    const auto add = [&](int dimension, const std::string &field, const Expr &limit) {
        std::vector<Expr> arguments{parameter.name(), dimension, field};
        arguments.insert(arguments.end(), limit.defined() ? 1 : 0, limit);
        requirements.push_back(Halide::Internal::Evaluate::make(
            Call::make(Halide::Int(32), limit_mark, arguments, Call::Extern)));
    };
    if (!parameter.is_buffer()) {
        add(0, "least", parameter.min_value());
        add(0, "most", parameter.max_value());
    }
    for (int i = 0; parameter.is_buffer() && i < parameter.dimensions(); i++) {
        add(i, "min", parameter.min_constraint(i));
        add(i, "extent", parameter.extent_constraint(i));
        add(i, "stride", parameter.stride_constraint(i));
    }
}

void set_limit(Parameter &parameter, const std::vector<Expr> &arguments) {
    const auto dimension = static_cast<int>(Halide::Internal::as_const_int(arguments.at(1)).value_or(0));
    const std::string &field = arguments.at(2).as<Halide::Internal::StringImm>()->value;
    const Expr limit = arguments.size() > 3 ? arguments.at(3) : Expr();
    if (!parameter.is_buffer()) {
        field == "least" ? parameter.set_min_value(limit) : parameter.set_max_value(limit);
    } else if (field == "stride") {
        parameter.set_stride_constraint(dimension, limit);
    } else {
        field == "min"
            ? parameter.set_min_constraint(dimension, limit)
            : parameter.set_extent_constraint(dimension, limit);
    }
}

} // namespace

void save_pipeline(const std::vector<Halide::Internal::Function> &outputs,
                   std::vector<Halide::Internal::Stmt> requirements, const std::string &path) {
    for (const Halide::Internal::InferredArgument &argument :
         Halide::Internal::infer_arguments({}, outputs)) {
        if (argument.param.defined()) {
            add_limits_of(argument.param, requirements);
        }
    }
    for (const Halide::Internal::Function &output : outputs) {
        for (const Parameter &buffer : output.output_buffers()) {
            add_limits_of(buffer, requirements);
        }
    }
    Halide::serialize_pipeline(Halide::Pipeline({outputs.begin(), outputs.end()}, requirements), path);
}

Halide::Pipeline load_pipeline(const std::string &path) {
    std::map<std::string, Parameter> parameters = Halide::deserialize_parameters(path);
    const Halide::Pipeline saved = Halide::deserialize_pipeline(path, parameters);
    for (const Halide::Func &output : saved.outputs()) {
        for (const Parameter &buffer : output.function().output_buffers()) {
            parameters[buffer.name()] = buffer;
        }
    }
    std::vector<Halide::Internal::Stmt> requirements;
    for (const Halide::Internal::Stmt &requirement : saved.requirements()) {
        const auto *statement = requirement.as<Halide::Internal::Evaluate>();
        const auto *call = statement != nullptr ? statement->value.as<Halide::Internal::Call>() : nullptr;
        if (call == nullptr || call->name != limit_mark) {
            requirements.push_back(requirement);
        } else if (const auto found =
                       parameters.find(call->args.at(0).as<Halide::Internal::StringImm>()->value);
                   found != parameters.end()) {
            set_limit(found->second, call->args);
        }
    }
    return {saved.outputs(), requirements};
}

} // namespace boundsmith
