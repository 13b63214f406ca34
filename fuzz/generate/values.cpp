#include "fuzz/generate/values.h"

#include "src/ir/operation.h"
#include "verifier/audit/probes.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;
using Group = std::vector<const Probe *>;

constexpr int widest_index = 260;

// A user cannot write these, or Halide cannot compile them.
bool is_left_out(const Probe &probe) {
    const std::string &name = probe.name;
    const Type type = probe.signature.result;
    return !probe.is_plain || name.starts_with("strict_") || name.ends_with("promise_clamped") ||
           name == "if_then_else" || name.ends_with("_bits") ||
           (name.ends_with("mul_shift_right") && type.bits == 64) ||
           (type.is_bool() && probe.signature[0].is_bool() && name != "and" && name != "or" &&
            name != "not") ||
           (name == "reinterpret" && (type.is_float() || probe.signature[0].is_float()));
}

bool is_common(const Probe &probe) {
    static const std::set<std::string> common{
        "add", "sub", "mul", "min", "max", "div", "mod", "select", "cast"};
    return common.contains(probe.name);
}

bool has_64_bits(const Signature &signature) {
    return signature.result.bits == 64 || std::ranges::count(signature.operands(), 64, &Type::bits) > 0;
}

bool has_only_pipeline_types(const Signature &signature) {
    return is_for_pipelines(signature.result) && std::ranges::all_of(signature.operands(), is_for_pipelines);
}

// The operators that give this type, each with its signatures.
const std::vector<Group> &operators_giving(Type type, bool only_common) {
    static const auto table = [] {
        std::map<std::pair<std::string, bool>, std::vector<Group>> all;
        for (const Probe &probe : probes()) {
            for (const bool common : {false, true}) {
                std::vector<Group> &groups = all[{probe.signature.result.name(), common}];
                if (is_left_out(probe) || !has_only_pipeline_types(probe.signature) ||
                    (common && !is_common(probe))) {
                    continue;
                }
                if (groups.empty() || groups.back().front()->name != probe.name) {
                    groups.emplace_back();
                }
                groups.back().push_back(&probe);
            }
        }
        return all;
    }();
    return table.at({type.name(), only_common});
}

// An operator that is undefined anywhere in a box is so at a corner, at zero or at minus one.
bool is_total(const Operation &operation, const std::vector<Range> &ranges, std::vector<Num> &chosen) {
    if (chosen.size() == ranges.size()) {
        constexpr double largest_float = 1e18;
        const Meaning meaning = operation.op->definition.meaning(operation.signature, chosen);
        return meaning.defined.is_true() &&
               (!meaning.value.is_real() || std::abs(meaning.value.real()) < largest_float);
    }
    const Range &range = ranges[chosen.size()];
    const auto inside = [&](int value) {
        return clamp(range.lo.is_real() ? to_real(value) : Num(value), range.lo, range.hi);
    };
    for (const Num &value : {range.lo, range.hi, inside(0), inside(-1)}) {
        chosen.push_back(value);
        const bool total = is_total(operation, ranges, chosen);
        chosen.pop_back();
        if (!total) {
            return false;
        }
    }
    return true;
}

bool is_small(const Range &range) {
    return Range{-widest_index, widest_index}.contains(range).is_true();
}

// Whether an engine can bound it in terms of the coordinates. Otherwise it knows only a constant range.
bool is_followed(const Expr &expr) {
    bool is_plain = true;
    for_each_node(expr, [&](const Expr &node) {
        const auto *call = node.as<ir::Call>();
        is_plain = is_plain && node.type().bits() != 64 &&
                   (call == nullptr || as_read(node) != nullptr || call->is_intrinsic(ir::Call::abs));
    });
    return is_plain;
}

} // namespace

