// Ramps, broadcasts, shuffles and reductions, which are all printed like calls.
#include "verifier/parser/calls.h"
#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace boundsmith::parser {
namespace {

using namespace Halide::Internal;
using Halide::Expr;
using Halide::Type;

Expr make_ramp(CallSite &site) {
    site.require_arity(3, 3);
    const Type type = site.unify_args(Domain::Numbers, 0, 2);
    const int64_t count = literal_integer(site.args[2], site.name);
    if (count < 2) {
        site.fail_at(2, "needs at least 2 lanes");
    }
    const int lanes = checked_lanes(count, site.args[2].position());
    checked_lanes(int64_t{lanes} * type.lanes(), site.args[2].position());
    return Ramp::make(site.args[0].expr(), site.args[1].expr(), lanes);
}

// A Func may be called x2 as well. Only a call that a broadcast could print is taken for one.
Expr make_broadcast(const CallSite &site) {
    const char *end = site.name.data() + site.name.size();
    uint32_t count = 0;
    if (!site.name.starts_with('x') || std::from_chars(site.name.data() + 1, end, count).ptr != end ||
        count < 2 || site.args.size() != 1 || site.prefix) {
        return {};
    }
    checked_lanes(int64_t{count} * site.args[0].type().lanes(), site.position);
    return Broadcast::make(site.args[0].expr(), static_cast<int>(count));
}

Expr make_reduction(CallSite &site, VectorReduce::Operator op) {
    site.require_arity(1, 1);
    const bool is_logical = op == VectorReduce::And || op == VectorReduce::Or;
    Operand &value = site.args[0];
    if (site.prefix) {
        value.adopt(site.prefix->with_lanes(value.type().lanes()));
    }
    require(is_logical ? Domain::Booleans : Domain::Numbers, value, site.name);
    if (!is_logical && value.type().is_bool()) {
        site.fail_at(0, "cannot reduce booleans; use vector_reduce_and or vector_reduce_or");
    }
    const int lanes = site.prefix ? site.prefix->lanes() : 1;
    if (value.type().lanes() % lanes != 0) {
        site.fail(fmt::format("cannot divide {} among {} lanes", type_name(value.type()), lanes));
    }
    return VectorReduce::make(op, value.expr(), lanes);
}

// The leading arguments of a shuffle, whose lanes are numbered in one run.
class ShuffleInputs {
public:
    ShuffleInputs(CallSite &site, size_t count) : site_(site) {
        const auto inputs = std::span(site.args).first(count);
        const Type element =
            std::max_element(inputs.begin(), inputs.end(), [](const auto &a, const auto &b) {
                return a.firmness() < b.firmness();
            })->type();
        for (size_t i = 0; i < count; i++) {
            inputs[i].adopt(element.with_lanes(inputs[i].type().lanes()));
            if (inputs[i].type().element_of() != element.element_of()) {
                site.fail_at(i, fmt::format("needs vectors of one element type, not {} and {}",
                                            type_name(element), type_name(inputs[i].type())));
            }
            vectors_.push_back(inputs[i].expr());
            lanes_ += inputs[i].type().lanes();
        }
    }

    int64_t lanes() const { return lanes_; }

    void pick(int64_t lane, size_t blamed_arg) {
        if (lane < 0 || lane >= lanes_) {
            site_.fail_at(blamed_arg, fmt::format("has no lane {} among its {}", lane, lanes_));
        }
        indices_.push_back(static_cast<int>(lane));
        checked_lanes(std::ssize(indices_), site_.position);
    }

