// The one function that the sanitizer adds to a module. It fills a fault's numbers into its record, adds that
// to the file of faults, and calls Halide's error handler.
#pragma once

#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

// A text with a gap for each number, and those numbers as int32.
struct Form {
    std::string text;
    std::vector<Expr> numbers;
};

class ReportRoutine {
public:
    ReportRoutine(const std::string &pipeline, const Halide::Target &target);

    // From 1, in the order of first asking.
    size_t origin_number(const Stage &stage, const std::string &buffer);

    static Form form_of(const Text &text);
    // As the message of an assertion. `numbers` points to the form's numbers.
    Expr call(const std::string &text, const Expr &numbers);
    Expr call(const Form &form);

    // Only if it is called.
    void add_to(Halide::Module &module) const;

private:
    Expr filling_of_a_gap(const Expr &kind, const Expr &number) const;
    Stmt body() const;

    std::string name_;
    bool has_a_file_;
    std::map<std::pair<Stage, std::string>, size_t> origins_;
    size_t longest_ = 0;
};

} // namespace boundsmith::sanitizer
