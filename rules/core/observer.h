// How the verifier follows a running rule: its branches, its calls of other rules and its assumptions.
// The engine installs no observer, and then each of these costs one test of a null pointer.
#pragma once

#include "rules/core/assumption.h"
#include "rules/core/interval.h"

namespace boundsmith {

// A place in the source.
struct Site {
    const char *file = "";
    int line = 0;

    static Site here(const char *in_file = __builtin_FILE(), int at_line = __builtin_LINE()) {
        return {in_file, at_line};
    }

    bool operator==(const Site &other) const {
        return line == other.line && std::string_view(file) == other.file;
    }
    std::string to_string() const { return file + (":" + std::to_string(line)); }
};

class Rule;
template <class Operand>
class RuleOn;

class Observer {
public:
    virtual ~Observer() = default;
    virtual bool decide(Cond condition, Site site) = 0;
    virtual Range
    call(const RuleOn<Range> &rule, const Signature &signature, std::span<const Range> operands) = 0;
    virtual Bound
    call(const RuleOn<Bound> &rule, const Signature &signature, std::span<const Bound> operands) = 0;
    virtual Interval
    call(const RuleOn<Interval> &rule, const Signature &signature, std::span<const Interval> operands) = 0;
    // The running rule takes as given that `rule` is defined on the values of these bounds.
    virtual void assume_defined(const Assumption &assumption, const Rule &rule, const Signature &signature,
                                std::span<const Bound> operands) = 0;
    // An expression for a constant that is not known under proof.
    virtual Expr stand_in(Type type, const Num &value) = 0;
    virtual Cond may_share_a_node(const Bound &a, const Bound &b) = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Observer *observer = nullptr;

// The only way for a rule to branch on a value. The verifier runs the rule again for each answer.
inline bool holds(Cond condition, Site site = Site::here()) {
    return observer == nullptr ? condition.is_true() : observer->decide(condition, site);
}

} // namespace boundsmith
