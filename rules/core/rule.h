// A rule is a named, pure function with a meaning. Constructing one registers it for proof.
#pragma once

#include "rules/core/observer.h"

#include <functional>
#include <optional>
#include <vector>

namespace boundsmith {

// The value of an operation on one set of operands.
struct Meaning {
    Meaning(const Num &result, Cond where = true) : value(result), defined(where) {}

    Num value;
    Cond defined;
    // Where Halide's targets or documents disagree, everything that the value may be instead.
    std::optional<Range> latitude;

    Meaning where(Cond also) const {
        Meaning narrower = *this;
        narrower.defined = defined && also;
        return narrower;
    }
    Meaning or_anywhere_in(const Range &allowed) const {
        Meaning wider = *this;
        wider.latitude = allowed;
        return wider;
    }
};

// A function of a few operands, which may take the result's Type or the whole Signature first.
template <class Result, class Operand>
class Function {
public:
    Function() = default;
    template <class Callable>
        requires(!std::same_as<Callable, Function>)
    Function(Callable callable, Site written_at = Site::here())
        : site(written_at), call_([callable](const Signature &signature, std::span<const Operand> operands) {
              return spread(callable, signature, operands);
          }) {}

    Site site;

    explicit operator bool() const { return static_cast<bool>(call_); }
    Result operator()(const Signature &signature, std::span<const Operand> operands) const {
        return call_(signature, operands);
    }

private:
    template <class Callable, class... Taken>
    static Result spread(const Callable &callable, const Signature &signature, std::span<const Operand> rest,
                         const Taken &...taken) {
        if constexpr (std::is_invocable_v<Callable, const Signature &, std::span<const Operand>>) {
            return callable(signature, rest);
        } else if constexpr (std::is_invocable_v<Callable, const Taken &...>) {
            return callable(taken...);
        } else if constexpr (std::is_invocable_v<Callable, Type, const Taken &...>) {
            return callable(signature.result, taken...);
        } else if constexpr (std::is_invocable_v<Callable, const Signature &, const Taken &...>) {
            return callable(signature, taken...);
        } else {
            static_assert(
                sizeof...(Taken) < Signature::max_operands, "the function's operands have the wrong type");
            return spread(callable, signature, rest.subspan(1), taken..., rest.front());
        }
    }

    std::function<Result(const Signature &, std::span<const Operand>)> call_;
};

// For a rule that needs only some operands to lie in their intervals: whether enough of them do, given
// their values and which lie inside. The arm that a select does not choose may have no value at all.
using Premise = Cond (*)(std::span<const Num> values, std::span<const Cond> inside);

// What a proof is carried out over. With bit-vectors, an ideal integer operand is less than 2^64 in size.
enum class Theory : uint8_t { arithmetic, bit_vectors };

class Rule {
public:
    // What the function maps: constant ranges, the bounds of intervals, or whole intervals.
    enum class Layer : uint8_t { range, bound, interval };

    std::string name;
    Layer layer;
    Site site;
    std::vector<Signature> signatures;
    Function<Meaning, Num> meaning;
    Theory theory;
    // What callers owe, which their proofs must show.
    Function<Cond, Range> precondition;
    // Proved only at the signatures where another rule calls it.
    bool on_demand;
    // Null when every operand must lie in its interval.
    Premise premise;
    // What the meaning itself takes as given, if anything.
    const Assumption *assumes;

    // Every rule of the program, in no particular order.
    static const std::vector<const Rule *> &all() { return registry(); }

    Rule(const Rule &) = delete;
    Rule &operator=(const Rule &) = delete;
    virtual ~Rule() { std::erase(registry(), this); }

protected:
    template <class Definition>
    Rule(Layer of, const Definition &definition)
        : name(definition.name), layer(of), site(definition.body.site), signatures(definition.signatures),
          meaning(definition.meaning), theory(definition.theory), precondition(definition.precondition),
          on_demand(definition.on_demand), premise(definition.premise), assumes(definition.assumes) {
        registry().push_back(this);
    }

private:
    static std::vector<const Rule *> &registry();
};

template <class Operand>
class RuleOn : public Rule {
public:
    struct Definition {
        std::string name;
        std::vector<Signature> signatures;
        Theory theory = Theory::arithmetic;
        Function<Cond, Range> precondition{};
        Function<Meaning, Num> meaning;
        Function<Operand, Operand> body;
        bool on_demand = false;
        Premise premise = nullptr;
        const Assumption *assumes = nullptr;
    };

    explicit RuleOn(const Definition &definition)
        : Rule(layer_of_operand(), definition), body_(definition.body) {}

    // Runs the function itself. A bound is missing when any bound that it is computed from is.
    Operand run(const Signature &signature, std::span<const Operand> operands) const {
        if constexpr (std::same_as<Operand, Bound>) {
            Cond present = true;
            for (const Bound &operand : operands) {
                present = present && operand.present;
            }
            if (!holds(present)) {
                return Bound::missing(signature.result);
            }
        }
        return body_(signature, operands);
    }

    // What one rule uses to call another. Under proof it gives only what the callee's own proof shows.
    Operand call(const Signature &signature, std::span<const Operand> operands) const {
        return observer == nullptr ? run(signature, operands) : observer->call(*this, signature, operands);
    }

    template <std::same_as<Operand>... Rest>
    Operand operator()(Type result, const Operand &first, const Rest &...rest) const {
        return call({result, {type_of(first), type_of(rest)...}}, std::array{first, rest...});
    }
    // With no type given, the result has that of the first operand.
    template <std::same_as<Operand>... Rest>
    Operand operator()(const Operand &first, const Rest &...rest) const {
        return (*this)(type_of(first), first, rest...);
    }

    // The rule applied to bounds, taking as given that it is defined there.
    Bound
    assuming(const Assumption &assumption, const Signature &signature, std::span<const Bound> operands) const
        requires std::same_as<Operand, Bound>
    {
        if (observer != nullptr) {
            observer->assume_defined(assumption, *this, signature, operands);
        }
        return call(signature, operands);
    }

private:
    static constexpr Layer layer_of_operand() {
        if (std::same_as<Operand, Range>) {
            return Layer::range;
        }
        return std::same_as<Operand, Bound> ? Layer::bound : Layer::interval;
    }
    static Type type_of(const Operand &operand) {
        if constexpr (std::same_as<Operand, Range>) {
            return operand.lo.is_real() ? types::real : types::integer;
        } else {
            return operand.type;
        }
    }

    Function<Operand, Operand> body_;
};

// Claims that the meaning, wherever it is defined, lies in the range returned.
using RangeRule = RuleOn<Range>;
// Claims that the bound returned is missing, or evaluates without fault to exactly the meaning.
// Its callers must show that the meaning is defined.
using BoundRule = RuleOn<Bound>;
// Claims that the meaning, wherever it is defined, lies in the interval returned, and that the bounds of
// that interval evaluate without fault even where it is not.
using IntervalRule = RuleOn<Interval>;

// One signature for each type.
std::vector<Signature> at_each(std::span<const Type> types, const std::function<Signature(Type)> &signature);
// One for each pair of types.
std::vector<Signature> at_each(std::span<const Type> first, std::span<const Type> second,
                               const std::function<Signature(Type, Type)> &signature);
std::vector<Signature> unary(std::span<const Type> types);
std::vector<Signature> binary(std::span<const Type> types);
std::vector<Signature> operator+(std::vector<Signature> some, const std::vector<Signature> &more);

} // namespace boundsmith
