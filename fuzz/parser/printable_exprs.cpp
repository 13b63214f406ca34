#include "fuzz/parser/printable_exprs.h"

#include "src/ir/halide_version.h"
#include "verifier/parser/parser.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace boundsmith {
namespace {

using namespace Halide;
using namespace Halide::Internal;

int below(int limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit));
}

template <typename T>
T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
}

Type any_number_type(int lanes) {
    return one_of({Int(32), Int(8), Int(16), Int(64), Bool(), UInt(8), UInt(16), UInt(32), UInt(64),
                   Float(16), Float(32), Float(64), BFloat(16)})
        .with_lanes(lanes);
}

Type any_handle_type() {
    return one_of({Handle(), type_of<const char *>(), type_of<halide_buffer_t *>(), type_of<uint8_t *>(),
                   type_of<const halide_device_interface_t *>(), type_of<halide_task_t>()});
}

// A name has one type, so the type is part of it.
Expr variable(Type type) {
    std::ostringstream name;
    name << one_of({"x", "f.s0.x.min", "t$1", "f$2.s0.v3$x", "_0", "in", "::ns::f"}) << '.' << type;
    std::string spelling = name.str();
    std::replace_if(
        spelling.begin(), spelling.end(), [](char c) { return c == ' ' || c == '(' || c == ')'; }, '_');
    std::replace(spelling.begin(), spelling.end(), '*', 'p');
    return Variable::make(type, spelling);
}

Expr constant(Type type) {
    if (type.is_float()) { // Only values that survive the printer's six decimals.
        const double tiny = type.bits() == 16 ? 0x1p-24 : 1.25e-20;
        return make_const(
            type, one_of<double>(
                      {(below(4096) - 2048) / 64.0, -0.0, tiny, 65504, HUGE_VAL, -HUGE_VAL, std::nan("")}));
    }
    const uint64_t sign_bit = uint64_t{1} << (type.bits() - 1);
    return make_const(
        type, one_of<uint64_t>({*rc::gen::arbitrary<uint64_t>(), sign_bit, sign_bit - 1, ~0ULL}));
}

class Builder {
public:
    explicit Builder(int depth) : depth_(depth) {}

    Expr operator()(Type type) const {
        if (type.is_handle()) {
            return handle(type);
        }
        const Builder child(depth_ - 1);
        switch (depth_ <= 0 ? 0 : below(10)) {
        case 0:
            // A bfloat16 literal prints as a float16 one, so it needs a typed neighbour.
            return below(2)           ? variable(type)
                   : type.is_bfloat() ? Add::make(variable(type), beside_variable(type))
                                      : constant(type);
        case 1:
            return child.arithmetic(type);
        case 2:
            return type.is_bool() ? child.logic(type) : Cast::make(type, child.logic(Bool(type.lanes())));
        case 3:
            return child.structure(type);
        case 4:
            return child.vector_form(type);
        case 5:
            return child.any_type_call(type);
        case 6:
            return Cast::make(type, child.float_call(Float(one_of({32, 16, 64}), type.lanes())));
        case 7:
            return backend_call(type);
        default:
            return Cast::make(
                type, child.integer_call(
                          one_of({Int(32), UInt(32), Int(8), UInt(8), Int(16), UInt(16), Int(64), UInt(64)})
                              .with_lanes(type.lanes())));
        }
    }

private:
    using Unary = Expr (*)(Expr);
    using Binary = Expr (*)(Expr, Expr);
    using Ternary = Expr (*)(Expr, Expr, Expr);

    static Expr beside_variable(Type type) { return type.is_scalar() ? constant(type) : variable(type); }

    Expr of(Type type) const { return (*this)(type); }

    static Expr pure(Type type, Call::IntrinsicOp op, const std::vector<Expr> &args) {
        return Call::make(type, op, args, Call::PureIntrinsic);
    }

    Expr handle(Type type) const {
        const Builder child(depth_ - 1);
        switch (depth_ <= 0 ? 0 : below(5)) {
        case 0:
            return type == type_of<const char *>()
                       ? StringImm::make(*rc::gen::arbitrary<std::string>())
                       : variable(type);
        case 1:
            return Cast::make(type, child(any_handle_type()));
        case 2:
            return Reinterpret::make(type, child(UInt(64)));
        case 3:
            return child.load(type);
        default:
            return pure(type, Call::stringify, {child(type_of<const char *>()), child(Int(32))});
        }
    }

    Expr arithmetic(Type t) const {
        return one_of<Binary>({Add::make, Sub::make, Mul::make, Div::make, Mod::make, Min::make, Max::make})(
            of(t), of(t));
    }

