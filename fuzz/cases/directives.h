// The scheduling directives that a case may hold, under Halide's names.
#pragma once

#include "fuzz/cases/case.h"

namespace boundsmith::fuzz {

// A letter for each word that a directive takes. Throws std::invalid_argument if the words do not suit it.
//   v a loop variable    i an integer    t a tail strategy    m a memory type
//   s a stage            f a Func        p a Param            n a name for the result
std::string word_kinds(const Directive &directive);

inline constexpr std::array<std::pair<std::string_view, Halide::TailStrategy>, 9> tail_strategies{{
    {"Auto", Halide::TailStrategy::Auto},
    {"RoundUp", Halide::TailStrategy::RoundUp},
    {"GuardWithIf", Halide::TailStrategy::GuardWithIf},
    {"Predicate", Halide::TailStrategy::Predicate},
    {"PredicateLoads", Halide::TailStrategy::PredicateLoads},
    {"PredicateStores", Halide::TailStrategy::PredicateStores},
    {"ShiftInwards", Halide::TailStrategy::ShiftInwards},
    {"ShiftInwardsAndBlend", Halide::TailStrategy::ShiftInwardsAndBlend},
    {"RoundUpAndBlend", Halide::TailStrategy::RoundUpAndBlend},
}};

inline constexpr std::array<std::pair<std::string_view, Halide::MemoryType>, 4> memory_types{{
    {"Auto", Halide::MemoryType::Auto},
    {"Heap", Halide::MemoryType::Heap},
    {"Stack", Halide::MemoryType::Stack},
    {"GPUShared", Halide::MemoryType::GPUShared},
}};

template <class Table>
auto look_up(const Table &table, const std::string &word) {
    for (const auto &[name, value] : table) {
        if (name == word) {
            return value;
        }
    }
    throw std::invalid_argument("'" + word + "' means nothing here");
}

struct StageName {
    std::string handle;
    // -1 for the pure definition.
    int update = -1;

    static StageName of(const std::string &word);
    std::string word() const;
};

// Lower-case letters and then digits, so that it is an identifier and no keyword in generated C++.
void check_name(const std::string &name);
// A loop variable whose name starts with r is an RVar.
inline bool is_reduction(const std::string &loop) {
    return loop.starts_with('r');
}

// The name that a directive gives to a new Func or specialization, if any.
std::string made_by(const Directive &directive);
// The Funcs that get heap storage without asking, since only the heap has guard pages.
std::vector<std::string> put_on_the_heap(const PipelineCase &pipeline);

// What coverage is counted by: each directive, each tail strategy, and what follows from several.
std::set<std::string> features_of(const PipelineCase &pipeline);
std::set<std::string> all_features(bool with_gpu);

} // namespace boundsmith::fuzz
