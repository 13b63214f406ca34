// The spelling of one term in SMT-LIB, in each theory.
#pragma once

#include "verifier/smt/term_graph.h"

#include <memory>

namespace boundsmith {

// A term as it stands in a query.
struct Spelled {
    std::string text;
    // Of a bit-vector. Each is signed and wide enough for its ideal value, so none overflows.
    int width = 0;
};

class Speller {
public:
    explicit Speller(const TermGraph &graph) : graph_(graph) {}
    virtual ~Speller() = default;

    // Its operands must have been added.
    void add(TermId id, bool as_unknown);
    // Declares the unknowns, and asserts this term.
    std::string asserting(TermId id) const;

protected:
    virtual Spelled constant(const Num &value) const = 0;
    virtual int width_of_unknown(const Term &term) const = 0;
    virtual std::string sort_name(Sort sort, int width) const = 0;
    virtual Spelled application(const Term &term) const = 0;

    const TermGraph &graph() const { return graph_; }
    const Spelled &operand(const Term &term, size_t index) const {
        return spelled_.at(term.operands.at(index));
    }

private:
    const TermGraph &graph_;
    std::map<TermId, Spelled> spelled_;
    std::string declarations_;
    // Z3 reads a let twice as fast as a define-fun.
    std::string lets_;
    size_t open_lets_ = 0;
};

std::string exact_decimal(double value);

std::unique_ptr<Speller> arithmetic_speller(const TermGraph &graph);
std::unique_ptr<Speller> bit_vector_speller(const TermGraph &graph);

} // namespace boundsmith
