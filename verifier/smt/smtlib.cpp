#include "verifier/smt/smtlib.h"

#include "verifier/smt/solver.h"

#include <fmt/format.h>

namespace boundsmith {

void Speller::add(TermId id, bool as_unknown, std::string &script) {
    const Term &term = graph_[id];
    if (term.op == Op::constant) {
        spelled_[id] =
            term.sort == Sort::boolean ? Spelled{id == true_term ? "true" : "false"} : constant(term.value);
        return;
    }
    // Numbered in order of use, so that equal queries have equal text whatever else the graph holds.
    const std::string name =
        term.op == Op::variable ? symbol_for(term.name) : fmt::format("t{}", spelled_.size());
    const auto out = std::back_inserter(script);
    if (term.op == Op::variable || as_unknown) {
        const int width = width_of_unknown(term);
        fmt::format_to(out, "(declare-const {} {})\n", name, sort_name(term.sort, width));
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
    fmt::format_to(out, "(define-fun {} () {} {})\n", name, sort_name(term.sort, body.width), body.text);
    spelled_[id] = {name, body.width};
}

} // namespace boundsmith
