#include "verifier/recorder/obligation_writer.h"

#include "rules/core/syntax.h"
#include "src/ir/operation.h"
#include "src/ir/text.h"

#include <bit>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

bool has_rules(const Expr &expr) {
    return !from_halide(expr.type()).is_opaque();
}

// Halide prints only six decimals.
Expr exactly_written(const ir::FloatImm &number) {
    const uint64_t bits =
        number.type.bits() == 32
            ? std::bit_cast<uint32_t>(static_cast<float>(number.value))
            : std::bit_cast<uint64_t>(number.value);
    const bool is_short = std::abs(number.value) < 1e9 && number.value * 64 == std::floor(number.value * 64);
    return is_short ? Expr(&number)
                    : ir::Reinterpret::make(
                          number.type, ir::UIntImm::make(number.type.with_code(Halide::Type::UInt), bits));
}

class Writer : public ir::IRMutator {
public:
    Writer(std::vector<Enclosure> around, Belief belief)
        : around_(std::move(around)), belief_(std::move(belief)), names_(around_.size()) {}

    Obligation write(const Expr &expr, const HalideInterval &claimed, const HalideInterval &other) && {
        if (!has_rules(expr)) {
            throw Unwritable();
        }
        // First, so that what is outside keeps its name.
        const size_t inside = around_.size();
        done_.lo = text_at(0, claimed.min);
        done_.hi = text_at(0, claimed.max);
        done_.other_lo = text_at(0, other.min);
        done_.other_hi = text_at(0, other.max);
        unmatched_ = reads_;
        for (size_t i = 0; i < inside; i++) {
            if (around_[i].role == Role::guard || (around_[i].role == Role::ranged && !around_[i].is_given)) {
                bound_name(i, around_[i].role == Role::guard ? Halide::Bool() : around_[i].type);
            }
        }
        done_.expr = text_at(inside, expr);
        done_.is_approximate |= !unmatched_.empty() || may_alias_a_given_read();
        return std::move(done_);
    }

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override {
        if (const Expr *value =
                expr.as<ir::Call>() != nullptr ? passed_through(*expr.as<ir::Call>()) : nullptr) {
            return mutate(*value);
        }
        if (const auto *number = expr.as<ir::FloatImm>()) {
            return exactly_written(*number);
        }
        if (const auto *variable = expr.as<ir::Variable>()) {
            return named(*variable);
        }
        if (const auto *let = expr.as<ir::Let>()) {
            return in_let(*let);
        }
        const bool is_compound =
            expr.as<ir::Ramp>() != nullptr || expr.as<ir::Broadcast>() != nullptr ||
            expr.as<ir::Shuffle>() != nullptr || expr.as<ir::VectorReduce>() != nullptr ||
            ir::Call::as_intrinsic(expr, {ir::Call::mux}) != nullptr;
        if (ir::Call::as_intrinsic(expr, {ir::Call::signed_integer_overflow}) != nullptr) {
            throw Unwritable();
        }
        return literal_value(expr) || is_compound || as_operation(expr)
                   ? IRMutator::mutate(expr)
                   : unknown(expr);
    }

private:
    std::string text_at(size_t depth, const Expr &expr) {
        const ir::ScopedValue<size_t> there(depth_, depth);
        return !expr.defined() || expr.type().is_handle() ? "" : to_string(mutate(expr));
    }

    bool may_alias_a_given_read() {
        return std::ranges::any_of(given_sites_, [&](const auto &given) {
            const std::set<std::string> &own = own_sites_[given.first];
            return !own.empty() && !std::ranges::includes(own, given.second);
        });
    }

    // Each lane of a vector is a variable of its own.
    Expr declare(Obligation::Variable variable, Halide::Type type) {
        std::string stem = std::isalpha(static_cast<unsigned char>(variable.name[0])) != 0 ? "" : "v";
        for (const char letter : variable.name.substr(0, 60)) {
            stem += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '$'
                        ? letter
                        : '_';
        }
        // A bare word could be a type or an operator.
        stem += stem.size() > 1 && stem.find_first_of("._$") == std::string::npos ? "_" : "";
        variable.type = from_halide(type).name();
        std::vector<Expr> lanes;
        for (int lane = 0; lane < type.lanes(); lane++) {
            const int earlier = stems_[stem]++;
            variable.name = earlier == 0 ? stem : stem + "$$" + std::to_string(earlier + 1);
            done_.variables.push_back(variable);
            lanes.push_back(ir::Variable::make(type.element_of(), variable.name));
        }
        return lanes.size() == 1 ? lanes[0] : ir::Shuffle::make_concat(lanes);
    }

    void note_let(const Expr &name, const Expr &value) {
        constexpr size_t largest = 40;
        if (const Expr whole = ir::substitute(small_lets_, value); is_no_larger_than(whole, largest)) {
            small_lets_.emplace(name.as<ir::Variable>()->name, whole);
        }
    }

