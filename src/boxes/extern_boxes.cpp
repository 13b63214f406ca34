#include "src/boxes/extern_boxes.h"

#include "rules/boxes.h"
#include "src/bounds/leaves.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

Deduced
dimension_by(const IntervalRule &rule, const Expr &first, const Expr &other, Walker &walker, Place place) {
    const Deduced from = walker.bound(first, place).interval;
    return Deduced::by(
        rule, types::int32, from, walker.bound(other, place).interval, any_value_of(types::int32));
}

DeducedBox declared_region(const ir::Call &call, Walker &walker, Place place) {
    DeducedBox box;
    for (size_t i = 1; i + 1 < call.args.size(); i += 2) {
        box.dimensions.push_back(dimension_by(loop::between, call.args[i], call.args[i + 1], walker, place));
    }
    return box;
}

// A crop of the named buffer, perhaps with some dimensions set again.
std::optional<DeducedBox>
cropped_box(const Expr &buffer, const std::string &name, Walker &walker, Place place) {
    const auto *call = buffer.as<ir::Call>();
    // Simplified first, since a start and an extent often move together.
    const auto counted = [&](const Expr &min, const Expr &extent) {
        return dimension_by(loop::between, min, ir::simplify(min + extent - 1), walker, place);
    };
    if (call != nullptr && call->name == ir::Call::buffer_set_bounds) {
        std::optional<DeducedBox> box = cropped_box(call->args.at(0), name, walker, place);
        const std::optional<int64_t> dimension = ir::as_const_int(call->args.at(1));
        if (!box || !dimension) {
            return std::nullopt;
        }
        box->dimensions.at(static_cast<size_t>(*dimension)) = counted(call->args.at(2), call->args.at(3));
        return box;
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
    DeducedBox box;
    for (size_t i = 0; i < mins.size(); i++) {
        box.dimensions.push_back(counted(mins[i], extents.at(i)));
    }
    return box;
}

} // namespace

std::vector<std::pair<std::string, DeducedBox>>
extern_boxes(const ir::Call &call, WantedAccesses wanted, Walker &walker, Place place) {
    std::vector<std::pair<std::string, DeducedBox>> regions;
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
        if (std::optional<DeducedBox> box =
                cropped_box(*let->value, name, walker, {let->place.scope, place.guard})) {
            regions.emplace_back(name, std::move(*box));
        }
    }
    return regions;
}

} // namespace boundsmith
