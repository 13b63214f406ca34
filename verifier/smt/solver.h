// Z3, asked about one SMT-LIB text at a time.
#pragma once

#include "rules/core/num.h"

#include <map>

namespace boundsmith {

enum class Answer : uint8_t { unsat, sat, unknown };
std::string_view name_of(Answer answer);

// A variable's name in SMT-LIB. Users' names may hold anything, and must not meet the solver's own.
std::string symbol_for(std::string_view name);

// The value of each variable that matters, by name. Flags are 0 or 1, and reals are the nearest double.
using Model = std::map<std::string, Num>;

// A variable's value as a member of its type. One that the model leaves free is zero.
Num value_in(const Model &model, const std::string &name, Type type);

struct Effort {
    // In Z3's own count of steps, so that an answer does not depend on the machine or its load.
    unsigned resources = 0;
    // Zero for no limit, which is what proofs of rules have.
    unsigned milliseconds = 0;
    // Z3's preprocessing costs more than it saves on a small linear query.
    bool preprocess = true;
    unsigned seed = 0;
    bool older_arithmetic = false;
    // Setting Z3 up takes longer than most proofs, so a run of small queries can go to one solver.
    bool shares_a_solver = false;

    bool operator==(const Effort &) const = default;
};

struct Solution {
    Answer answer = Answer::unknown;
    Model model;
};

// Each call starts from nothing, so an answer does not depend on what was asked before it.
Solution solve(const std::string &smtlib, Effort effort);
// For when no model is wanted.
Answer answer_of(const std::string &smtlib, Effort effort);

std::string solver_version();

} // namespace boundsmith