    Expr bound_name(size_t position, Halide::Type type) {
        if (names_[position].defined()) {
            return names_[position];
        }
        const Enclosure entry = around_[position];
        const size_t outside = entry.is_given ? 0 : position;
        const ir::ScopedValue<bool> given(in_given_bound_, in_given_bound_ || entry.is_given);
        Expr name;
        if (entry.role == Role::let && type.is_vector()) {
            const ir::ScopedValue<size_t> there(depth_, outside);
            name = mutate(entry.hi);
        } else {
            const auto bound = [&](const Expr &written) {
                const ir::ScopedValue<size_t> there(depth_, outside);
                return written.defined() && !written.type().is_handle()
                           ? mutate(Halide::cast(type.element_of(), written))
                           : Expr();
            };
            const auto text = [](const Expr &written) { return written.defined() ? to_string(written) : ""; };
            const Expr hi = bound(entry.hi);
            const Expr lo = entry.role == Role::let ? hi : bound(entry.lo);
            name = declare({entry.role, entry.name, "", text(lo), text(hi)}, type);
            if (entry.role == Role::let && hi.defined()) {
                note_let(name, hi);
            }
        }
        return names_[position] = name;
    }

    Expr named(const ir::Variable &variable) {
        for (size_t i = depth_; i-- > 0;) {
            if (around_[i].name == variable.name && around_[i].role != Role::guard) {
                return bound_name(i, variable.type);
            }
        }
        if (!symbols_.contains(variable.name)) {
            const bool is_param = variable.param.defined() && !variable.param.is_buffer();
            const std::string lo = is_param ? text_at(0, variable.param.min_value()) : "";
            const std::string hi = is_param ? text_at(0, variable.param.max_value()) : "";
            symbols_[variable.name] =
                declare({Role::symbol, variable.name, "", lo, hi, variable.name}, variable.type);
        }
        return symbols_[variable.name];
    }

    // Those deeper than here are set aside meanwhile.
    Expr in_let(const ir::Let &let) {
        const auto here = static_cast<ptrdiff_t>(depth_);
        around_.insert(around_.begin() + here, {Role::let, let.name, {}, let.value});
        names_.insert(names_.begin() + here, Expr());
        depth_++;
        Expr body = mutate(let.body);
        depth_--;
        around_.erase(around_.begin() + here);
        names_.erase(names_.begin() + here);
        return body;
    }

    // A load, a call, or an operation with no rule. Two that simplify alike have one value.
    Expr unknown(const Expr &expr) {
        const auto *call = expr.as<ir::Call>();
        const auto *load = expr.as<ir::Load>();
        const bool is_read =
            load != nullptr ||
            (call != nullptr && call->call_type != ir::Call::PureExtern &&
             call->call_type != ir::Call::PureIntrinsic);
        const std::string name = load != nullptr ? load->name : call != nullptr ? call->name : "value";
        std::string key =
            name + " " +
            std::to_string(call != nullptr ? call->value_index : static_cast<int>(expr.node_type()));
        for_each_child(expr, [&](const Expr &child) {
            key +=
                " " + (has_rules(child) ? to_string(ir::simplify(ir::substitute(small_lets_, mutate(child))))
                                        : to_string(child));
        });
        done_.is_approximate |= !is_read;
        unmatched_.erase(key);
        (in_given_bound_ ? given_sites_ : own_sites_)[name].insert(key);
        if (!reads_.contains(key)) {
            const auto is_itself = [&](const ir::Call &part) { return part.name == name; };
            HalideInterval believed =
                call != nullptr && call->call_type == ir::Call::Halide ? belief_(expr) : HalideInterval();
            believed = has_node<ir::Call>(believed.min, is_itself) ? HalideInterval() : believed;
            const std::string lo = text_at(depth_, believed.min);
            const std::string hi = text_at(depth_, believed.max);
            reads_[key] = declare({Role::read, name + ".read", "", lo, hi}, expr.type());
        }
        return reads_[key];
    }

    std::vector<Enclosure> around_;
    Belief belief_;
    std::vector<Expr> names_;
    // How many of `around_` the expression being rewritten is inside.
    size_t depth_ = 0;
    Obligation done_;
    std::map<std::string, int> stems_;
    std::map<std::string, Expr> symbols_;
    std::map<std::string, Expr> reads_;
    // Their values, so that a read is known whether or not a let names its index.
    std::map<std::string, Expr> small_lets_;
    // What the bounds read and the expression does not seem to. It may be the same read, written otherwise.
    std::map<std::string, Expr> unmatched_;
    // Likewise for the bounds of the query's scope. For each buffer, where those read it and where the rest
    // does.
    std::map<std::string, std::set<std::string>> given_sites_, own_sites_;
    bool in_given_bound_ = false;
};

} // namespace

Obligation
write_obligation(const std::vector<Enclosure> &around, const Expr &expr, const HalideInterval &claimed,
                 const HalideInterval &other, const Belief &belief) {
    return Writer(around, belief).write(expr, claimed, other);
}

} // namespace boundsmith