    Expr logic(Type t) const {
        const Type compared = any_number_type(t.lanes());
        switch (below(4)) {
        case 0:
            return Not::make(of(t));
        case 1:
            return one_of<Binary>({And::make, Or::make})(of(t), of(t));
        default:
            return one_of<Binary>({EQ::make, NE::make, LT::make, LE::make, GT::make, GE::make})(
                of(compared), of(compared));
        }
    }

    Expr load(Type t) const {
        const Expr all_lanes = const_true(t.lanes());
        const Expr predicate = below(2) ? all_lanes : of(Bool(t.lanes()));
        return make_load(
            t, one_of({"in", "f$1", "f.0"}), of(Int(one_of({32, 64}), t.lanes())),
            is_const_one(predicate) ? all_lanes : predicate,
            t.is_vector() && below(2) ? ModulusRemainder(16, below(16)) : ModulusRemainder());
    }

    Expr structure(Type t) const {
        switch (below(6)) {
        case 0:
            return Select::make(of(Bool(t.lanes())), of(t), of(t));
        case 1: {
            const std::string name = "t" + std::to_string(depth_);
            const Type bound = any_number_type(t.lanes());
            return Let::make(name, of(bound), Add::make(Cast::make(t, Variable::make(bound, name)), of(t)));
        }
        case 2:
            return load(t);
        case 3:
            return Reinterpret::make(t, of(t.with_code(Type::UInt)));
        case 4:
            return Call::make(
                t, "f$2", {of(Int(32)), of(Int(32))}, t.is_scalar() ? Call::Halide : Call::Extern);
        default:
            return Call::make(t, "g", {of(any_handle_type()), of(t)}, Call::Extern);
        }
    }

    Expr vector_form(Type t) const {
        const int lanes = t.lanes();
        const Type wide = t.with_lanes(lanes * 2);
        const int factor = lanes % 2 == 0 && below(2) ? 2 : lanes;
        const Type part = t.with_lanes(lanes / factor);
        switch (below(lanes == 1 ? 3 : 7)) {
        case 0:
            return VectorReduce::make(
                t.is_bool() ? one_of({VectorReduce::And, VectorReduce::Or})
                            : one_of({VectorReduce::Add, VectorReduce::SaturatingAdd, VectorReduce::Mul,
                                      VectorReduce::Min, VectorReduce::Max}),
                of(wide), lanes);
        case 1:
            return Shuffle::make_slice(of(wide), below(2), 1 + below(2), lanes);
        case 2: {
            std::vector<int> indices(static_cast<size_t>(lanes));
            std::generate(indices.begin(), indices.end(), [&] { return below(lanes * 4); });
            return Shuffle::make({of(wide), of(wide)}, indices);
        }
        case 3:
            return Broadcast::make(of(part), factor);
        case 4:
            return Ramp::make(of(part), of(part), factor);
        case 5:
            return Shuffle::make_concat({of(t.with_lanes(1)), of(t.with_lanes(lanes - 1))});
        default:
            return Shuffle::make_interleave(std::vector<Expr>(static_cast<size_t>(factor), of(part)));
        }
    }

    Expr any_type_call(Type t) const {
        const Type condition = Bool(t.lanes());
        switch (below(12)) {
        case 0:
            return one_of<Unary>({likely, likely_if_innermost})(of(t));
        case 1:
            return below(2) ? promise_clamped(of(t), of(t), of(t))
                            : unsafe_promise_clamped(of(t), of(t), of(t));
        case 2:
            return pure(t, Call::mux, {of(Int(32, t.lanes())), of(t), of(t)});
        case 3:
            return below(2) ? pure(t, Call::if_then_else, {of(condition), of(t), of(t)})
                            : pure(t, Call::if_then_else, {of(condition), variable(t)});
        case 4:
            return Halide::require(of(condition), of(t), of(Int(32)));
        case 5:
            return pure(t, Call::return_second, {of(Int(32)), of(t)});
        case 6:
            return memoize_tag(of(t), of(Int(32)));
        case 7:
            return saturating_cast(t, of(any_number_type(t.lanes())));
        case 8:
            return extract_bits(t, of(UInt(64, t.lanes())), of(Int(32)));
        case 9:
            return gather(std::vector<Expr>{of(t), of(t)});
        case 10:
            return below(2) ? undef(t) : unreachable(t);
        default:
            return pure(
                t, Call::return_second,
                {one_of({target_arch_is(Target::X86), target_os_is(Target::Linux),
                         target_has_feature(Target::AVX)}),
                 of(t)});
        }
    }

