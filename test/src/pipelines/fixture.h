// Real pipelines, compiled by a Halide that has the engine linked in front of it.
#pragma once

#include <boundsmith.h>
#include <gmock/gmock.h>

namespace boundsmith {

using namespace Halide;               // NOLINT(google-build-using-namespace)
using namespace Halide::ConciseCasts; // NOLINT(google-build-using-namespace)

inline const Var x("x");
inline const Var y("y");

using Span = std::pair<int, int>;

// Fresh heap memory holds this, so a value that was never computed is a wild index.
inline void *poisoned(JITUserContext * /*context*/, size_t size) {
    constexpr size_t alignment = 128;
    size = (size / alignment + 2) * alignment;
    return std::memset(std::aligned_alloc(alignment, size), 0x55, size);
}

template <class T>
Buffer<T> buffer_of(const std::vector<T> &values) {
    Buffer<T> buffer(static_cast<int>(values.size()));
    std::copy(values.begin(), values.end(), buffer.data());
    return buffer;
}

inline std::vector<int> run(Func out, const std::vector<int> &size) {
    out.jit_handlers().custom_malloc = poisoned;
    out.jit_handlers().custom_free = [](JITUserContext *, void *memory) { std::free(memory); };
    const Buffer<int> result = out.realize(size);
    return {result.data(), result.data() + result.number_of_elements()};
}

// The part of a one-dimensional input that a bounds query asks for.
inline Span needs(Func out, ImageParam in, const std::vector<int> &size) {
    in.reset();
    out.infer_input_bounds(size);
    return {in.get().dim(0).min(), in.get().dim(0).max()};
}

inline Span needs(const Expr &index, int size) {
    const ImageParam in(Int(32), 1, "in");
    Func out("out");
    out(x) = in(index);
    return needs(out, in, {size});
}

// Looks the index up in a Func that is computed only where the bounds say, and whose values are its sites.
inline std::vector<int> looked_up(const Expr &index, int size) {
    Func table("table");
    Func out("out");
    table(x) = x;
    table.compute_root().store_in(MemoryType::Heap);
    out(x) = table(index);
    return run(out, {size});
}

inline std::string lowered(const Func &out, const Target &target = get_host_target()) {
    Pipeline pipeline(out);
    std::ostringstream text;
    const Module module = pipeline.compile_to_module(pipeline.infer_arguments(), "f", target);
    for (const Internal::LoweredFunc &function : module.functions()) {
        text << function.body;
    }
    return text.str();
}

// Empty if it compiles.
inline std::string refusal_of(const Func &out) {
    try {
        lowered(out);
        return "";
    } catch (const CompileError &error) {
        return error.what();
    }
}

inline std::string refusal_of(const Expr &index) {
    const ImageParam in(Int(32), 1, "in");
    Func out("out");
    out(x) = in(index);
    return refusal_of(out);
}

} // namespace boundsmith
