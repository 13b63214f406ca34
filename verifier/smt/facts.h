// What a query says of an operation that it does not spell out. With these, nearly every query is linear.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

// One use of an operation. For a unary one, b is a.
struct Application {
    Num a;
    Num b;
    Num result;
};

// A lemma, which is proved like a rule, or an axiom, which is a named assumption with a test.
struct Fact {
    std::string name;
    Op op;
    Type domain;
    // The operation itself, to prove or test the fact against.
    Num (*compute)(const Num &a, const Num &b);
    // What holds of every application, and of every two.
    Cond (*of_one)(const Application &x) = nullptr;
    Cond (*of_two)(const Application &x, const Application &y) = nullptr;
    const Assumption *axiom = nullptr;
    Theory proved_over = Theory::arithmetic;
    Theory stated_in = Theory::arithmetic;
    // Few queries need it and it slows the rest, so it is stated only after one has failed without it.
    bool is_last_resort = false;
    Site site = Site::here();
};

const std::vector<Fact> &facts();

} // namespace boundsmith
