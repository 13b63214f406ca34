#include "src/boxes/footprints.h"

#include "rules/func_values.h"

#include <bit>

namespace boundsmith {

void Footprints::add(const Accessed &name, DeducedBox region) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
        by_name_.emplace(name, Footprint{region, region});
        return;
    }
    Footprint &footprint = found->second;
    if (region.dimensions.empty() || footprint.region.dimensions.empty()) {
        footprint = region.dimensions.empty() ? std::move(footprint) : Footprint{region, region};
        return;
    }
    if (!region.used.defined() && !footprint.region.used.defined() &&
        region.dimensions.size() == footprint.region.dimensions.size()) {
        footprint.counted.resize(region.dimensions.size());
        for (size_t i = 0; i < region.dimensions.size(); i++) {
            Deduced &dimension = region.dimensions[i];
            const auto bound_by = [&](const Bound &bound, size_t which) -> const Deduced & {
                const bool is_counted =
                    bound.node.defined() && !footprint.counted[i].at(which).insert(bound.node).second;
                return is_counted ? footprint.region.dimensions[i] : dimension;
            };
            const Deduced &lower = bound_by(dimension->lo, 0);
            const Deduced &upper = bound_by(dimension->hi, 1);
            if (&lower != &dimension || &upper != &dimension) {
                dimension = lower.adjusted(values::bind, upper, dimension);
            }
        }
    }
    footprint.region = merged(footprint.region, region);
    // Each time that the count doubles, so that the simplifier does linear work and keeps common terms
    // factored.
    constexpr size_t most_unsimplified = 16;
    footprint.merges++;
    if (footprint.merges >= most_unsimplified && std::has_single_bit(footprint.merges)) {
        footprint.region =
            tidied(std::move(footprint.region), footprint.as_simplified, footprint.as_simplified);
        footprint.as_simplified = footprint.region;
    }
}

DeducedBox Footprints::finished(Footprint &&footprint) {
    return tidied(std::move(footprint.region), footprint.as_simplified, footprint.as_simplified);
}

void Footprints::add(Footprints &&others) {
    for (auto &[name, footprint] : others.by_name_) {
        add(name, finished(std::move(footprint)));
    }
}

void Footprints::add_choice(const Expr &condition, Footprints &&if_true, Footprints &&if_false) {
    for (auto &[name, footprint] : if_true.by_name_) {
        const DeducedBox taken = finished(std::move(footprint));
        auto other = if_false.by_name_.extract(name);
        if (other.empty()) {
            add(name, chosen(condition, &taken, nullptr));
        } else {
            const DeducedBox not_taken = finished(std::move(other.mapped()));
            add(name, tidied(chosen(condition, &taken, &not_taken), taken, not_taken));
        }
    }
    for (auto &[name, footprint] : if_false.by_name_) {
        const DeducedBox not_taken = finished(std::move(footprint));
        add(name, chosen(condition, nullptr, &not_taken));
    }
}

std::map<std::string, Box> Footprints::boxes() && {
    Footprints touched(*abbreviations_);
    for (auto &[accessed, footprint] : by_name_) {
        touched.add({accessed.name}, finished(std::move(footprint)));
    }
    std::map<std::string, Box> all;
    for (auto &[accessed, footprint] : touched.by_name_) {
        all.emplace(accessed.name, to_box(finished(std::move(footprint)), abbreviations_));
    }
    return all;
}

} // namespace boundsmith
