// The random choices of a generator, leaning to what a campaign has not reached.
#pragma once

#include "verifier/eval/sampler.h"

#include <set>

namespace boundsmith::fuzz {

// Names of operators and of schedule features.
using Focus = std::set<std::string>;

class Draw : public Sampler {
public:
    Draw(uint64_t seed, Focus focus) : Sampler(seed), focus_(std::move(focus)) {}

    // Whether to leave out 64-bit types, which some GPU APIs lack.
    bool is_narrow = false;
    // Halide cannot count bits in an OpenCL or a Vulkan kernel.
    bool counts_bits = true;

    int between(int least, int most) {
        return least + static_cast<int>(below(static_cast<uint64_t>(most - least) + 1));
    }
    bool percent(uint64_t chance) { return below(100) < chance; }
    bool is_wanted(const std::string &name) const { return focus_.contains(name); }
    // Three times as likely while the feature is unreached.
    bool percent(uint64_t chance, const std::string &feature) {
        return percent(is_wanted(feature) ? 3 * chance : chance);
    }

    template <class Items>
    const Items::value_type &pick(const Items &items) {
        return items.at(below(items.size()));
    }
    template <class Item>
    Item among(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

    // Every other pick is the first of several that is wanted.
    template <class Items, class Name>
    const Items::value_type &pick_leaning(const Items &items, Name name_of) {
        const auto *item = &pick(items);
        for (int tries = !focus_.empty() && one_in(2) ? 8 : 0; tries > 0 && !is_wanted(name_of(*item));
             tries--) {
            item = &pick(items);
        }
        return *item;
    }

private:
    Focus focus_;
};

} // namespace boundsmith::fuzz
