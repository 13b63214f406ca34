#include "src/bounds/func_definition.h"

#include "src/bounds/leaves.h"
#include "src/ir/places.h"

namespace boundsmith {

namespace ir = Halide::Internal;

ValueBounds value_bounds_of(const ir::Function &func) {
    ValueBounds choice = settings().value_bounds;
    for (const std::string &tag : func.get_trace_tags()) {
        if (!tag.starts_with(detail::value_bounds_tag)) {
            continue;
        }
        const std::optional<ValueBounds> named =
            value_bounds_named(tag.substr(detail::value_bounds_tag.size()));
        if (!named) {
            throw Halide::CompileError(
                "boundsmith: the tag '" + tag + "' of " + func.name() +
                " must end in opaque, automatic or transparent\n" +
                where({{func.name(), func}}, {func.name()}));
        }
        choice = *named;
    }
    return choice;
}

IntervalScope any_region_of(const std::vector<std::string> &names) {
    IntervalScope region;
    for (const std::string &name : names) {
        region.push(name, {ir::Variable::make(Halide::Int(32), name + ".min"),
                           ir::Variable::make(Halide::Int(32), name + ".max")});
    }
    return region;
}

Place bind_arguments(const ir::Function &func, bool followed, Walker &walker) {
    Place place;
    for (size_t i = 0; i < func.args().size(); i++) {
        const std::string &name = func.args()[i];
        bool stays = followed;
        for (const ir::Definition &update : func.updates()) {
            for_each_variant(update, [&](const ir::Definition &variant) {
                const auto *variable = variant.args()[i].as<ir::Variable>();
                stays = stays && variable != nullptr && variable->name == name && !variable->param.defined();
            });
        }
        const Expr stand_in = stays ? ir::Variable::make(Halide::Int(32), argument_name(i)) : Expr();
        const Deduced value =
            stays ? point_interval(stand_in, anything(types::int32)) : unknown_interval(types::int32);
        walker.bind(name, {.interval = value, .sources = sources::func_arguments}, place);
    }
    return place;
}

} // namespace boundsmith
