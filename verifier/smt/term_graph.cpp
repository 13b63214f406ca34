#include "verifier/smt/term_graph.h"

#include <algorithm>
#include <utility>

namespace boundsmith {

TermGraph::TermGraph() : outer_(std::exchange(term_builder, this)) {
    add({.value = 0});
    add({.value = 1});
}

TermGraph::TermGraph(const TermGraph *base)
    : outer_(std::exchange(term_builder, this)), base_(base),
      first_(base->first_ + static_cast<TermId>(base->terms_.size())) {}

TermGraph::~TermGraph() {
    term_builder = outer_;
}

TermId TermGraph::add(Term term) {
    terms_.push_back(std::move(term));
    return first_ + static_cast<TermId>(terms_.size() - 1);
}

Num TermGraph::variable(const std::string &name, bool real, int width) {
    return number(
        add({.op = Op::variable, .sort = real ? Sort::real : Sort::integer, .name = name, .width = width}));
}

Num TermGraph::variable(const std::string &name, Type type) {
    return variable(
        name, type.is_float(), type.is_ideal() ? widest : type.bits + (type.is_unsigned() ? 1 : 0));
}

Cond TermGraph::flag(const std::string &name) {
    return Cond::from_term(add({.op = Op::variable, .name = name}));
}

Num TermGraph::unspecified(const std::string &label, Sort sort, std::span<const Num> operands) {
    std::vector<TermId> ids{constant(labels_.emplace(label, labels_.size()).first->second)};
    for (const Num &operand : operands) {
        ids.push_back(operand.term());
    }
    return number(apply(Op::unspecified, sort, ids));
}

TermId TermGraph::constant(const Num &known) {
    const std::string key = known.to_string() + (known.is_real() ? "r" : "");
    if (base_ != nullptr && base_->constants_.contains(key)) {
        return base_->constants_.at(key);
    }
    const auto [entry, is_new] = constants_.emplace(key, no_term);
    if (is_new) {
        entry->second = add({.sort = known.sort(), .value = known.with_open(false)});
    }
    return entry->second;
}

TermId TermGraph::apply(Op op, Sort sort, std::span<const TermId> operands) {
    if (op == Op::negation && (*this)[operands[0]].op == Op::negation) {
        return (*this)[operands[0]].operands[0];
    }
    const std::vector<TermId> ids(operands.begin(), operands.end());
    if (base_ != nullptr && base_->applications_.contains({op, ids})) {
        return base_->applications_.at({op, ids});
    }
    const auto [entry, is_new] = applications_.emplace(std::pair(op, ids), no_term);
    if (is_new) {
        entry->second = add({.op = op, .sort = sort, .operands = ids});
    }
    return entry->second;
}

Num TermGraph::number(TermId id) const {
    const Term &term = (*this)[id];
    return term.op == Op::constant ? term.value : Num::from_term(id, term.sort == Sort::real);
}

std::vector<TermId> TermGraph::reachable(TermId root) const {
    std::vector<bool> is_seen(root + 1);
    std::vector<TermId> ids{root};
    for (size_t i = 0; i < ids.size(); i++) {
        for (const TermId operand : (*this)[ids[i]].operands) {
            if (!is_seen[operand]) {
                is_seen[operand] = true;
                ids.push_back(operand);
            }
        }
    }
    // A term is always younger than its operands.
    std::ranges::sort(ids);
    return ids;
}

} // namespace boundsmith
