// Counts the rules that the engine runs, and the ways that their guards go.
#pragma once

#include "rules/core/rule.h"

#include <unordered_map>

namespace boundsmith::fuzz {

// "rule add", "path rules/shift.cpp:40 true", "feature fuse", and the plain counts of a campaign.
using Counts = std::map<std::string, uint64_t>;
// For each path, an operator that it was reached from.
using Owners = std::map<std::string, std::string>;

class Coverage : public Observer {
public:
    // Adds what was seen since the last call.
    void take(Counts &counts, Owners &owners);

    bool decide(Cond condition, Site site) override;
    Range call(const RangeRule &rule, const Signature &signature, std::span<const Range> operands) override {
        return follow(rule, signature, operands);
    }
    Bound call(const BoundRule &rule, const Signature &signature, std::span<const Bound> operands) override {
        return follow(rule, signature, operands);
    }
    Interval
    call(const IntervalRule &rule, const Signature &signature, std::span<const Interval> operands) override {
        return follow(rule, signature, operands);
    }
    void assume_defined(const Assumption & /*assumption*/, const Rule & /*rule*/,
                        const Signature & /*signature*/, std::span<const Bound> /*operands*/) override {}
    Expr stand_in(Type /*type*/, const Num & /*value*/) override { return {}; }
    Cond may_share_a_node(const Bound & /*a*/, const Bound & /*b*/) override { return false; }

private:
    struct Guard {
        Site site;
        std::array<uint64_t, 2> ways;
        const Rule *owner;
    };

    template <class Operand>
    Operand
    follow(const RuleOn<Operand> &rule, const Signature &signature, std::span<const Operand> operands) {
        rules_[&rule]++;
        const Halide::Internal::ScopedValue<const Rule *> outer(
            outermost_, outermost_ != nullptr ? outermost_ : &rule);
        return rule.run(signature, operands);
    }

    const Rule *outermost_ = nullptr;
    std::unordered_map<const Rule *, uint64_t> rules_;
    std::unordered_map<uint64_t, Guard> guards_;
};

// What `counts` lacks: each rule and feature that is not in it, and the other way of each guard that is.
std::vector<std::string>
unreached(const Counts &counts, bool with_rules, const std::set<std::string> &features);

} // namespace boundsmith::fuzz
