#include "src/sanitizer/extern_stages.h"

namespace boundsmith::sanitizer {
namespace {

constexpr const char *query_infix = ".bounds_query.";

Box box_of(const std::string &buffer, size_t dimensions, Steps &steps) {
    const Expr pointer = ir::Variable::make(Halide::type_of<halide_buffer_t *>(), buffer);
    Box box;
    for (int i = 0; std::cmp_less(i, dimensions); i++) {
        const auto field = [&](const char *getter) {
            return steps.let(ir::unique_name('t'),
                             ir::Call::make(Halide::Int(32), getter, {pointer, i}, ir::Call::Extern));
        };
        box.push_back({field(ir::Call::buffer_get_min), field(ir::Call::buffer_get_max)});
    }
    return box;
}

void check_crop(const Box &crop, const Storage &storage, bool is_written, Context &context, Steps &steps) {
    Expr is_inhabited = ir::const_true();
    Expr leaves = ir::const_false();
    Site corner;
    for (size_t i = 0; i < crop.size(); i++) {
        is_inhabited = is_inhabited && crop[i].min <= crop[i].max;
        leaves = leaves || crop[i].min < storage.valid[i].min || storage.valid[i].max < crop[i].max;
        corner.coordinates.push_back(
            Halide::select(crop[i].min < storage.valid[i].min, crop[i].min, crop[i].max));
    }
    const Access access = storage.access(corner);
    steps.add(context.checks.make(
        is_inhabited && leaves, is_written ? write_outside(access) : read_outside(access), context.where));
}

void check_computed(Box asked, const Box &handed, const Storage &storage, Context &context, Steps &steps) {
    for (size_t i = 0; i < asked.size(); i++) {
        asked[i] = {Halide::max(asked[i].min, handed[i].min, storage.valid[i].min),
                    Halide::min(asked[i].max, handed[i].max, storage.valid[i].max)};
    }
    const Stage &stage = context.where.stage;
    const size_t origin = context.checks.routine.origin_number(stage, storage.name);
    steps.add(for_each_point(asked, [&](const std::vector<Expr> &point) {
        const Site site = storage.site_at(point);
        const Access access = storage.access(site);
        const Expr taint = context.shadows.taint_of_load(storage, site, origin, {});
        return ir::Block::make(
            context.checks.make(
                taint == context.shadows.taint(origin),
                uncomputed_load(access, stage, Sink::extern_stage, storage.name), context.where),
            context.checks.make(
                taint != 0, uncomputed_value(access, Sink::extern_stage, taint), context.where));
    }));
}

} // namespace

const ir::Call *as_extern_stage(const Expr &value) {
    const auto *call = value.as<ir::Call>();
    return call != nullptr && call->is_extern() && call->func.defined() ? call : nullptr;
}

bool is_a_bounds_query(const std::string &let) {
    return let.find(query_infix) != std::string::npos;
}

void check_extern_stage(const ir::Call &call, const ir::Scope<Storage> &buffers, const FuncsByName &funcs,
                        const std::vector<std::string> &queries, Context &context, Steps &steps) {
    const std::string consumer = ir::Function(call.func).name();
    for (const Expr &argument : call.args) {
        // Halide passes f.buffer or f.1.buffer, or else a crop such as f.0.tmp_buffer.
        const auto *passed = argument.as<ir::Variable>();
        if (passed == nullptr || !argument.type().is_handle() || is_a_bounds_query(passed->name) ||
            passed->name.find("buffer", passed->name.find('.')) == std::string::npos ||
            !funcs.contains(func_name(passed->name))) {
            continue;
        }
        const ir::Function &func = funcs.at(func_name(passed->name));
        const std::string rest = passed->name.substr(func.name().size() + 1);
        const int element = std::isdigit(rest[0]) != 0 ? std::stoi(rest) : 0;
        const Storage *storage = buffers.find(buffer_name(func, element));
        if (storage == nullptr || storage->held.size() != storage->valid.size()) {
            continue;
        }
        const Box handed = box_of(passed->name, storage->valid.size(), steps);
        if (rest.find("tmp_buffer") != std::string::npos && !storage->is_folded) {
            check_crop(handed, *storage, func.name() == consumer, context, steps);
        }
        const std::string query = func.name() + ".o" + std::to_string(element) + query_infix + consumer;
        const auto asked = std::find_if(queries.rbegin(), queries.rend(), [&](const std::string &let) {
            // Halide numbers the lets that would hide one another.
            return let == query || let.starts_with(query + "$") ||
                   (let.starts_with(query + "_") && !funcs.contains(consumer + let.substr(query.size())));
        });
        if (asked != queries.rend() && storage->has_shadow && context.mode.values &&
            !context.may_compute_extra) {
            check_computed(box_of(*asked, handed.size(), steps), handed, *storage, context, steps);
        }
    }
}

} // namespace boundsmith::sanitizer