    Expr shuffled() const { return Shuffle::make(vectors_, indices_); }

private:
    const CallSite &site_;
    std::vector<Expr> vectors_;
    std::vector<int> indices_;
    int64_t lanes_ = 0;
};

Expr make_concat(CallSite &site) {
    site.require_arity(1, any_number);
    ShuffleInputs inputs(site, site.args.size());
    for (int64_t lane = 0; lane < inputs.lanes(); lane++) {
        inputs.pick(lane, 0);
    }
    return inputs.shuffled();
}

Expr make_interleave(CallSite &site) {
    site.require_arity(1, any_number);
    const int64_t lanes_each = site.unify_args(Domain::Any).lanes();
    const int64_t count = std::ssize(site.args);
    ShuffleInputs inputs(site, site.args.size());
    for (int64_t lane = 0; lane < inputs.lanes(); lane++) {
        inputs.pick(lane % count * lanes_each + lane / count, 0);
    }
    return inputs.shuffled();
}

// Its lanes are rows of the given length, and come out column by column.
Expr make_transpose(CallSite &site) {
    site.require_arity(2, any_number);
    const size_t count = site.args.size() - 1;
    ShuffleInputs inputs(site, count);
    const int64_t columns = literal_integer(site.args[count], site.name);
    if (columns < 1 || inputs.lanes() % columns != 0) {
        site.fail_at(count, fmt::format("needs a length that divides its {} lanes", inputs.lanes()));
    }
    const int64_t rows = inputs.lanes() / columns;
    for (int64_t lane = 0; lane < inputs.lanes(); lane++) {
        inputs.pick(lane % rows * columns + lane / rows, 0);
    }
    return inputs.shuffled();
}

Expr make_slice(CallSite &site) {
    site.require_arity(4, any_number);
    const size_t count = site.args.size() - 3;
    ShuffleInputs inputs(site, count);
    const int64_t begin = literal_integer(site.args[count], site.name);
    const int64_t stride = literal_integer(site.args[count + 1], site.name);
    const Operand &size = site.args[count + 2];
    const int lanes = checked_lanes(literal_integer(size, site.name), size.position());
    if (!Halide::Int(32).can_represent(stride)) {
        site.fail_at(count + 1, "needs a stride that fits in int32");
    }
    for (int i = 0; i < lanes; i++) {
        inputs.pick(begin + i * stride, i == 0 ? count : count + 2);
    }
    return inputs.shuffled();
}

Expr pick_listed_lanes(CallSite &site, size_t vector_count) {
    ShuffleInputs inputs(site, vector_count);
    for (size_t i = vector_count; i < site.args.size(); i++) {
        inputs.pick(literal_integer(site.args[i], site.name), i);
    }
    return inputs.shuffled();
}

Expr make_extract(CallSite &site) {
    site.require_arity(2, any_number);
    return pick_listed_lanes(site, site.args.size() - 1);
}

// Nothing marks where the vectors end and the indices begin, and a scalar int32 input may be a
// literal. Takes the fewest vectors that leave every index in range.
Expr make_shuffle(CallSite &site) {
    site.require_arity(2, any_number);
    const auto index_at = [&](size_t i) {
        return site.args[i].number() ? site.args[i].number()->as_int64() : std::nullopt;
    };
    const bool literals_can_be_inputs = site.args[0].type().element_of() == Halide::Int(32);
    int64_t lanes = 0;
    for (const Operand &arg : site.args) {
        lanes += arg.type().lanes();
    }
    size_t count = site.args.size() - 1;
    int64_t largest_index = index_at(count).value_or(0);
    for (lanes--; count > 1 && index_at(count - 1); count--, lanes--) {
        const int64_t index = index_at(count - 1).value();
        largest_index = std::max(largest_index, index);
        if (literals_can_be_inputs && (index < 0 || largest_index >= lanes - 1)) {
            break;
        }
    }
    return pick_listed_lanes(site, count);
}

} // namespace

Expr make_vector_form(CallSite &site) {
    static const std::map<std::string_view, Expr (*)(CallSite &)> forms = {
        {"ramp", make_ramp},
        {"concat_vectors", make_concat},
        {"interleave_vectors", make_interleave},
        {"slice_vectors", make_slice},
        {"transpose_vector", make_transpose},
        {"extract_element", make_extract},
        {"shuffle", make_shuffle},
    };
    static const std::map<std::string_view, VectorReduce::Operator> reductions = {
        {"vector_reduce_add", VectorReduce::Add},
        {"vector_reduce_saturating_add", VectorReduce::SaturatingAdd},
        {"vector_reduce_mul", VectorReduce::Mul},
        {"vector_reduce_min", VectorReduce::Min},
        {"vector_reduce_max", VectorReduce::Max},
        {"vector_reduce_and", VectorReduce::And},
        {"vector_reduce_or", VectorReduce::Or},
    };
    if (const auto form = forms.find(site.name); form != forms.end()) {
        return form->second(site);
    }
    if (const auto reduction = reductions.find(site.name); reduction != reductions.end()) {
        return make_reduction(site, reduction->second);
    }
    return make_broadcast(site);
}

} // namespace boundsmith::parser
