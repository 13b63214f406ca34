#include "verifier/eval/shrink.h"

namespace boundsmith {
namespace {

// Those nearest zero come first.
std::vector<Num> smaller_than(const Num &number) {
    const bool negative = (number < 0).is_true();
    const Num size = abs(number);
    const auto whole = [&](const Num &n) { return number.is_real() ? floor(to_real(n)) : n; };
    std::vector<Num> sizes{whole(0), whole(1), whole(2), whole(3)};
    // A float that is far from zero has too many steps to try.
    constexpr int most_steps = 70;
    Num step = whole(size / 2);
    for (int i = 0; i < most_steps && (step >= 1).is_true(); i++, step = whole(step / 2)) {
        sizes.push_back(whole(size - step));
    }
    sizes.push_back(whole(size));
    std::vector<Num> candidates;
    for (const Num &smaller : sizes) {
        if ((smaller < size).is_true()) {
            candidates.push_back(negative ? -smaller : smaller);
        }
    }
    return candidates;
}

bool move_toward_zero(const std::vector<Num *> &group, const std::function<bool()> &still_fails) {
    const Num before = *group.front();
    const auto set = [&](const Num &value) {
        for (Num *number : group) {
            *number = value;
        }
    };
    for (const Num &candidate : smaller_than(before)) {
        set(candidate);
        if (still_fails()) {
            return true;
        }
    }
    set(before);
    return false;
}

} // namespace

void shrink_numbers(const std::vector<Num *> &numbers, const std::function<bool()> &still_fails) {
    constexpr int most_rounds = 200;
    bool moved = true;
    for (int round = 0; moved && round < most_rounds; round++) {
        moved = false;
        for (size_t first = 0; first < numbers.size(); first++) {
            std::vector<Num *> equal;
            for (size_t i = first; i < numbers.size(); i++) {
                if (numbers[i]->is_real() == numbers[first]->is_real() &&
                    (*numbers[i] == *numbers[first]).is_true()) {
                    equal.push_back(numbers[i]);
                }
            }
            for (bool group_moved = false; !equal.empty() && !group_moved; equal.pop_back()) {
                group_moved = move_toward_zero(equal, still_fails);
                moved |= group_moved;
            }
        }
    }
}

} // namespace boundsmith
