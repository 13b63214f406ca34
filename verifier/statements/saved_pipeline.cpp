#include "verifier/statements/saved_pipeline.h"

namespace boundsmith {
namespace {

using Halide::Expr;
using Halide::Parameter;

// A requirement that calls this has a name, a dimension, whether it is of the second end, and a limit.
constexpr const char *limit_mark = "boundsmith.limit";

void add_limits_of(const Parameter &parameter, std::vector<Halide::Internal::Stmt> &requirements) {
    using Halide::Internal::Call;
    const auto add = [&](int dimension, int end, const Expr &limit) {
        if (limit.defined()) {
            requirements.push_back(Halide::Internal::Evaluate::make(Call::make(
                Halide::Int(32), limit_mark, {parameter.name(), dimension, end, limit}, Call::Extern)));
        }
    };
    if (!parameter.is_buffer()) {
        add(0, 0, parameter.min_value());
        add(0, 1, parameter.max_value());
    }
    for (int i = 0; parameter.is_buffer() && i < parameter.dimensions(); i++) {
        add(i, 0, parameter.min_constraint(i));
        add(i, 1, parameter.extent_constraint(i));
    }
}

void set_limit(Parameter &parameter, const std::vector<Expr> &arguments) {
    const auto dimension = static_cast<int>(Halide::Internal::as_const_int(arguments.at(1)).value_or(0));
    const bool is_second = Halide::Internal::is_const_one(arguments.at(2));
    const Expr &limit = arguments.at(3);
    if (parameter.is_buffer()) {
        is_second ? parameter.set_extent_constraint(dimension, limit)
                  : parameter.set_min_constraint(dimension, limit);
    } else {
        is_second ? parameter.set_max_value(limit) : parameter.set_min_value(limit);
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
