// Follows a rule as it runs: decides its branches, and stands in for the rules that it calls.
#pragma once

#include "verifier/prove/trial.h"

namespace boundsmith {

// In order, and inside its type.
Cond is_well_formed(const Range &range, Type type);

// Whether a Range rule may be called on these.
Cond is_allowed(const Rule &rule, const Signature &signature, std::span<const Range> operands);

// Whether the rule's claim applies, given which operands lie in their intervals.
Cond meets_premise(const Rule &rule, std::span<const Num> values, std::span<const Cond> inside);

// It is this thread's observer for as long as it lives, and writes what it sees to a TrialResult.
class SymbolicExecutor final : public Observer {
public:
    SymbolicExecutor(TrialResult &outcome, TermGraph *graph, Path &path, const TrialOptions &options);
    SymbolicExecutor(const SymbolicExecutor &) = delete;
    SymbolicExecutor &operator=(const SymbolicExecutor &) = delete;
    ~SymbolicExecutor() override;

    void take_as_given(Cond fact) { outcome_.given = outcome_.given && fact; }
    Meaning meaning_of(const Rule &rule, const Signature &signature, std::span<const Num> operands) {
        return evaluator_.apply(rule, signature, operands);
    }
    Cond take_finite() { return evaluator_.take_finite(); }

    // A range whose subject is `value`.
    Range about(const Range &range, const Num &value) const;
    // A bound that is taken to be well formed. Its expression is a variable called `name`.
    Bound given_bound(Type type, const BoundInput &input, const std::string &name);
    // Evaluates a bound that the rule made, and adds the duty that it be well formed.
    ClaimedBound checked_bound(const Bound &bound, Type type);

    bool decide(Cond condition, Site site) override;
    Range call(const RangeRule &rule, const Signature &signature, std::span<const Range> operands) override;
    Bound call(const BoundRule &rule, const Signature &signature, std::span<const Bound> operands) override;
    Interval
    call(const IntervalRule &rule, const Signature &signature, std::span<const Interval> operands) override;
    void assume_defined(const Assumption &assumption, const Rule &rule, const Signature &signature,
                        std::span<const Bound> operands) override;
    Expr stand_in(Type type, const Num &value) override;
    Cond may_share_a_node(const Bound &a, const Bound &b) override;

private:
    template <class Operand>
    Operand
    run_callee(const RuleOn<Operand> &rule, const Signature &signature, std::span<const Operand> operands);
    void rely_on(const Rule &rule, const Signature &signature);
    void owe(Cond met, std::string failure);
    std::optional<std::vector<Num>> subjects_of(std::span<const Range> operands) const;
    // For a call that is replaced by its contract: the meaning, and whether the callee's claim applies.
    std::pair<Num, Cond> contract(const Rule &rule, const Signature &signature, std::span<const Num> subjects,
                                  std::span<const Cond> inside);
    Range unknown_range(const std::string &name, Type type, const Num &subject);
    Bound unknown_bound(const std::string &name, Type type, Cond possible, const Num &value);
    Num value_of(const Bound &bound);
    std::string fresh_name(const std::string &stem);
    Expr variable_for(Type type, const Num &value, const std::string &name);

    TrialResult &outcome_;
    TermGraph *graph_;
    Path &path_;
    TrialOptions options_;
    Evaluator evaluator_;
    Observer *outer_;
    std::map<TermId, bool> decided_;
    size_t branches_ = 0;
    int depth_ = 0;
    int names_ = 0;
};

} // namespace boundsmith