std::optional<Reach> Values::reach_of(const Expr &expr) const {
    if (const std::optional<Num> value = literal_value(expr)) {
        return Reach::of(Range::of(*value));
    }
    if (const auto *variable = expr.as<ir::Variable>()) {
        return reaches.at(variable->name);
    }
    if (const ir::Call *call = as_read(expr)) {
        return reaches.at(call->name);
    }
    const Operation operation = as_operation(expr).value();
    std::vector<Range> far;
    std::vector<Range> near;
    for (size_t i = 0; i < operation.signature.arity(); i++) {
        const std::optional<Reach> operand = reach_of(operation.operand(i));
        if (!operand) {
            return std::nullopt;
        }
        far.push_back(operand->far);
        near.push_back(operand->near);
    }
    if (std::vector<Num> chosen; !is_total(operation, far, chosen)) {
        return std::nullopt;
    }
    // No engine can know that a coordinate is near the origin, so it must allow for one that wraps.
    const Type result = operation.signature.result;
    const bool may_wrap = expr.as<ir::Cast>() != nullptr && result.wraps() && !is_small(far[0]);
    return Reach{operation.op->range.call(operation.signature, far),
                 may_wrap ? limits(result) : operation.op->range.call(operation.signature, near)};
}

std::optional<Expr> Values::checked(const Expr &expr) const {
    return reach_of(expr) ? std::optional(expr) : std::nullopt;
}

Type Values::integer_type() {
    const Type type = draw_.pick(types::integers);
    return draw_.is_narrow && type.bits == 64 ? types::int32 : type;
}

Expr Values::literal(Type type) {
    if (type.is_float() || draw_.one_in(4)) {
        return make_literal(type, draw_.number(type));
    }
    return make_literal(type, wrapped(type, draw_.between(type.is_signed() ? -4 : 1, 9)));
}

Expr Values::converted(const Expr &expr, Type type) {
    if (expr.type() == to_halide(type)) {
        return expr;
    }
    return checked(ir::Cast::make(to_halide(type), expr)).value_or(literal(type));
}

Expr Values::coordinate(size_t dimension) {
    if (coordinates.empty()) {
        return draw_.between(-2, 4);
    }
    return dimension < coordinates.size() && !draw_.one_in(10)
               ? coordinates[dimension]
               : draw_.pick(coordinates);
}

Expr Values::leaf(Type type, int depth) {
    if (!sources.empty() && depth >= 0 && draw_.percent(depth > 0 ? 40 : 25)) {
        const Source source = draw_.pick(sources);
        return converted(read(source, depth - 1), type);
    }
    if (!params.empty() && draw_.one_in(5)) {
        return converted(draw_.pick(params), type);
    }
    const Expr position = affine_index(draw_.below(2));
    return converted(draw_.one_in(3) ? make<ir::Mod>({position, draw_.between(2, 9)}) : position, type);
}

Expr Values::shift_amount(Type type, size_t dimension) {
    const Expr amount = make<ir::Mod>({coordinate(dimension), draw_.between(2, 5)});
    const int least = type.is_signed() ? draw_.between(-3, 1) : 0;
    return converted(make<ir::Add>({amount, least}), type);
}

Expr Values::lesser_operand(Type type, int depth) {
    return !type.is_bool() && draw_.percent(45) ? literal(type) : value(type, depth);
}

// `operand`, if defined, becomes one of the operation's own.
Expr Values::operation(Type type, int depth, const Expr &operand) {
    const auto main_operand = [&](Type of) {
        return operand.defined() ? converted(operand, of) : value(of, depth - 1);
    };
    const auto other_operand = [&](const Probe &probe, size_t i) {
        const bool is_amount =
            probe.name.find("shift") != std::string::npos && i + 1 == probe.signature.arity();
        return is_amount ? shift_amount(probe.signature[i], i)
                         : lesser_operand(probe.signature[i], depth - 1);
    };
    for (int tries = 0; tries < 6; tries++) {
        const Group &group = draw_.pick_leaning(
            operators_giving(type, draw_.percent(50)), [](const Group &one) { return one.front()->name; });
        const Probe &probe = *draw_.pick(group);
        const Signature &signature = probe.signature;
        if ((signature[0].is_float() && !type.is_float() && draw_.one_in(2)) ||
            (draw_.is_narrow && has_64_bits(signature)) ||
            (!draw_.counts_bits && probe.name.find("count") != std::string::npos)) {
            continue;
        }
        const size_t main = probe.name == "select" ? 1 + draw_.below(2) : 0;
        std::vector<Expr> operands;
        operands.reserve(signature.arity());
        for (size_t i = 0; i < signature.arity(); i++) {
            operands.push_back(i == main ? main_operand(signature[i]) : other_operand(probe, i));
        }
        const bool divides_by_zero =
            (probe.name == "div" || probe.name == "mod") && ir::is_const_zero(operands[1]);
        if (const std::optional<Expr> result = checked(probe.build(operands)); result && !divides_by_zero) {
            return *result;
        }
    }
    return operand.defined() ? converted(operand, type) : leaf(type, depth);
}

