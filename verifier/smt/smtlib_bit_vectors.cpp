// Integer terms over bit-vectors. Each result is given all the bits that it can need.
#include "verifier/smt/smtlib.h"

#include <fmt/format.h>

#include <bit>

namespace boundsmith {
namespace {

constexpr int count_width = 8;

// The same number at another width, or its low bits.
std::string resized(const Spelled &a, int width) {
    if (width == a.width) {
        return a.text;
    }
    return width > a.width ? fmt::format("((_ sign_extend {}) {})", width - a.width, a.text)
                           : fmt::format("((_ extract {} 0) {})", width - 1, a.text);
}

Spelled literal(const Wide &value, int width) {
    const std::string size =
        fmt::format("(_ bv{} {})", (value.is_negative() ? -value : value).to_string(), width);
    return {value.is_negative() ? fmt::format("(bvneg {})", size) : size, width};
}

Spelled binary(std::string_view name, const Spelled &a, const Spelled &b, int width) {
    return {fmt::format("({} {} {})", name, resized(a, width), resized(b, width)), width};
}

Spelled unsigned_low_bits(const Spelled &a, int bits) {
    return {fmt::format("((_ zero_extend 1) {})", resized(a, bits)), bits + 1};
}

Spelled smeared(const Spelled &a) {
    const int width = std::min(a.width, 64);
    std::string text = "x";
    for (int by = 1; by < width; by *= 2) {
        text = fmt::format("(let ((x (bvor x (bvlshr x (_ bv{} {}))))) {})", by, width, text);
    }
    // A narrow negative number has all 64 low bits set once it is smeared.
    return unsigned_low_bits({fmt::format("(let ((x {})) {})", resized(a, width), text), width}, 64);
}

// A balanced sum, which a solver finds far easier than a chain.
std::string ones_between(const std::string &bits, int first, int count) {
    if (count == 1) {
        return fmt::format("((_ extract {0} {0}) {1})", first, bits);
    }
    return fmt::format(
        "(bvadd ((_ zero_extend 1) {}) ((_ zero_extend 1) {}))", ones_between(bits, first, count / 2),
        ones_between(bits, first + count / 2, count / 2));
}

// Rounds so that the remainder is not negative.
Spelled euclidean(bool quotient, const Spelled &a, const Spelled &b) {
    const int width = std::max(a.width, b.width) + 1;
    const std::string_view fixed =
        quotient
            ? "(ite (bvslt r zero) (ite (bvslt b zero) (bvsub (bvsdiv a b) (bvnot zero)) (bvadd (bvsdiv a b) "
              "(bvnot zero))) (bvsdiv a b))"
            : "(ite (bvslt r zero) (ite (bvslt b zero) (bvsub r b) (bvadd r b)) r)";
    const Spelled full{
        fmt::format(
            "(let ((a {}) (b {}) (zero (_ bv0 {}))) (let ((r (bvsrem a b))) (ite (= b zero) zero {})))",
            resized(a, width), resized(b, width), width, fixed),
        width};
    const int needed = quotient ? a.width + 1 : b.width;
    return {resized(full, needed), needed};
}

class BitVectorSpeller final : public Speller {
public:
    using Speller::Speller;

private:
    Spelled constant(const Num &value) const override {
        return literal(value.integer(), value.integer().signed_width());
    }

    int width_of_unknown(const Term &term) const override {
        if (term.op == Op::variable) {
            return term.width;
        }
        return term.op == Op::popcount ? count_width : TermGraph::widest;
    }

    std::string sort_name(Sort sort, int width) const override {
        if (sort == Sort::real) {
            throw std::logic_error("a real has no spelling in bit-vectors");
        }
        return sort == Sort::boolean ? "Bool" : fmt::format("(_ BitVec {})", width);
    }

    int greatest_exponent(TermId id) const {
        const Term &term = graph()[id];
        if (term.op == Op::constant) {
            return static_cast<int>(clamp(term.value, 0, max_exponent).integer().low_bits());
        }
        return term.op == Op::min
                   ? std::min(greatest_exponent(term.operands[0]), greatest_exponent(term.operands[1]))
                   : max_exponent;
    }

