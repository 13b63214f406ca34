#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Remembers the bounds of a node that has several parents, for as long as its variables keep their meaning.
class SharedNodes {
public:
    explicit SharedNodes(Environment &environment) : environment_(environment) {}

    // Looks a variable up on behalf of every shared node that is being bounded.
    Binding *resolve(const Halide::Internal::Variable &variable, const Binding *scope);

    // `conditions` identifies those in force.
    const Bounded *recall(const Expr &node, const Binding *scope, uint64_t conditions);
    bool has_met(const Expr &node) const { return nodes_.contains(node.get()); }

    template <std::invocable Work>
    Bounded remember(const Expr &node, const Binding *scope, uint64_t conditions, Work work) {
        const size_t first_read = reads_.size();
        open_++;
        Bounded result = work();
        open_--;
        keep(node, {result, serial_of(scope), conditions}, first_read);
        return result;
    }

private:
    struct Read {
        // Null for "more than were worth listing".
        const Halide::Internal::Variable *variable;
        uint64_t serial;
        uint32_t position;
    };
    struct Entry {
        Bounded result;
        uint64_t scope;
        uint64_t conditions;
        std::vector<Read> reads{};
    };
    struct Node {
        Expr kept_alive;
        // Under no condition, and under the latest ones.
        std::array<std::optional<Entry>, 2> entries;
    };

    static uint64_t serial_of(const Binding *binding) { return binding == nullptr ? 0 : binding->serial; }
    void keep(const Expr &node, Entry entry, size_t first_read);

    Environment &environment_;
    std::unordered_map<const void *, Node> nodes_;
    std::vector<Read> reads_;
    size_t open_ = 0;
};

} // namespace boundsmith
