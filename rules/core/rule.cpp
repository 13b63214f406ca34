#include "rules/core/rule.h"

namespace boundsmith {

std::vector<const Rule *> &Rule::registry() {
    static std::vector<const Rule *> rules;
    return rules;
}

std::vector<Signature> at_each(std::span<const Type> types, const std::function<Signature(Type)> &signature) {
    std::vector<Signature> signatures;
    std::transform(types.begin(), types.end(), std::back_inserter(signatures), signature);
    return signatures;
}

std::vector<Signature> at_each(std::span<const Type> first, std::span<const Type> second,
                               const std::function<Signature(Type, Type)> &signature) {
    std::vector<Signature> signatures;
    for (const Type a : first) {
        signatures = std::move(signatures) + at_each(second, [&](Type b) { return signature(a, b); });
    }
    return signatures;
}

std::vector<Signature> unary(std::span<const Type> types) {
    return at_each(types, [](Type t) { return Signature(t, {t}); });
}

std::vector<Signature> binary(std::span<const Type> types) {
    return at_each(types, [](Type t) { return Signature(t, {t, t}); });
}

std::vector<Signature> operator+(std::vector<Signature> some, const std::vector<Signature> &more) {
    some.insert(some.end(), more.begin(), more.end());
    return some;
}

} // namespace boundsmith
