#include "src/boxes/extern_boxes.h"

#include "rules/boxes.h"
#include "src/bounds/leaves.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

Deduced side_by(const IntervalRule &rule, const Expr &first, const Expr &other, Walker &walker, Place place) {
    const Deduced from = walker.bound(first, place).interval;
    return Deduced::by(
        rule, types::int32, from, walker.bound(other, place).interval, any_value_of(types::int32));
}

Region declared_region(const ir::Call &call, Walker &walker, Place place) {
    Region region;
    for (size_t i = 1; i + 1 < call.args.size(); i += 2) {
        region.sides.push_back(side_by(loop::between, call.args[i], call.args[i + 1], walker, place));
    }
    return region;
}

// A crop of the named buffer, perhaps with some dimensions set again.
std::optional<Region>
cropped_region(const Expr &buffer, const std::string &name, Walker &walker, Place place) {
    const auto *call = buffer.as<ir::Call>();
    // Simplified first, since a start and an extent often move together.
    const auto side = [&](const Expr &min, const Expr &extent) {
        return side_by(loop::between, min, ir::simplify(min + extent - 1), walker, place);
    };
    if (call != nullptr && call->name == ir::Call::buffer_set_bounds) {
        std::optional<Region> region = cropped_region(call->args.at(0), name, walker, place);
        const std::optional<int64_t> dimension = ir::as_const_int(call->args.at(1));
        if (!region || !dimension) {
            return std::nullopt;
        }
        region->sides.at(static_cast<size_t>(*dimension)) = side(call->args.at(2), call->args.at(3));
        return region;
    }
    const auto *source =
        call != nullptr && call->name == ir::Call::buffer_crop
            ? call->args.at(2).as<ir::Variable>()
            : nullptr;
    if (source == nullptr || source->name != name + ".buffer") {
        return std::nullopt;
    }
    const std::vector<Expr> mins = children_of(call->args.at(3));
    const std::vector<Expr> extents = children_of(call->args.at(4));
    Region region;
    for (size_t i = 0; i < mins.size(); i++) {
        region.sides.push_back(side(mins[i], extents.at(i)));
    }
    return region;
}

} // namespace

std::vector<std::pair<std::string, Region>>
extern_regions(const ir::Call &call, WantedAccesses wanted, Walker &walker, Place place) {
    std::vector<std::pair<std::string, Region>> regions;
    if (call.is_intrinsic(ir::Call::declare_box_touched)) {
        const auto *func = call.args.at(0).as<ir::Variable>();
        if (func != nullptr && (wanted.only.empty() || func->name == wanted.only)) {
            regions.emplace_back(func->name, declared_region(call, walker, place));
        }
    }
    if (!call.is_extern() || call.name != "halide_buffer_copy" || wanted.only.empty()) {
        return regions;
    }
    const std::string name(wanted.only);
    for (const auto &[buffer, is_wanted] :
         {std::pair(call.args.front(), wanted.reads), std::pair(call.args.back(), wanted.writes)}) {
        const auto *variable = buffer.as<ir::Variable>();
        const Binding *let =
            is_wanted && variable != nullptr
                ? walker.environment().find(variable->name, place.scope)
                : nullptr;
        if (let == nullptr || let->value == nullptr) {
            continue;
        }
        if (std::optional<Region> region =
                cropped_region(*let->value, name, walker, {let->place.scope, place.guard})) {
            regions.emplace_back(name, std::move(*region));
        }
    }
    return regions;
}

} // namespace boundsmith
