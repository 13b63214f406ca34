// The signature of each of Halide's intrinsics. Its passes index arguments unchecked, so a call
// that breaks its signature must not get out of the parser.
#include "src/ir/halide_version.h"
#include "verifier/parser/calls.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <map>

namespace boundsmith::parser {
namespace {

using Halide::Expr;
using Halide::Type;
using Halide::Internal::Call;

// Each rule below checks the operands, fixes their types and returns the type of the result.

template <Domain domain>
Type uniform(CallSite &site) {
    // (uint8)likely(3) leaves no doubt about the 3.
    if (site.prefix) {
        for (Operand &arg : site.args) {
            arg.adopt(*site.prefix);
        }
    }
    return site.unify_args(domain);
}

Type magnitude(CallSite &site) {
    const Type type = site.unify_args(Domain::Numbers);
    return type.is_int() ? type.with_code(Type::UInt) : type;
}

Type float_comparison(CallSite &site) {
    return Halide::Bool(site.unify_args(Domain::Floats).lanes());
}

// Two integers of one width, either of which may be signed.
Type mixed_signs(CallSite &site) {
    Operand &a = site.args[0], &b = site.args[1];
    if (b.number() && b.number()->is_negative() && a.type().is_uint() && !a.type().is_bool()) {
        b.adopt(a.type().with_code(Type::Int));
    }
    if (a.is_open() && site.prefix && site.prefix->bits() == b.type().bits()) {
        a.adopt(*site.prefix);
    }
    // Beside an unsigned 32-bit operand, a bare number is how a true int32 is printed.
    const bool is_printed_int32 =
        site.name != "<<" && site.name != ">>" && a.type().bits() == 32 && b.type().bits() == 32 &&
        a.type().lanes() == b.type().lanes();
    if ((a.is_open() || b.is_open()) && !is_printed_int32) {
        site.unify_args(Domain::Integers, 0, 2);
    }
    require(Domain::Integers, a, site.name);
    require(Domain::Integers, b, site.name);
    if (a.type().bits() != b.type().bits() || a.type().lanes() != b.type().lanes()) {
        site.unify_args(Domain::Integers, 0, 2);
    }
    return a.type();
}

Type widened(const CallSite &site, Type type) {
    if (type.bits() > 64 || !is_supported(type.widen())) {
        site.fail(fmt::format("cannot widen {}", type_name(type)));
    }
    return type.widen();
}

Type widening_add(CallSite &site) {
    return widened(site, site.unify_args(Domain::Numbers));
}

Type widening_sub(CallSite &site) {
    const Type wide = widening_add(site);
    return wide.is_uint() ? wide.with_code(Type::Int) : wide;
}

Type widening_shift(CallSite &site) {
    return widened(site, mixed_signs(site));
}

Type widening_mul(CallSite &site) {
    if (site.args[0].type().is_float() || site.args[1].type().is_float()) {
        return widening_add(site);
    }
    const Type wide = widening_shift(site);
    return site.args[1].type().is_int() ? wide.with_code(Type::Int) : wide;
}

Type widen_right(CallSite &site) {
    Operand &wide = site.args[0], &narrow = site.args[1];
    if (!wide.is_open() && wide.type().is_int_or_uint() && wide.type().bits() >= 16) {
        narrow.adopt(wide.type().narrow());
    }
    require(Domain::Integers, narrow, site.name);
    const Type type = widened(site, narrow.type());
    wide.adopt(type);
    if (wide.type() != type) {
        site.fail_at(0, fmt::format("needs {} here to go with {}, not {}", type_name(type),
                                    type_name(narrow.type()), type_name(wide.type())));
    }
    return type;
}

Type mul_shift(CallSite &site) {
    const Type type = site.unify_args(Domain::Integers, 0, 2);
    const Type shift = type.with_code(Type::UInt);
    site.args[2].adopt(shift);
    if (site.args[2].type() != shift) {
        site.fail_at(
            2, fmt::format("needs a {} shift, not {}", type_name(shift), type_name(site.args[2].type())));
    }
    return type;
}

// The argument that chooses between values is a scalar, or has their lanes.
void require_lanes_to_match(const CallSite &site, size_t chooser, Type value) {
    const Type type = site.args[chooser].type();
    if (type.is_vector() && type.lanes() != value.lanes()) {
        site.fail_at(chooser, fmt::format("cannot apply {} to {}, because their lanes differ",
                                          type_name(type), type_name(value)));
    }
}

Type lerp(CallSite &site) {
    const Type type = site.unify_args(Domain::Numbers, 0, 2);
    Operand &weight = site.args[2];
    if (weight.is_open() && weight.type().is_int()) {
        weight.adopt(type.is_float() ? type : type.with_code(Type::UInt));
    }
    if (!weight.type().is_uint() && !weight.type().is_float()) {
        site.fail_at(2, "needs an unsigned or float weight, not " + type_name(weight.type()));
    }
    require_lanes_to_match(site, 2, type);
    return type;
}

Type mux(CallSite &site) {
    require(Domain::Integers, site.args[0], site.name);
    const Type type = site.unify_args(Domain::Any, 1);
    require_lanes_to_match(site, 0, type);
    return type;
}

Type guarded_values(CallSite &site, size_t count) {
    site.unify_args(Domain::Booleans, 0, 1);
    const Type type = site.unify_args(Domain::Any, 1, count);
    require_lanes_to_match(site, 0, type);
    return type;
}

Type requirement(CallSite &site) {
    return guarded_values(site, 1);
}

class UnreachableFinder : public Halide::Internal::IRVisitor {
public:
    bool found = false;

private:
    using IRVisitor::visit;
    void visit(const Call *call) override {
        found = found || call->is_intrinsic(Call::unreachable);
        IRVisitor::visit(call);
    }
};

Type if_then_else(CallSite &site) {
    const Type type = guarded_values(site, site.args.size() - 1);
    if (site.args.size() == 2) {
        // The simplifier would return the missing branch, a null pointer.
        UnreachableFinder finder;
        site.args[1].expr().accept(&finder);
        if (finder.found) {
            site.fail_at(1, "needs a second branch when the first uses unreachable()");
        }
    }
    return type;
}

template <size_t index>
Type type_of_argument(CallSite &site) {
    if (site.prefix) {
        site.args[index].adopt(*site.prefix);
    }
    return site.args[index].type();
}

Type as_prefixed(CallSite &site) {
    return site.prefix.value_or(Halide::Int(32));
}

Type boolean(CallSite & /*site*/) {
    return Halide::Bool();
}

Type saturating_cast(CallSite &site) {
    require(Domain::Numbers, site.args[0], site.name);
    const Type type = as_prefixed(site);
    if (type.is_handle()) {
        site.fail("cannot give a handle");
    }
    return type.with_lanes(site.args[0].type().lanes());
}

Type extract_bits(CallSite &site) {
    require(Domain::Integers, site.args[1], site.name);
    return saturating_cast(site);
}

Type concat_bits(CallSite &site) {
    const Type part = site.unify_args(Domain::Numbers);
    const size_t bits = site.args.size() * static_cast<size_t>(part.bits());
    if (bits > 128 || !is_supported(part.with_bits(static_cast<int>(bits)))) {
        site.fail(
            fmt::format("cannot join {} values of {} into one type", site.args.size(), type_name(part)));
    }
    return part.with_bits(static_cast<int>(bits));
}

Type stringify(CallSite &site) {
    return site.prefix && site.prefix->is_handle() ? *site.prefix : Halide::type_of<const char *>();
}

Type prefetch(CallSite &site) {
    if (site.args.size() % 2 != 0) {
        site.fail("takes a base, an offset, and then pairs of an extent and a stride");
    }
    for (size_t i = 1; i < site.args.size(); i++) {
        require(Domain::Integers, site.args[i], site.name);
    }
    return as_prefixed(site);
}

struct Signature {
    size_t fewest, most;
    Type (*rule)(CallSite &);
    Call::CallType call_type = Call::PureIntrinsic;
};

std::map<std::string_view, Signature> all_signatures() {
    constexpr auto impure = Call::Intrinsic;
    std::map<std::string_view, Signature> table;
    const auto add = [&](std::initializer_list<std::string_view> names, const Signature &signature) {
        for (const std::string_view name : names) {
            table.emplace(name, signature);
        }
    };
    add({"likely", "likely_if_innermost"}, {1, 1, uniform<Domain::Any>});
    add({"bitwise_not", "popcount", "count_leading_zeros", "count_trailing_zeros"},
        {1, 1, uniform<Domain::Integers>});
    add({"bitwise_and", "bitwise_or", "bitwise_xor", "div_round_to_zero", "mod_round_to_zero"},
        {2, 2, uniform<Domain::Integers>});
    add({"saturating_add", "saturating_sub", "halving_add", "halving_sub", "rounding_halving_add",
         "sorted_avg"},
        {2, 2, uniform<Domain::Numbers>});
    add({"promise_clamped", "unsafe_promise_clamped"}, {3, 3, uniform<Domain::Numbers>});
    add({"strict_add", "strict_sub", "strict_mul", "strict_div", "strict_min", "strict_max"},
        {2, 2, uniform<Domain::Floats>});
    add({"strict_eq", "strict_le", "strict_lt"}, {2, 2, float_comparison});
    add({strict_float_tag}, {1, 1, uniform<Domain::Floats>});
    add({strict_cast}, {1, 1, as_prefixed});
    add({"strict_fma"}, {3, 3, uniform<Domain::Floats>});
    add({"scatter_gather"}, {1, any_number, uniform<Domain::Any>, impure});
    add({"abs"}, {1, 1, magnitude});
    add({"absd"}, {2, 2, magnitude});
    add({"shift_left", "shift_right", "rounding_shift_left", "rounding_shift_right"}, {2, 2, mixed_signs});
    add({"widening_add"}, {2, 2, widening_add});
    add({"widening_sub"}, {2, 2, widening_sub});
    add({"widening_mul"}, {2, 2, widening_mul});
    add({"widening_shift_left", "widening_shift_right"}, {2, 2, widening_shift});
    add({"widen_right_add", "widen_right_sub", "widen_right_mul"}, {2, 2, widen_right});
    add({"mul_shift_right", "rounding_mul_shift_right"}, {3, 3, mul_shift});
    add({"lerp"}, {3, 3, lerp});
    add({"mux"}, {2, any_number, mux});
    add({"if_then_else"}, {2, 3, if_then_else});
    add({"require"}, {3, 3, requirement, impure});
    add({"return_second"}, {2, 2, type_of_argument<1>});
    add({"memoize_expr"}, {1, any_number, type_of_argument<0>});
    add({"saturating_cast"}, {1, 1, saturating_cast});
    add({"extract_bits"}, {2, 2, extract_bits, impure});
    add({"concat_bits"}, {1, any_number, concat_bits, impure});
    add({"stringify"}, {1, any_number, stringify});
    add({"prefetch"}, {2, any_number, prefetch, impure});
    add({"target_arch_is", "target_os_is", "target_has_feature"}, {1, 1, boolean});

    // Bounds inference and the simplifier look inside none of the rest.
    add({"undef", "unreachable", "size_of_halide_buffer_t"}, {0, 0, as_prefixed, impure});
    add({"signed_integer_overflow", "alloca"}, {1, 1, as_prefixed, impure});
    add({"get_user_context", "get_runtime_vscale", "target_bits"}, {0, 0, as_prefixed});
    add({"bool_to_mask", "cast_mask", "target_natural_vector_size"}, {1, 1, as_prefixed});
    add({"extract_mask_element"}, {2, 2, as_prefixed});
    add({"if_then_else_mask"}, {2, 3, as_prefixed});
    add({"require_mask", "select_mask"}, {3, 3, as_prefixed});
    add({"dynamic_shuffle"}, {4, 4, as_prefixed});
    add({"bundle", "image_load", "random"}, {0, any_number, as_prefixed});
    for (int op = 0; op < Call::IntrinsicOpCount; op++) {
        add({Call::get_intrinsic_name(static_cast<Call::IntrinsicOp>(op))},
            {0, any_number, as_prefixed, impure});
    }
    return table;
}

} // namespace

Expr make_intrinsic(std::string_view name, CallSite &site) {
    static const auto signatures = all_signatures();
    const auto found = signatures.find(name);
    if (found == signatures.end()) {
        return {};
    }
    const Signature &signature = found->second;
    site.require_arity(signature.fewest, signature.most);
    const Type type = signature.rule(site);
    return in_this_halide(type, std::string(name), site.exprs(), signature.call_type);
}

} // namespace boundsmith::parser