    struct Exponent {
        Spelled amount;
        int most;
    };

    // If a term is a power of two, its exponent: products and quotients are then shifts.
    std::optional<Exponent> exponent_of(const Term &term) const {
        if (term.op == Op::constant) {
            const int exponent = term.value.integer().signed_width() - 2;
            const bool is_power = exponent >= 0 && term.value.integer() == Wide::power_of_two(exponent);
            return is_power ? std::optional(Exponent{literal(exponent, count_width), exponent})
                            : std::nullopt;
        }
        if (term.op != Op::pow2) {
            return std::nullopt;
        }
        const int most = greatest_exponent(term.operands[0]);
        const int width = std::max(operand(term, 0).width, count_width);
        const Spelled held{
            fmt::format("(ite (bvslt {0} {1}) {1} (ite (bvslt {2} {0}) {2} {0}))",
                        resized(operand(term, 0), width), literal(0, width).text, literal(most, width).text),
            width};
        return Exponent{{resized(held, count_width), count_width}, most};
    }

    static Spelled shifted_up(const Spelled &a, const Exponent &by) {
        return binary("bvshl", a, by.amount, std::max(a.width + by.most, count_width));
    }

    Spelled extreme(const Term &term, int width) const {
        const std::string a = resized(operand(term, 0), width);
        const std::string b = resized(operand(term, 1), width);
        return {fmt::format("(ite ({0} {1} {2}) {1} {2})", term.op == Op::min ? "bvslt" : "bvsgt", a, b),
                width};
    }

    Spelled application(const Term &term) const override {
        const Spelled &a = operand(term, 0);
        const Spelled &b = operand(term, term.operands.size() - 1);
        const Term &second = graph()[term.operands.back()];
        const int width = std::max(a.width, b.width);
        switch (term.op) {
        case Op::add:
            return binary("bvadd", a, b, width + 1);
        case Op::sub:
            // -1 - b is ~b, which needs no subtractor.
            return a.text == literal(-1, 1).text
                       ? Spelled{fmt::format("(bvnot {})", b.text), b.width}
                       : binary("bvsub", a, b, width + 1);
        case Op::mul: {
            const auto by = exponent_of(second);
            return by ? shifted_up(a, *by) : binary("bvmul", a, b, a.width + b.width);
        }
        case Op::div: {
            const auto by = exponent_of(second);
            return by ? binary("bvashr", a, by->amount, std::max(a.width, count_width))
                      : euclidean(true, a, b);
        }
        case Op::mod:
            return euclidean(false, a, b);
        case Op::min:
        case Op::max:
            return extreme(term, width);
        case Op::choose:
            return binary("ite " + a.text, operand(term, 1), b, std::max(operand(term, 1).width, b.width));
        case Op::pow2:
            return shifted_up(literal(1, 2), exponent_of(term).value());
        case Op::wrap_signed:
        case Op::wrap_unsigned: {
            const int bits = static_cast<int>(second.value.integer().low_bits());
            return term.op == Op::wrap_signed ? Spelled{resized(a, bits), bits} : unsigned_low_bits(a, bits);
        }
        case Op::bit_and:
            return binary("bvand", a, b, width);
        case Op::bit_or:
            return binary("bvor", a, b, width);
        case Op::bit_xor:
            return binary("bvxor", a, b, width);
        case Op::smear:
            return smeared(a);
        case Op::popcount:
            return {fmt::format(
                        "(let ((x {})) ((_ zero_extend 1) {}))", resized(a, 64), ones_between("x", 0, 64)),
                    count_width};
        case Op::less:
            return binary("bvslt", a, b, width);
        case Op::equal:
            return binary("=", a, b, width);
        default:
            throw std::logic_error("this operation has no spelling in bit-vectors");
        }
    }
};

} // namespace

std::unique_ptr<Speller> bit_vector_speller(const TermGraph &graph) {
    return std::make_unique<BitVectorSpeller>(graph);
}

} // namespace boundsmith
