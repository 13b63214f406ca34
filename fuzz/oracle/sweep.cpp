#include "fuzz/oracle/sweep.h"

#include <unordered_map>

namespace boundsmith::fuzz {
namespace {

using Int = __int128;

constexpr size_t rows = 256;
constexpr Int most_points = 32'768;
using Column = std::array<Int, rows>;

// What becomes of a result that does not fit its type.
enum class Excess : uint8_t { impossible, as_the_type_does, wraps, saturates };

struct Kernel {
    void (*apply)(Column &result, const Column &a, const Column &b, const Column &c);
    Excess excess;
};

template <auto ideal>
Kernel kernel(Excess excess = Excess::impossible) {
    return {[](Column &result, const Column &a, const Column &b, const Column &c) {
                for (size_t i = 0; i < rows; i++) {
                    if constexpr (std::is_invocable_v<decltype(ideal), Int>) {
                        result[i] = ideal(a[i]);
                    } else if constexpr (std::is_invocable_v<decltype(ideal), Int, Int>) {
                        result[i] = ideal(a[i], b[i]);
                    } else {
                        result[i] = ideal(a[i], b[i], c[i]);
                    }
                }
            },
            excess};
}

constexpr auto itself = [](Int a) { return a; };
constexpr auto magnitude = [](Int a) { return a < 0 ? -a : a; };
constexpr auto choice = [](Int test, Int a, Int b) { return test != 0 ? a : b; };
// Two uint64 values may pass the sign bit, and then only the low bits count.
constexpr auto times = [](Int a, Int b) {
    return static_cast<Int>(static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b));
};
constexpr auto modulo = [](Int a, Int b) {
    const Int rest = b == 0 ? 0 : a % b;
    return rest < 0 ? rest + magnitude(b) : rest;
};
constexpr auto quotient = [](Int a, Int b) { return b == 0 ? 0 : (a - modulo(a, b)) / b; };

const std::unordered_map<std::string, Kernel> &kernels() {
    constexpr std::plus<> plus;
    constexpr std::minus<> minus;
    constexpr Excess usual = Excess::as_the_type_does;
    static const std::unordered_map<std::string, Kernel> all{
        {"add", kernel<plus>(usual)},
        {"sub", kernel<minus>(usual)},
        {"mul", kernel<times>(usual)},
        {"div", kernel<quotient>(usual)},
        {"mod", kernel<modulo>()},
        {"widening_add", kernel<plus>()},
        {"widening_sub", kernel<minus>()},
        {"widening_mul", kernel<times>()},
        {"widen_right_add", kernel<plus>(usual)},
        {"widen_right_sub", kernel<minus>(usual)},
        {"widen_right_mul", kernel<times>(usual)},
        {"saturating_add", kernel<plus>(Excess::saturates)},
        {"saturating_sub", kernel<minus>(Excess::saturates)},
        {"halving_add", kernel<[](Int a, Int b) { return ((a + b) >> 1); }>()},
        {"rounding_halving_add", kernel<[](Int a, Int b) { return ((a + b + 1) >> 1); }>()},
        {"halving_sub", kernel<[](Int a, Int b) { return ((a - b) >> 1); }>(Excess::wraps)},
        {"min", kernel<[](Int a, Int b) { return std::min(a, b); }>()},
        {"max", kernel<[](Int a, Int b) { return std::max(a, b); }>()},
        {"abs", kernel<magnitude>()},
        {"absd", kernel<[](Int a, Int b) { return magnitude(a - b); }>()},
        {"cast", kernel<itself>(Excess::wraps)},
        {"reinterpret", kernel<itself>(Excess::wraps)},
        {"saturating_cast", kernel<itself>(Excess::saturates)},
        {"bitwise_and", kernel<std::bit_and<Int>{}>()},
        {"bitwise_or", kernel<std::bit_or<Int>{}>()},
        {"bitwise_xor", kernel<std::bit_xor<Int>{}>()},
        {"bitwise_not", kernel<std::bit_not<Int>{}>(Excess::wraps)},
        {"lt", kernel<std::less<Int>{}>()},
        {"le", kernel<std::less_equal<Int>{}>()},
        {"gt", kernel<std::greater<Int>{}>()},
        {"ge", kernel<std::greater_equal<Int>{}>()},
        {"eq", kernel<std::equal_to<Int>{}>()},
        {"ne", kernel<std::not_equal_to<Int>{}>()},
        {"select", kernel<choice>()},
        {"mux", kernel<choice>()},
        {"if_then_else", kernel<choice>()}};
    return all;
}

Int native(const Num &number) {
    const uint64_t bits = number.integer().low_bits();
    return number.integer().is_negative() ? Int{static_cast<int64_t>(bits)} : Int{bits};
}

struct Pass {
    Kernel kernel;
    Type type;
    std::array<const Column *, Signature::max_operands> operands;
    Column *result;