Expr Values::value(Type type, int depth) {
    if (type.is_bool()) {
        return condition(depth);
    }
    return depth <= 0 || draw_.one_in(4) ? leaf(type, depth) : operation(type, depth, {});
}

Expr Values::involving(const Expr &operand, Type type, int depth) {
    Expr first = draw_.one_in(4) ? operation(type, depth, operand) : converted(operand, type);
    if (depth == 0 && !draw_.one_in(4)) {
        return first;
    }
    const Expr second = value(type, depth - 1);
    if (const std::optional<Expr> sum = checked(make<ir::Add>({first, second}))) {
        return *sum;
    }
    return type.is_float() ? first : first ^ second;
}

Expr Values::condition(int depth) {
    if (depth > 0 && draw_.percent(35)) {
        const std::array parts{condition(depth - 1), condition(depth - 1)};
        const Expr joined = draw_.one_in(2) ? make<ir::And>(parts) : make<ir::Or>(parts);
        return draw_.one_in(4) ? ir::Not::make(joined) : joined;
    }
    // One on a Param alone goes one way for a whole run, and makes boxes conditional.
    const Expr left = !params.empty() && draw_.one_in(4) ? params.front() : index(draw_.below(2), depth - 1);
    const std::array sides{left, draw_.one_in(3) ? small_term() : Expr(draw_.between(-3, 9))};
    using Compare = Expr (*)(const std::array<Expr, 2> &);
    return draw_.among<Compare>(
        {make<ir::LT>, make<ir::LT>, make<ir::LE>, make<ir::GT>, make<ir::GE>, make<ir::EQ>, make<ir::NE>})(
        sides);
}

Expr Values::small_term() {
    const bool has_param = !params.empty() && params.front().type() == Halide::Int(32);
    return has_param && draw_.one_in(2) ? params.front() : coordinate(draw_.below(4));
}

Expr Values::affine_index(size_t dimension) {
    Expr position = coordinate(dimension);
    // A stencil over a reduction domain.
    if (coordinates.size() > 1 && coordinates.back().as<ir::Variable>()->name.starts_with('r') &&
        draw_.one_in(2)) {
        position = make<ir::Add>({position, draw_.pick(coordinates)});
    }
    if (draw_.percent(12)) {
        position = make<ir::Mul>({position, draw_.among({2, 2, 3, -1, -2})});
    } else if (draw_.percent(10)) {
        const std::array terms{position, small_term()};
        position =
            draw_.one_in(2) || terms[0].same_as(terms[1]) ? make<ir::Add>(terms) : make<ir::Sub>(terms);
    }
    position = draw_.percent(60) ? make<ir::Add>({position, draw_.among({-3, -2, -1, 1, 2, 4})}) : position;
    return draw_.percent(8) ? make<ir::Div>({position, draw_.among({2, 2, 3, 4, -2})}) : position;
}

// The idioms that narrowing and the remainder rules are for.
Expr Values::guarded_index(size_t dimension, int depth) {
    const Expr value = index(dimension, depth - 1);
    const Expr limit = draw_.between(-2, 7);
    switch (draw_.below(7)) {
    case 0:
        return draw_.one_in(2) ? make<ir::Min>({value, limit}) : make<ir::Max>({value, limit});
    case 1: {
        const Expr width = draw_.one_in(2) ? small_term() : Expr(draw_.among({3, 5, -4}));
        return make<ir::Sub>({value, make<ir::Mul>({width, make<ir::Div>({value, width})})});
    }
    case 2:
        return make<ir::Mod>({value, draw_.among({3, 4, 8, 17, 20, 32})});
    case 3:
        return ir::Cast::make(Halide::Int(32), Halide::abs(value));
    case 4: {
        const Expr product = make<ir::Mul>({value, coordinate(dimension + 1)});
        return make<ir::Max>({make<ir::Min>({product, draw_.among({7, 20, 63})}), 0});
    }
    default: {
        const Expr compared = draw_.one_in(3) ? make<ir::Mul>({value, draw_.among({2, 3, -2})}) : value;
        Expr guard = draw_.one_in(2) ? make<ir::LT>({compared, limit}) : make<ir::GE>({compared, limit});
        if (draw_.one_in(2)) {
            const std::array parts{guard, condition(0)};
            guard = draw_.one_in(2) ? make<ir::And>(parts) : make<ir::Or>(parts);
        }
        const Expr other = draw_.one_in(2) ? limit : affine_index(dimension);
        return draw_.one_in(2) ? ir::Select::make(guard, value, other)
                               : ir::Select::make(guard, other, value);
    }
    }
}

