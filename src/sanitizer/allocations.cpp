#include "src/sanitizer/allocations.h"

#include "src/boxes/box_walker.h"
#include "src/ir/buffers.h"
#include "src/ir/halide_version.h"
#include "src/sanitizer/folds.h"
#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::MemoryType;

ir::Interval range_of(const Expr &min, const Expr &extent) {
    return {unmarked(min), ir::simplify(unmarked(min + extent - 1))};
}

bool is_a_ring(const Storage &storage) {
    return storage.held.size() > storage.valid.size();
}

} // namespace

Storage storage_of_allocation(const ir::Realize &realize, const ir::Function &func) {
    Storage storage{.name = realize.name, .func = func, .is_allocation = true};
    storage.exists = ir::is_const_one(realize.condition) ? Expr() : unmarked(realize.condition);
    for (size_t i = 0; i < realize.bounds.size(); i++) {
        const Halide::Range &range = realize.bounds[i];
        storage.held.push_back(range_of(range.min, range.extent));
        if (i == func.args().size()) {
            break;
        }
        const Expr &bound =
            std::ranges::find(func.schedule().storage_dims(), func.args()[i], &ir::StorageDim::var)->bound;
        storage.held[i] = bound.defined() ? range_of(range.min, bound) : storage.held[i];
        const std::vector<Expr> *unfolded = notes_on(range.min);
        storage.valid.push_back(
            unfolded != nullptr ? range_of(unfolded->at(0), unfolded->at(1)) : storage.held[i]);
        storage.is_folded = storage.is_folded || unfolded != nullptr;
        if (unfolded != nullptr && has_notes_throughout(realize, i)) {
            storage.folds[i] = unmarked(range.extent);
        }
    }
    return storage;
}

Storage storage_of_output(const ir::Function &func, int element) {
    const std::string name = buffer_name(func, element);
    const Box box =
        box_of_buffer(name, func.args().size(), {}, func.output_buffers().at(static_cast<size_t>(element)));
    return {name, func, box, box};
}

Storage storage_of_input(const ir::Call &read) {
    const Box box = box_of_input(read);
    return {read.name, {}, box, box};
}

Box computed_part(const ir::Realize &realize, const Storage &storage) {
    constexpr size_t largest = 100;
    const auto is_cheap = [](const Expr &bound) {
        return is_no_larger_than(bound, largest) && !has_call(bound, is_read) &&
               !has_call(bound, has_an_effect);
    };
    if (storage.is_folded || storage.func.has_extern_definition()) {
        return {};
    }
    const FuncValueBounds no_values;
    const Box stored = find_boxes(
        realize.body, {false, true, realize.name, IntervalScope::empty_scope(), no_values})[realize.name];
    Box part;
    for (size_t i = 0; i < storage.valid.size(); i++) {
        if (stored.empty() || !stored[i].is_bounded() || !is_cheap(stored[i].min) ||
            !is_cheap(stored[i].max)) {
            return {};
        }
        part.push_back({unmarked(stored[i].min), unmarked(stored[i].max)});
    }
    return part;
}

bool makes_storage_fragile(const ir::For &loop) {
    // Halide's OpenCL stores a vector of three as four, over whatever comes next.
    const bool overruns = loop.for_type == ir::ForType::Vectorized && ir::is_const(extent_of(loop), 3);
    // A warp's lanes share registers by shuffles, which can follow only the program's own patterns.
    const auto is_over_lanes = [](const ir::For &inner) { return inner.for_type == ir::ForType::GPULane; };
    return overruns || has_statement<ir::For>(&loop, is_over_lanes);
}

bool can_have_a_shadow(const Storage &storage, const Halide::Target &target, bool is_in_a_kernel) {
    // A Vulkan kernel can have only one allocation whose size is not a constant.
    if (is_in_a_kernel && target.has_feature(Halide::Target::Vulkan)) {
        return false;
    }
    // Halide makes no copies between host and device inside a fork, where a ring's shadow would be cleared.
    return !storage.func.has_extern_definition() && !(is_a_ring(storage) && target.has_gpu_feature());
}

MemoryType memory_for_a_shadow(MemoryType memory) {
    const bool is_plain =
        memory == MemoryType::Heap || memory == MemoryType::Stack || memory == MemoryType::Register ||
        memory == MemoryType::GPUShared;
    return is_plain ? memory : MemoryType::Auto;
}

std::optional<Box> places_to_clear(const ir::Realize &realize, const Storage &storage) {
    Box places = storage.held;
    const auto notes_its_turn = [&](const ir::Provide &write) {
        if (write.name == realize.name) {
            places.bounds.back() = ir::Interval::single_point(unmarked(write.args.back()));
        }
        return write.name == realize.name;
    };
    if (is_a_ring(storage) && !has_statement<ir::Provide>(realize.body, notes_its_turn)) {
        return std::nullopt;
    }
    return places;
}

} // namespace boundsmith::sanitizer