    void run(std::array<bool, rows> &is_defined) const {
        kernel.apply(*result, *operands[0], *operands[1], *operands[2]);
        if (kernel.excess == Excess::impossible) {
            return;
        }
        const Int least = native(limits(type).lo);
        const Int most = native(limits(type).hi);
        const bool must_fit = kernel.excess == Excess::as_the_type_does && !type.wraps();
        for (size_t i = 0; i < rows; i++) {
            Int &value = (*result)[i];
            const Int held =
                kernel.excess == Excess::saturates
                    ? std::clamp(value, least, most)
                    : ((value - least) & (most - least)) + least;
            is_defined[i] = is_defined[i] && (!must_fit || held == value);
            value = held;
        }
    }
};

const Kernel *kernel_for(const Tape::Step &step) {
    const auto found = step.op == nullptr ? kernels().end() : kernels().find(step.op->definition.name);
    const auto operands = step.signature.operands();
    const Type type = step.signature.result;
    const bool suits =
        found != kernels().end() && type.is_integer() &&
        std::all_of(operands.begin(), operands.end(), std::mem_fn(&Type::is_integer));
    return suits && !(type.is_bool() && found->second.excess != Excess::impossible)
               ? &found->second
               : nullptr;
}

// The steps that the variable feeds. None, if any of them has no kernel.
std::vector<Pass> passes_of(Tape &tape, Tape::Slot variable, std::map<Tape::Slot, Column> &columns) {
    std::set<Tape::Slot> moving{variable};
    std::vector<Pass> passes;
    for (const Tape::Step &step : tape.steps()) {
        const auto operands = std::span(step.operands).first(step.signature.arity());
        if (std::none_of(operands.begin(), operands.end(), [&](Tape::Slot slot) {
                return moving.contains(slot);
            })) {
            continue;
        }
        const Kernel *kernel = kernel_for(step);
        if (kernel == nullptr) {
            return {};
        }
        Pass &pass = passes.emplace_back(*kernel, step.signature.result);
        for (size_t i = 0; i < pass.operands.size(); i++) {
            const Tape::Slot slot = operands[std::min(i, operands.size() - 1)];
            if (!moving.contains(slot)) {
                columns[slot].fill(native(tape[slot].value));
            }
            pass.operands.at(i) = &columns[slot];
        }
        pass.result = &columns[step.result];
        moving.insert(step.result);
    }
    return passes;
}

} // namespace

Swept sweep(Tape &tape, Tape::Slot variable, const Range &over, Tape::Slot result, const Range &inside) {
    std::map<Tape::Slot, Column> columns;
    const std::vector<Pass> passes = passes_of(tape, variable, columns);
    const Column &results = columns[result];
    if (std::none_of(passes.begin(), passes.end(), [&](const Pass &pass) {
            return pass.result == &results;
        })) {
        return {};
    }
    Swept swept;
    const Int last = native(over.hi);
    // An odd stride visits every pattern of the low bits.
    const Int stride = ((last - native(over.lo)) / most_points + 1) | 1;
    const Int least = native(inside.lo);
    const Int most = native(inside.hi);
    Column &values = columns[variable];
    for (Int next = native(over.lo); next <= last;) {
        std::array<bool, rows> is_defined{};
        for (size_t i = 0; i < rows; i++, next += stride) {
            is_defined[i] = next <= last;
            values[i] = std::min(next, last);
        }
        for (const Pass &pass : passes) {
            pass.run(is_defined);
        }
        for (size_t i = 0; i < rows; i++) {
            swept.checks += is_defined[i] ? 1U : 0U;
            if (is_defined[i] && (results[i] < least || results[i] > most)) {
                swept.escape = values[i] < 0 ? Num(static_cast<int64_t>(values[i]))
                                             : Num(static_cast<uint64_t>(values[i]));
                return swept;
            }
        }
    }
    return swept;
}

} // namespace boundsmith::fuzz
