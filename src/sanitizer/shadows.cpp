#include "src/sanitizer/shadows.h"

#include "src/add_image_checks/exact_values.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::Target;

constexpr const char *shadow = ".shadow";

std::string owner_in(size_t dimension) {
    return ".fold" + std::to_string(dimension) + "_owner";
}

Halide::Type narrowest_type(const Target &target, size_t most_origins) {
    const bool may_lack_bytes =
        target.features_any_of({Target::Vulkan, Target::WebGPU, Target::D3D12Compute});
    return Halide::UInt(
        may_lack_bytes || most_origins >= UINT16_MAX ? 32
        : most_origins >= UINT8_MAX
            ? 16
            : 8);
}

} // namespace

Expr either_taint(const Expr &a, const Expr &b) {
    return !a.defined() ? b : !b.defined() || a.same_as(b) ? a : ir::Max::make(a, b);
}

Shadows::Shadows(Twins &twins, const Target &target, size_t most_origins)
    : twins_(twins), type_(narrowest_type(target, most_origins)) {}

Expr Shadows::taint(size_t origin) const {
    return ir::make_const(type_, std::min<uint64_t>(origin, (uint64_t{1} << type_.bits()) - 2));
}

Stmt Shadows::around(const Storage &storage, Halide::MemoryType memory, const std::optional<Box> &to_clear,
                     bool starts_computed, const Stmt &body) {
    const Expr start = starts_computed ? ir::make_zero(type_) : type_.max();
    Stmt whole = to_clear ? ir::Block::make(Twins::fill(storage, shadow, *to_clear, start), body) : body;
    const auto add = [&](const std::string &suffix, Halide::Type type) {
        made_[storage.name].insert(storage.name + suffix);
        whole = twins_.realize(storage, suffix, type, memory, whole);
    };
    add(shadow, type_);
    for (const auto &[dimension, factor] : storage.folds) {
        add(owner_in(dimension), Halide::Int(32));
    }
    return whole;
}

Stmt Shadows::as_computed(const Storage &storage, Box places) const {
    for (size_t i = 0; i < places.size(); i++) {
        places[i] = {
            Halide::max(places[i].min, storage.held[i].min), Halide::min(places[i].max, storage.held[i].max)};
    }
    return Twins::fill(storage, shadow, places, ir::make_zero(type_));
}

Expr Shadows::stored_taint(const Storage &storage, const Site &site) const {
    return Twins::read(storage, shadow, type_, site);
}

Expr Shadows::taint_of_load(const Storage &storage, const Site &site, size_t origin,
                            const Expr &guard) const {
    Expr found = Halide::min(only_if(guard, stored_taint(storage, site)), taint(origin));
    for (const auto &[dimension, factor] : storage.folds) {
        const Expr owner = only_if(guard, Twins::read(storage, owner_in(dimension), Halide::Int(32), site));
        found = Halide::select(owner == site.coordinates[dimension], found, taint(origin));
    }
    return found;
}

void Shadows::store(const Storage &storage, const Site &site, const Expr &taint, const Expr &predicate,
                    bool is_atomic, Steps &steps) const {
    if (is_atomic) {
        const Expr named = steps.let(ir::unique_name('t'), or_clean(taint));
        const Expr changes = only_if(predicate, stored_taint(storage, site)) != named;
        steps.add(Twins::write(storage, shadow, site, named, both_hold(predicate, changes)));
    } else {
        steps.add(Twins::write(storage, shadow, site, or_clean(taint), predicate));
    }
    for (const auto &[dimension, factor] : storage.folds) {
        steps.add(Twins::write(storage, owner_in(dimension), site, site.coordinates[dimension], predicate));
    }
}

} // namespace boundsmith::sanitizer
