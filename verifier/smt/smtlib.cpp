#include "verifier/smt/smtlib.h"

#include "verifier/smt/solver.h"

#include <fmt/format.h>

namespace boundsmith {

void Speller::add(TermId id, bool as_unknown) {
    const Term &term = graph_[id];
    if (term.op == Op::constant) {
        spelled_[id] =
            term.sort == Sort::boolean ? Spelled{id == true_term ? "true" : "false"} : constant(term.value);
        return;
    }
    // Numbered in order of use, so that equal queries have equal text whatever else the graph holds.
    const std::string name =
        term.op == Op::variable ? symbol_for(term.name) : fmt::format("t{}", spelled_.size());
    if (term.op == Op::variable || as_unknown) {
        const int width = width_of_unknown(term);
        fmt::format_to(
            std::back_inserter(declarations_), "(declare-const {} {})\n", name, sort_name(term.sort, width));
        spelled_[id] = {name, width};
        return;
    }
    Spelled body;
    if (term.op == Op::negation) {
        body.text = fmt::format("(not {})", operand(term, 0).text);
    } else if (term.op == Op::both || term.op == Op::either) {
        body.text = fmt::format(
            "({} {} {})", term.op == Op::both ? "and" : "or", operand(term, 0).text, operand(term, 1).text);
    } else {
        body = application(term);
    }
    fmt::format_to(std::back_inserter(lets_), "(let (({} {}))\n", name, body.text);
    open_lets_++;
    spelled_[id] = {name, body.width};
}

std::string Speller::asserting(TermId id) const {
    return fmt::format(
        "{}(assert\n{}{}{})\n", declarations_, lets_, spelled_.at(id).text, std::string(open_lets_, ')'));
}

} // namespace boundsmith