    Expr float_call(Type t) const {
        const Type scalar = t.element_of();
        const auto spread = [&](const Expr &e) { return t.is_scalar() ? e : Broadcast::make(e, t.lanes()); };
        switch (below(7)) {
        case 0:
            return spread(one_of<Unary>({sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh,
                                         atanh, sqrt, exp, log})(of(scalar)));
        case 1:
            return spread(one_of<Binary>({atan2, pow})(variable(scalar), variable(scalar)));
        case 2:
            return one_of<Unary>({floor, ceil, trunc, round, abs, is_nan, is_inf, is_finite})(of(t));
        case 3:
            return spread(one_of<Unary>({fast_inverse, fast_inverse_sqrt})(of(Float(32))));
        case 4:
            return in_this_halide(
                t,
                one_of({"strict_add", "strict_sub", "strict_mul", "strict_div", "strict_min", "strict_max"}),
                {of(t), of(t)}, Call::PureIntrinsic);
        case 5:
            return in_this_halide(Bool(t.lanes()), one_of({"strict_eq", "strict_le", "strict_lt"}),
                                  {of(t), of(t)}, Call::PureIntrinsic);
        default:
            return lerp(of(t), of(t), of(one_of({t, UInt(8, t.lanes())})));
        }
    }

    Expr integer_call(Type t) const {
        const Type either_sign = t.with_code(one_of({Type::Int, Type::UInt}));
        const Type narrow = t.with_bits(std::min(t.bits(), 32));
        switch (below(9)) {
        case 0:
            return one_of<Unary>({popcount, count_leading_zeros, count_trailing_zeros, operator~})(of(t));
        case 1:
            return one_of<Binary>({operator&, operator|, operator^, absd, widening_add, widening_sub})(
                of(t), of(t));
        case 2:
            return one_of<Binary>({saturating_add, saturating_sub, halving_add, halving_sub,
                                   rounding_halving_add})(of(t), of(t));
        case 3:
            return one_of<Binary>(
                {operator<<, operator>>, rounding_shift_left, rounding_shift_right, widening_shift_left,
                 widening_shift_right, widening_mul})(of(t), of(either_sign));
        case 4:
            return one_of<Binary>({widen_right_add, widen_right_sub, widen_right_mul})(
                of(narrow.widen()), of(narrow));
        case 5:
            return one_of<Ternary>({mul_shift_right, rounding_mul_shift_right})(
                of(t), of(t), of(t.with_code(Type::UInt)));
        case 6:
            return pure(t, one_of({Call::sorted_avg, Call::div_round_to_zero, Call::mod_round_to_zero}),
                        {of(t), of(t)});
        case 7:
            return abs(of(t.with_code(Type::Int)));
        default:
            return concat_bits({of(narrow), of(narrow)});
        }
    }

    // The intrinsics that lowering and the back ends introduce, which take operands of any type.
    static Expr backend_call(Type t) {
        struct Shape {
            Call::IntrinsicOp op;
            size_t arity;
        };
        const bool is_pure = below(2) != 0;
        const Shape shape =
            is_pure
                ? one_of<Shape>(
                      {{Call::bool_to_mask, 1},
                       {Call::bundle, 2},
                       {Call::cast_mask, 1},
                       {Call::dynamic_shuffle, 4},
                       {Call::extract_mask_element, 2},
                       {Call::get_runtime_vscale, 0},
                       {Call::get_user_context, 0},
                       {Call::if_then_else_mask, 3},
                       {Call::image_load, 4},
                       {Call::random, 2},
                       {Call::require_mask, 3},
                       {Call::select_mask, 3},
                       {Call::target_bits, 0},
                       {Call::target_natural_vector_size, 1}})
                : one_of<Shape>(
                      {{Call::add_image_checks_marker, 0},
                       {Call::alloca, 1},
                       {Call::call_cached_indirect_function, 4},
                       {Call::debug_to_file, 2},
                       {Call::declare_box_touched, 3},
                       {Call::gpu_thread_barrier, 1},
                       {Call::hvx_gather, 5},
                       {Call::hvx_scatter, 4},
                       {Call::hvx_scatter_acc, 4},
                       {Call::hvx_scatter_release, 1},
                       {Call::image_store, 4},
                       {Call::load_typed_struct_member, 3},
                       {Call::make_struct, 2},
                       {Call::prefetch, 4},
                       {Call::profiling_enable_instance_marker, 0},
                       {Call::register_destructor, 2},
                       {Call::signed_integer_overflow, 1},
                       {Call::size_of_halide_buffer_t, 0},
                       {Call::skip_stages_marker, 0},
                       {Call::sliding_window_marker, 2}});
        return Call::make(t, shape.op, std::vector<Expr>(shape.arity, variable(Int(32))),
                          is_pure ? Call::PureIntrinsic : Call::Intrinsic);
    }

    int depth_;
};

} // namespace

rc::Gen<Expr> printable_exprs() {
    return rc::gen::exec([] {
        return Builder(1 + below(4))(
            below(12) == 11 ? any_handle_type() : any_number_type(one_of({1, 1, 3, 4})));
    });
}

} // namespace boundsmith
