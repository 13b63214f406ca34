#include "verifier/statements/pipeline_witness.h"

#include "verifier/statements/statement_evaluator.h"

namespace boundsmith {
namespace {

bool is_inside(const PipelineWitness::Content &content, const Model &sizes) {
    for (size_t i = 0; i < content.site.size(); i++) {
        const auto min = sizes.find(field_name(content.input, "min", i));
        const auto extent = sizes.find(field_name(content.input, "extent", i));
        if (min != sizes.end() && extent != sizes.end() &&
            Range{0, extent->second - 1}.contains(content.site[i] - min->second).is_false()) {
            return false;
        }
    }
    return true;
}

// Far from zero, a small buffer can still be run.
constexpr int far = 1 << 30;

// Zero is any size.
Cond is_no_larger_than(int size, Cond failure, Unknowns &unknowns, Decider &decider) {
    if (size != far) {
        return size == 0 ? true : decider.has_sizes_up_to(size, failure);
    }
    Cond is_short = true;
    for (const TermId id : unknowns.in(failure.term())) {
        is_short =
            is_short &&
            (unknowns[id].is_field("extent") ? Range{1, 64}.contains(unknowns.graph.number(id)) : true);
    }
    return is_short;
}

} // namespace

std::optional<PipelineWitness>
find_pipeline_witness(Unknowns &unknowns, Decider &decider, const PathGoal &goal, std::vector<Num> wanted,
                      const WitnessSearch &how) {
    const Cond failure =
        decider.whole_violation(goal, how.may_be_false ? Decider::Reach::far_checks : Decider::Reach::all);
    const size_t asked_for = wanted.size();
    std::vector<const Unknown *> shown;
    for (const TermId id : unknowns.behind(failure.term())) {
        const Unknown &about = unknowns[id];
        const bool is_size =
            about.is_field("min") || about.is_field("extent") || about.is_param() ||
            (how.may_be_false && about.is_field("stride"));
        if (is_size || about.kind == Unknown::Kind::input) {
            shown.push_back(&about);
            wanted.push_back(unknowns.graph.number(id));
            wanted.insert(wanted.end(), about.site.begin(), about.site.end());
        }
    }
    for (const int size : {8, 64, 512, 1 << 17, far, 0}) {
        if (how.most != 0 && (size == 0 || size > how.most)) {
            break;
        }
        const auto [answer, values] = decider.values_in_a_model(
            failure && is_no_larger_than(size, failure, unknowns, decider), wanted, how.may_be_false);
        // Larger sizes are no easier.
        if (answer == Answer::unknown && how.may_be_false) {
            break;
        }
        if (answer != Answer::sat) {
            continue;
        }
        auto next = values.begin() + static_cast<ptrdiff_t>(asked_for);
        PipelineWitness witness{.values = {values.begin(), next}};
        for (const Unknown *about : shown) {
            const Num value = *next++;
            if (about->kind == Unknown::Kind::input) {
                witness.contents.push_back({about->name, {next, next + std::ssize(about->site)}, value});
                next += std::ssize(about->site);
            } else if (!about->name.ends_with(".stride.0") || (value != 1).is_true()) {
                witness.symbols[about->name] = value;
            }
        }
        std::erase_if(witness.contents, [&](const PipelineWitness::Content &content) {
            return !is_inside(content, witness.symbols);
        });
        return witness;
    }
    return std::nullopt;
}

} // namespace boundsmith
