// The analyses of an unmodified Halide: the one that this program runs on, or any other.
#pragma once

#include "verifier/audit/stock_answers.h"
#include "verifier/support/installed_halide.h"

#include <memory>

namespace boundsmith {

class Stock {
public:
    static const Stock &own();
    // Compiles a small program against it, which takes some seconds. Throws std::invalid_argument if it
    // cannot.
    static std::unique_ptr<Stock> of(const InstalledHalide &halide);

    virtual ~Stock() = default;

    virtual std::string version() const = 0;

    // `analysis` is the name of Halide's function. Throws stock_answers::Absent, Halide::Error even for a
    // crash, and HasNoMeaning for an answer that this program cannot represent.
    template <class Value = Halide::Internal::Interval>
    Halide::Internal::Interval
    ask(const std::string &analysis, const Halide::Expr &expr, const std::string &variable,
        const Halide::Internal::Scope<Value> &scope = Halide::Internal::Scope<Value>::empty_scope()) const {
        stock_answers::Query query{analysis, expr, variable};
        for (auto entry = scope.cbegin(); entry != scope.cend(); ++entry) {
            query.scope[entry.name()] = stock_answers::as_pair(entry.value());
        }
        return answer(query);
    }

private:
    virtual Halide::Internal::Interval answer(const stock_answers::Query &query) const = 0;
};

} // namespace boundsmith
