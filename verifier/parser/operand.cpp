#include "verifier/parser/operand.h"

#include "src/ir/halide_version.h"
#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <algorithm>

namespace boundsmith::parser {
namespace {

using Halide::Expr;
using Halide::Type;
using Halide::Internal::Broadcast;
using Halide::Internal::Load;

std::string advice(Type wanted, Type found) {
    if (wanted.is_handle() || found.is_handle()) {
        return "a handle can only be reinterpreted or cast to another handle";
    }
    if (wanted.lanes() == found.lanes()) {
        return fmt::format("cast one of them, as in {}(...)", type_name(wanted));
    }
    if (wanted.is_scalar() || found.is_scalar()) {
        return fmt::format("broadcast the scalar, as in x{}(...)", wanted.lanes() * found.lanes());
    }
    return "the numbers of lanes must agree";
}

} // namespace

Operand::Operand(Expr expr, size_t position)
    : expr_(std::move(expr)), type_(expr_.type()), position_(position) {}

Operand::Operand(const Number &number, Type default_type, size_t position)
    : number_(number), type_(default_type), position_(position) {}

Operand Operand::untyped_load(Expr load, size_t position) {
    Operand operand(std::move(load), position);
    operand.is_untyped_load_ = true;
    return operand;
}

Expr Operand::expr() const {
    return number_ ? number_->as(type_) : expr_;
}

void Operand::adopt(Type type) {
    if (number_ && number_->suits(type.element_of())) {
        const Expr scalar = number_->as(type.element_of());
        *this = Operand(type.is_vector() ? Broadcast::make(scalar, type.lanes()) : scalar, position_);
    } else if (is_untyped_load_ && type != type_ && type.lanes() == type_.lanes()) {
        const Load *load = expr_.as<Load>();
        *this =
            Operand(boundsmith::make_load(type, load->name, load->index, load->predicate, load->alignment),
                    position_);
    }
}

int Operand::firmness() const {
    if (!number_) {
        return is_untyped_load_ ? 1 : 4;
    }
    return number_->form() == Number::Form::Integer ? 0 : number_->form() == Number::Form::Decimal ? 2 : 3;
}

void require(Domain domain, const Operand &operand, std::string_view what) {
    const Type type = operand.type();
    const char *wanted =
        domain == Domain::Numbers && type.is_handle()          ? "a number"
        : domain == Domain::Integers && !type.is_int_or_uint() ? "an integer"
        : domain == Domain::Floats && !type.is_float()         ? "a float"
        : domain == Domain::Booleans && !type.is_bool()
            ? "a boolean"
            : nullptr;
    if (wanted) {
        throw ParseError(operand.position(),
                         fmt::format("{} needs {} here, not {}", in_quotes(what), wanted, type_name(type)));
    }
}

Type unify(std::span<Operand> operands, Domain domain, std::string_view what) {
    Operand &firmest = *std::max_element(operands.begin(), operands.end(), [](const auto &a, const auto &b) {
        return a.firmness() < b.firmness();
    });
    // A number is a scalar, but a load keeps the lanes of its index.
    int lanes = firmest.type().lanes();
    for (const Operand &operand : operands) {
        lanes = firmest.number() ? std::max(lanes, operand.type().lanes()) : lanes;
    }
    if (domain == Domain::Booleans && !firmest.number()) {
        firmest.adopt(Halide::Bool(lanes));
    }
    require(domain, firmest, what);
    const Type type = firmest.type().with_lanes(lanes);
    for (Operand &operand : operands) {
        operand.adopt(type);
        if (operand.type() != type) {
            const bool comes_first = &operand < &firmest;
            throw ParseError(
                operand.position(),
                fmt::format("the operands of {} have different types, {} and {}; {}", in_quotes(what),
                            type_name(comes_first ? operand.type() : type),
                            type_name(comes_first ? type : operand.type()), advice(type, operand.type())));
        }
    }
    return type;
}

} // namespace boundsmith::parser
