#include "verifier/smt/valuation.h"

#include <cmath>

namespace boundsmith {

Type type_of_wrap(const TermGraph &graph, const Term &wrap) {
    return (wrap.op == Op::wrap_signed ? types::int8 : types::uint8)
        .with_bits(static_cast<int>(graph[wrap.operands[1]].value.real()));
}

Num Valuation::of(TermId id) {
    if (graph_[id].op == Op::constant) {
        return graph_[id].value;
    }
    if (const auto found = known_.find(id); found != known_.end()) {
        return found->second;
    }
    const std::optional<Num> given = solver_.value_of(id);
    return known_[id] = given ? *given : computed(id);
}

Num Valuation::computed(TermId id) {
    const Term &term = graph_[id];
    const auto a = [&] { return of(term.operands.front()); };
    const auto b = [&] { return of(term.operands.back()); };
    switch (term.op) {
    case Op::variable:
    case Op::is_open:
    case Op::unspecified:
        return term.sort == Sort::real ? Num(0.0) : Num(0);
    case Op::add:
        return a() + b();
    case Op::sub:
        return a() - b();
    case Op::mul:
        return a() * b();
    case Op::div:
        return a() / b();
    case Op::mod:
        return a() % b();
    case Op::min:
        return min(a(), b());
    case Op::max:
        return max(a(), b());
    case Op::choose:
        return of(term.operands[holds(term.operands[0]) ? 1 : 2]);
    case Op::pow2:
        return pow2(a());
    case Op::wrap_signed:
    case Op::wrap_unsigned:
        return wrapped(type_of_wrap(graph_, term), a());
    case Op::bit_and:
        return a() & b();
    case Op::bit_or:
        return a() | b();
    case Op::bit_xor:
        return a() ^ b();
    case Op::smear:
        return smear(a());
    case Op::popcount:
        return popcount(a());
    case Op::to_integer:
        return to_integer(clamp(a(), -0x1p100, 0x1p100));
    case Op::sqrt:
    case Op::exp:
    case Op::log:
    case Op::sin:
    case Op::cos: {
        const Num value = math(term.op, a());
        return std::isfinite(value.real()) ? value : 0.0;
    }
    case Op::less:
        return as_number(a() < b());
    case Op::equal:
        return as_number(a() == b());
    case Op::both:
        return holds(term.operands[0]) ? b() : 0;
    case Op::either:
        return holds(term.operands[0]) ? 1 : b();
    case Op::negation:
        return 1 - a();
    default:
        return to_real(a());
    }
}

} // namespace boundsmith
