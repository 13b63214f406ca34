#include "src/bounds/shared_nodes.h"

namespace boundsmith {

Binding *SharedNodes::resolve(const Halide::Internal::Variable &variable, const Binding *scope) {
    Binding *binding = environment_.find(variable.name, scope);
    if (open_ > 0) {
        reads_.push_back({&variable, serial_of(binding), binding == nullptr ? 0 : binding->position});
    }
    return binding;
}

const Bounded *SharedNodes::recall(const Expr &node, const Binding *scope, uint64_t conditions) {
    const auto found = nodes_.find(node.get());
    if (found == nodes_.end()) {
        return nullptr;
    }
    const std::optional<Entry> &entry = found->second.entries[conditions == 0 ? 0 : 1];
    if (!entry || entry->conditions != conditions) {
        return nullptr;
    }
    const auto means_the_same = [&](const Read &read) {
        return read.variable != nullptr &&
               serial_of(environment_.find(read.variable->name, scope)) == read.serial;
    };
    if (entry->scope != serial_of(scope) &&
        !std::all_of(entry->reads.begin(), entry->reads.end(), means_the_same)) {
        return nullptr;
    }
    if (open_ > 0) {
        reads_.insert(reads_.end(), entry->reads.begin(), entry->reads.end());
    }
    return &entry->result;
}

void SharedNodes::keep(const Expr &node, Entry entry, size_t first_read) {
    constexpr size_t most_reads = 16;
    std::vector<Read> &listed = entry.reads;
    for (const Read &read : std::span(reads_).subspan(first_read)) {
        const auto is_this = [&](const Read &other) {
            return other.serial == read.serial && other.variable->name == read.variable->name;
        };
        if (read.variable == nullptr || listed.size() > most_reads) {
            listed.assign(1, {nullptr, 0, 0});
            break;
        }
        const bool is_bound_inside = read.position > environment_.size();
        if (!is_bound_inside && std::none_of(listed.begin(), listed.end(), is_this)) {
            listed.push_back(read);
        }
    }
    reads_.resize(first_read);
    if (open_ > 0) {
        reads_.insert(reads_.end(), listed.begin(), listed.end());
    }
    Node &kept = nodes_[node.get()];
    kept.kept_alive = node;
    const size_t slot = entry.conditions == 0 ? 0 : 1;
    kept.entries.at(slot) = std::move(entry);
}

} // namespace boundsmith
