// Terms over unbounded integers and reals.
#include "verifier/smt/smtlib.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace boundsmith {
namespace {

std::string power(int exponent) {
    return Wide::power_of_two(exponent).to_string();
}

std::string power_table(const std::string &exponent) {
    std::string table = power(max_exponent);
    for (int n = max_exponent - 1; n >= 0; n--) {
        table = fmt::format("(ite (<= {} {}) {} {})", exponent, n, power(n), table);
    }
    return table;
}

class ArithmeticSpeller final : public Speller {
public:
    using Speller::Speller;

private:
    Spelled constant(const Num &value) const override {
        const std::string size =
            value.is_real() ? exact_decimal(std::abs(value.real())) : abs(value).to_string();
        return {(value < 0).is_true() ? fmt::format("(- {})", size) : size};
    }

    int width_of_unknown(const Term & /*term*/) const override { return 0; }

    std::string sort_name(Sort sort, int /*width*/) const override {
        if (sort == Sort::boolean) {
            return "Bool";
        }
        return sort == Sort::real ? "Real" : "Int";
    }

    Spelled application(const Term &term) const override { return {spell(term)}; }

    std::string division(const Term &term, std::string_view name) const {
        const std::string &b = operand(term, 1).text;
        const std::string_view zero = term.sort == Sort::real ? "0.0" : "0";
        const std::string plain = fmt::format("({} {} {})", name, operand(term, 0).text, b);
        if (graph()[term.operands[1]].op == Op::constant) {
            return b == zero ? b : plain;
        }
        return fmt::format("(ite (= {} {}) {} {})", b, zero, zero, plain);
    }

    std::string wrapping(const Term &term) const {
        const int bits = static_cast<int>(graph()[term.operands[1]].value.integer().low_bits());
        const std::string &a = operand(term, 0).text;
        if (term.op == Op::wrap_unsigned) {
            return fmt::format("(mod {} {})", a, power(bits));
        }
        return fmt::format("(- (mod (+ {0} {1}) {2}) {1})", a, power(bits - 1), power(bits));
    }

    std::string spell(const Term &term) const {
        const std::string &a = operand(term, 0).text;
        const std::string &b = operand(term, term.operands.size() - 1).text;
        switch (term.op) {
        case Op::add:
            return fmt::format("(+ {} {})", a, b);
        case Op::sub:
            return fmt::format("(- {} {})", a, b);
        case Op::mul:
            return fmt::format("(* {} {})", a, b);
        case Op::div:
            return division(term, term.sort == Sort::real ? "/" : "div");
        case Op::mod:
            return division(term, "mod");
        case Op::min:
            return fmt::format("(ite (< {0} {1}) {0} {1})", a, b);
        case Op::max:
            return fmt::format("(ite (< {0} {1}) {1} {0})", a, b);
        case Op::choose:
            return fmt::format("(ite {} {} {})", a, operand(term, 1).text, b);
        case Op::pow2:
            return power_table(a);
        case Op::wrap_signed:
        case Op::wrap_unsigned:
            return wrapping(term);
        case Op::to_real:
            return fmt::format("(to_real {})", a);
        case Op::to_integer:
            return fmt::format("(to_int {})", a);
        case Op::ignore_rounding:
        case Op::round_to_float16:
        case Op::round_to_bfloat16:
        case Op::round_to_float32:
        case Op::round_to_float64:
            return a;
        case Op::less:
            return fmt::format("(< {} {})", a, b);
        case Op::equal:
            return fmt::format("(= {} {})", a, b);
        default:
            throw std::logic_error("this operation has no spelling in arithmetic");
        }
    }
};

} // namespace

std::string exact_decimal(double value) {
    // A double has at most 309 digits before the point and 1074 after it.
    std::array<char, 1400> digits{};
    char *const start = digits.data();
    std::string text(
        start, std::to_chars(start, start + digits.size(), value, std::chars_format::fixed, 1074).ptr);
    text.erase(text.find_last_not_of('0') + 1);
    return text.ends_with('.') ? text + "0" : text;
}

std::unique_ptr<Speller> arithmetic_speller(const TermGraph &graph) {
    return std::make_unique<ArithmeticSpeller>(graph);
}

} // namespace boundsmith
