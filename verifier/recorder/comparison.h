// Sets one engine's answer to a query beside the other's, and writes down what is left for Z3.
#pragma once

#include "verifier/recorder/accesses.h"

namespace boundsmith {

class Comparison {
public:
    using Boxes = std::map<std::string, Halide::Internal::Box>;
    using Box = Halide::Internal::Box;
    using Scope = Halide::Internal::Scope<HalideInterval>;

    // A claim that holds the other engine's answer is left out if that one `is_trusted`. One that is written
    // as the other is, is left out unless `judges_all`.
    Comparison(Record &record, Belief belief, bool is_trusted, bool judges_all)
        : record_(record), belief_(std::move(belief)), is_trusted_(is_trusted), judges_all_(judges_all) {}

    void interval(const std::string &about, const std::string &func, const Expr &expr,
                  const std::vector<Enclosure> &around, const HalideInterval &claimed,
                  const HalideInterval &other);
    // `only` is the one Func that was asked about, if there is one.
    void boxes(const Halide::Internal::Stmt &stmt, const Scope &scope, AccessKinds kinds,
               const std::string &only, const Boxes &claimed, const Boxes &other);
    void hull(const Box &a, const Box &b, const Box &claimed, const Box &other);
    void intersection(const Box &a, const Box &b, const Box &claimed, const Box &other);
    // For the two questions that have a safe answer.
    void decision(bool safe, bool claimed, bool other);

    static std::vector<Enclosure> given(const Scope &scope, const Halide::Internal::Stmt &code);

private:
    // Gives the interval's position, if it needs obligations.
    std::optional<size_t> open(const std::string &about, const std::string &func,
                               const HalideInterval &claimed, const HalideInterval &other);
    void oblige(size_t interval, const std::vector<Enclosure> &around, const Expr &expr,
                const HalideInterval &claimed, const HalideInterval &other);
    void points_of(const std::vector<const Box *> &all_of, size_t dimension, size_t interval,
                   const Box &claimed, const Box &other);

    Record &record_;
    Belief belief_;
    bool is_trusted_;
    bool judges_all_;
    std::set<std::string> written_;
};

} // namespace boundsmith
