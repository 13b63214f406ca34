// The float functions that Halide calls as pure externs, such as sqrt_f32.
#include "verifier/parser/calls.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <map>

namespace boundsmith::parser {
namespace {

using Halide::Expr;
using Halide::Type;
using Halide::Internal::Call;
using Halide::Internal::Cast;

const std::map<std::string_view, size_t> arities = {
    {"sin", 1},    {"cos", 1},       {"tan", 1},          {"asin", 1},
    {"acos", 1},   {"atan", 1},      {"sinh", 1},         {"cosh", 1},
    {"tanh", 1},   {"asinh", 1},     {"acosh", 1},        {"atanh", 1},
    {"sqrt", 1},   {"exp", 1},       {"log", 1},          {"floor", 1},
    {"ceil", 1},   {"trunc", 1},     {"round", 1},        {"is_nan", 1},
    {"is_inf", 1}, {"is_finite", 1}, {"fast_inverse", 1}, {"fast_inverse_sqrt", 1},
    {"atan2", 2},  {"pow", 2},       {"inf", 0},          {"neg_inf", 0},
    {"nan", 0},
};

struct MathName {
    std::string_view stem;
    std::optional<Type> type; // What the suffix says.
};

MathName split_suffix(std::string_view name) {
    for (const auto &[suffix, bits] : {std::pair{"_f16", 16}, std::pair{"_f32", 32}, std::pair{"_f64", 64}}) {
        if (name.ends_with(suffix)) {
            return {name.substr(0, name.rfind('_')), Halide::Float(bits)};
        }
    }
    return {name, std::nullopt};
}

int widest_lanes(const CallSite &site) {
    int lanes = 1;
    for (const Operand &arg : site.args) {
        lanes = std::max(lanes, arg.type().lanes());
    }
    return lanes;
}

Type require_suffix_type(CallSite &site, Type element) {
    const Type type = element.with_lanes(widest_lanes(site));
    for (size_t i = 0; i < site.args.size(); i++) {
        site.args[i].adopt(type);
        if (site.args[i].type() != type) {
            site.fail_at(
                i, fmt::format("needs {} here, not {}", type_name(type), type_name(site.args[i].type())));
        }
    }
    return type;
}

// Like Halide's front end, computes in float32 unless the operands have another IEEE type.
Type promote_to_float(CallSite &site) {
    const bool only_numbers = site.args.front().number() && site.args.back().number();
    if (only_numbers && !site.args.front().type().is_float() && !site.args.back().type().is_float()) {
        site.args.front().adopt(Halide::Float(32));
    }
    const Type type = site.unify_args(Domain::Numbers);
    if (type.code() == Type::Float || (type.is_bfloat() && site.name == "round")) {
        return type;
    }
    const Type promoted = Halide::Float(32, type.lanes());
    for (Operand &arg : site.args) {
        arg = Operand(Cast::make(promoted, arg.expr()), arg.position());
    }
    return promoted;
}

} // namespace

Expr make_math_call(CallSite &site) {
    const auto [stem, suffix_type] = split_suffix(site.name);
    const auto found = arities.find(stem);
    if (found == arities.end() || (suffix_type ? stem == "round" : found->second == 0)) {
        return {};
    }
    site.require_arity(found->second, found->second);
    if (site.args.size() == 1 && site.prefix && site.prefix->is_float() && site.args[0].is_open()) {
        site.args[0].adopt(*site.prefix);
    }
    const Type type = suffix_type ? require_suffix_type(site, *suffix_type) : promote_to_float(site);
    if (stem == "round") {
        return Call::make(type, Call::round, site.exprs(), Call::PureIntrinsic);
    }
    return Call::make(stem.starts_with("is_") ? Halide::Bool(type.lanes()) : type,
                      fmt::format("{}_f{}", stem, type.bits()), site.exprs(), Call::PureExtern);
}

} // namespace boundsmith::parser
