#include "verifier/statements/instance.h"

namespace boundsmith {

Instance::Instance(Unknowns &unknowns, TermId first_own, Instance *outer)
    : unknowns_(unknowns), first_own_(first_own), outer_(outer),
      mark_(first_own == no_term ? "" : "@" + std::to_string(unknowns.next_term())) {}

Num Instance::operator()(const Num &value) {
    if (value.is_known()) {
        return value;
    }
    const TermId id = replaced(value.term());
    // Arithmetic on a known float would round.
    return value.is_real() ? Num::from_term(id, true) : unknowns_.graph.number(id);
}

std::vector<Num> Instance::operator()(std::span<const Num> values) {
    std::vector<Num> all;
    all.reserve(values.size());
    for (const Num &value : values) {
        all.push_back((*this)(value));
    }
    return all;
}

TermId Instance::replaced(TermId id) {
    if (const auto found = known_.find(id); found != known_.end()) {
        return found->second;
    }
    // A copy, since the graph grows.
    const Term term = unknowns_.graph[id];
    std::vector<TermId> operands = term.operands;
    for (TermId &operand : operands) {
        operand = replaced(operand);
    }
    const TermId result =
        term.op == Op::variable ? replaced_unknown(id)
        : operands == term.operands
            ? id
            : rebuilt(term.op, term.sort, operands);
    return known_[id] = result;
}

TermId Instance::replaced_unknown(TermId id) {
    using enum Unknown::Kind;
    Unknown about = unknowns_[id];
    const bool is_of_one_iteration = about.kind == loop || about.kind == load || about.kind == opaque;
    if (is_of_one_iteration && id < first_own_ && outer_ != nullptr) {
        return outer_->replaced(id);
    }
    const std::string key = about.key + (is_of_one_iteration && id >= first_own_ ? mark_ : "");
    about.site = (*this)(about.site);
    about.meaning = (*this)(about.meaning);
    about.is_defined = (*this)(about.is_defined);
    about.range = about.kind == loop ? std::nullopt : about.range;
    return unknowns_.named(key, about).term();
}

// Constants are folded, so that a product by one stays linear.
TermId Instance::rebuilt(Op op, Sort sort, std::span<const TermId> operands) {
    TermGraph &graph = unknowns_.graph;
    const auto truth = [&](size_t i) { return Cond::from_term(operands[i]); };
    const auto number = [&](size_t i) { return graph.number(operands[i]); };
    if (graph[operands.back()].sort == Sort::real) {
        return graph.apply(op, sort, operands);
    }
    switch (op) {
    case Op::add:
        return (number(0) + number(1)).term();
    case Op::sub:
        return (number(0) - number(1)).term();
    case Op::mul:
        return (number(0) * number(1)).term();
    case Op::div:
        return (number(0) / number(1)).term();
    case Op::mod:
        return (number(0) % number(1)).term();
    case Op::min:
        return min(number(0), number(1)).term();
    case Op::max:
        return max(number(0), number(1)).term();
    case Op::choose:
        return choose(truth(0), number(1), number(2)).term();
    case Op::less:
        return (number(0) < number(1)).term();
    case Op::equal:
        return (number(0) == number(1)).term();
    case Op::both:
        return (truth(0) && truth(1)).term();
    case Op::either:
        return (truth(0) || truth(1)).term();
    case Op::negation:
        return (!truth(0)).term();
    default:
        return graph.apply(op, sort, operands);
    }
}

Cond are_equal(std::span<const Num> a, std::span<const Num> b) {
    Cond all = a.size() == b.size();
    for (size_t i = 0; i < a.size() && !all.is_false(); i++) {
        all = all && a[i] == b[i];
    }
    return all;
}

} // namespace boundsmith
