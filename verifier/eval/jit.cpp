#include "verifier/eval/jit.h"

#include "rules/core/syntax.h"
#include "src/ir/halide_version.h"

#include <bit>

namespace boundsmith {
namespace {

size_t bytes_of(Type type) {
    return type.is_bool() ? 1 : type.bits / 8U;
}

// These two take the low bytes of a word, so they are for little-endian machines, as Halide's JIT is.
void store(Type type, const Num &value, uint8_t *at) {
    const uint64_t word = to_bits(type, value);
    std::memcpy(at, &word, bytes_of(type));
}

Num load(Type type, const uint8_t *at) {
    uint64_t word = 0;
    std::memcpy(&word, at, bytes_of(type));
    return from_bits(type, word);
}

} // namespace

uint64_t to_bits(Type type, const Num &value) {
    if (type.is_float() && type.bits == 16) {
        return type == types::float16
                   ? Halide::float16_t(value.real()).to_bits()
                   : Halide::bfloat16_t(value.real()).to_bits();
    }
    if (type == types::float32) {
        return std::bit_cast<uint32_t>(static_cast<float>(value.real()));
    }
    return type.is_float() ? std::bit_cast<uint64_t>(value.real())
                           : value.integer().low_bits() & UINT64_MAX >> (64 - type.bits);
}

Num from_bits(Type type, uint64_t bits) {
    if (const auto half = static_cast<uint16_t>(bits); type.is_float() && type.bits == 16) {
        return type == types::float16
                   ? double{Halide::float16_t::make_from_bits(half)}
                   : double{Halide::bfloat16_t::make_from_bits(half)};
    }
    if (type == types::float32) {
        return double{std::bit_cast<float>(static_cast<uint32_t>(bits))};
    }
    return type.is_float() ? Num(std::bit_cast<double>(bits)) : wrapped(type, bits);
}

Kernel::Kernel(const std::vector<Expr> &outputs, const std::vector<NamedType> &variables) {
    const Halide::Var row;
    std::map<std::string, Expr> loads;
    for (const NamedType &variable : variables) {
        loads[variable.name] = inputs_.emplace_back(to_halide(variable.type), 1)(row);
    }
    std::vector<Expr> values;
    values.reserve(outputs.size());
    for (const Expr &output : outputs) {
        values.push_back(Halide::Internal::substitute(loads, output));
    }
    func_(row) = Halide::Tuple(values);
    func_.compile_jit(host_target());
}

Kernel::Columns Kernel::run(const Columns &inputs, size_t rows) {
    for (size_t i = 0; i < inputs_.size(); i++) {
        const Type type = from_halide(inputs_[i].type());
        Halide::Buffer<> buffer(inputs_[i].type(), static_cast<int>(rows));
        for (size_t row = 0; row < rows; row++) {
            store(type, inputs.at(i).at(row), buffer.raw_buffer()->host + row * bytes_of(type));
        }
        inputs_[i].set(buffer);
    }
    const Halide::Realization results = func_.realize({static_cast<int>(rows)}, host_target());
    Columns outputs(results.size());
    for (size_t i = 0; i < results.size(); i++) {
        const Type type = from_halide(results[i].type());
        for (size_t row = 0; row < rows; row++) {
            outputs[i].push_back(load(type, results[i].raw_buffer()->host + row * bytes_of(type)));
        }
    }
    return outputs;
}

std::vector<Num> Kernel::run_once(const std::vector<Num> &inputs) {
    Columns columns;
    for (const Num &input : inputs) {
        columns.push_back({input});
    }
    std::vector<Num> outputs;
    for (const std::vector<Num> &column : run(columns, 1)) {
        outputs.push_back(column.front());
    }
    return outputs;
}

} // namespace boundsmith