Expr Values::tamed(const Expr &expr) {
    Expr wide = converted(expr, types::int32);
    const Range near = reach_of(wide).value().near;
    if (is_small(near) && (is_followed(wide) || is_small(reach_of(wide).value().far) || draw_.one_in(8))) {
        return wide;
    }
    const int least = draw_.between(-6, 2);
    const int most = least + draw_.between(1, 24);
    switch (is_small(near) ? 2 : draw_.below(5)) {
    case 0:
        return make<ir::Mod>({wide, most - least + 1});
    case 1: {
        // Unsigned, since Halide's simplifier moves an offset inside a signed division, where it overflows.
        const Expr top =
            ir::Cast::make(Halide::UInt(32), wide) >> ir::make_const(Halide::UInt(32), draw_.between(27, 30));
        return ir::Cast::make(Halide::Int(32), top);
    }
    default: {
        const Range known = is_followed(wide) ? near : reach_of(wide).value().far;
        const Expr capped = (known.hi <= widest_index).is_true() ? wide : make<ir::Min>({wide, most});
        return (known.lo >= -widest_index).is_true() ? capped : make<ir::Max>({capped, least});
    }
    }
}

Expr Values::any_index(size_t dimension, int depth) {
    std::vector<Source> indices;
    std::copy_if(sources.begin(), sources.end(), std::back_inserter(indices), std::mem_fn(&Source::is_index));
    if (!indices.empty() && depth >= 0 && draw_.percent(depth > 1 ? 40 : depth > 0 ? 20 : 8)) {
        const Expr found = converted(read(draw_.pick(indices), depth - 1), types::int32);
        if (draw_.one_in(3)) {
            return draw_.one_in(2) ? make<ir::Min>({found, draw_.between(3, 12)})
                                   : make<ir::Max>({found, draw_.between(-3, 2)});
        }
        return draw_.one_in(3) ? make<ir::Add>({found, coordinate(dimension)}) : found;
    }
    if (depth <= 0 || draw_.percent(50)) {
        return affine_index(dimension);
    }
    if (draw_.one_in(2)) {
        return guarded_index(dimension, depth);
    }
    const Type type = draw_.one_in(10) ? types::float32 : integer_type();
    return operation(type, depth, {});
}

Expr Values::promised(const Expr &index) {
    if (!draw_.percent(5, "unsafe_promise_clamped") || ir::is_const(index)) {
        return index;
    }
    const std::optional<Reach> reach = reach_of(index);
    if (!reach || !is_small(reach->far)) {
        return index;
    }
    const Expr least = make_literal(types::int32, reach->far.lo - draw_.between(0, 2));
    const Expr most = make_literal(types::int32, reach->far.hi + draw_.between(0, 2));
    return Halide::unsafe_promise_clamped(index, least, most);
}

Expr Values::index(size_t dimension, int depth) {
    const std::optional<Expr> found = checked(any_index(dimension, depth));
    return found ? promised(tamed(*found)) : coordinate(dimension);
}

Expr Values::read(const Source &source, int depth) {
    std::vector<Expr> site(source.dimensions);
    for (size_t i = 0; i < site.size(); i++) {
        if (source.only.empty()) {
            site[i] = index(i, depth);
            continue;
        }
        const Span span = source.only[i];
        const int last = span.min + span.extent - 1;
        site[i] = draw_.one_in(2) ? Expr(draw_.between(span.min, last))
                                  : make<ir::Max>({make<ir::Min>({index(i, depth), last}), span.min});
    }
    return read_of(source.name, source.type, site);
}

} // namespace boundsmith::fuzz
