#include "verifier/smt/linear_solver.h"

#include "verifier/smt/linear_terms.h"

#include <chrono>
#include <mutex>
#include <utility>

namespace boundsmith {

// Setting Z3 up takes longer than most proofs, so a context serves many, on any thread.
// NOLINTNEXTLINE(misc-use-internal-linkage): LinearSolver holds one.
class BorrowedContext {
public:
    BorrowedContext() {
        const std::scoped_lock lock(mutex());
        if (idle().empty()) {
            idle().push_back(std::make_unique<Used>());
        }
        used_ = std::move(idle().back());
        idle().pop_back();
    }
    BorrowedContext(const BorrowedContext &) = delete;
    BorrowedContext &operator=(const BorrowedContext &) = delete;
    ~BorrowedContext() {
        constexpr int most_uses = 500;
        const std::scoped_lock lock(mutex());
        if (++used_->uses < most_uses) {
            idle().push_back(std::move(used_));
        }
    }

    z3::context &operator*() const { return used_->context; }

private:
    struct Used {
        z3::context context;
        int uses = 0;
    };

    static std::mutex &mutex() {
        static std::mutex one;
        return one;
    }
    // Never destroyed, since Z3 may have shut down by then.
    static std::vector<std::unique_ptr<Used>> &idle() {
        static auto *const all = new std::vector<std::unique_ptr<Used>>();
        return *all;
    }

    std::unique_ptr<Used> used_;
};

// Which way an expression must not stray from its true value, if a model is to mean anything. For a
// condition, true is the higher.
// NOLINTNEXTLINE(misc-use-internal-linkage)
enum Sides : uint8_t { not_lower = 1, not_higher = 2, both_sides = 3 };

namespace {

Sides flipped(Sides sides) {
    return sides == both_sides ? sides : sides == not_lower ? not_higher : not_lower;
}

Sides sides_of_operand(const z3::expr &whole, unsigned index, Sides sides) {
    switch (whole.decl().decl_kind()) {
    case Z3_OP_AND:
    case Z3_OP_OR:
    case Z3_OP_ADD:
    case Z3_OP_TO_REAL:
        return sides;
    case Z3_OP_NOT:
        return flipped(sides);
    case Z3_OP_LE:
    case Z3_OP_LT:
        return index == 0 ? flipped(sides) : sides;
    case Z3_OP_GE:
    case Z3_OP_GT:
        return index == 0 ? sides : flipped(sides);
    case Z3_OP_MUL:
        return whole.num_args() != 2 || !whole.arg(0).is_numeral() ? both_sides
               : Z3_get_numeral_string(whole.ctx(), whole.arg(0))[0] == '-'
                   ? flipped(sides)
                   : sides;
    default:
        return both_sides;
    }
}

// What keeps an unknown on one side of its definition. As an if-then-else, a min would give Z3 no bound until
// it had tried both cases.
z3::expr half_of(const LinearTerms::Definition &definition, const z3::expr &unknown, Sides side) {
    const auto keeps = [&](const z3::expr &limit) {
        return side == not_lower ? unknown >= limit : unknown <= limit;
    };
    const z3::expr &a = definition.operands.front();
    const z3::expr &b = definition.operands.back();
    if (definition.op == Op::choose) {
        return z3::ite(a, keeps(definition.operands[1]), keeps(b));
    }
    if (definition.op == Op::div) {
        return side == not_lower ? unknown * b + b > a : unknown * b <= a;
    }
    return (definition.op == Op::max) == (side == not_lower) ? keeps(a) && keeps(b) : keeps(a) || keeps(b);
}

uint64_t steps_of(const z3::solver &solver) {
    const z3::stats counts = solver.statistics();
    for (unsigned i = 0; i < counts.size(); i++) {
        if (counts.key(i) == "rlimit count") {
            return counts.is_uint(i) ? counts.uint_value(i) : static_cast<uint64_t>(counts.double_value(i));
        }
    }
    return 0;
}

} // namespace

class LinearSolver::State {
public:
    State(const TermGraph &graph, const Effort &effort, bool ignores_rounding)
        : effort_(effort), terms_(graph, context_, ignores_rounding) {}

    void add(Cond condition) {
        constexpr int first_levels = 2;
        const z3::expr stated = terms_.of(condition.term()).simplify();
        solver_.add(stated);
        define(stated, not_higher, first_levels);
    }

    bool deepen() {
        const std::vector<std::pair<z3::expr, Sides>> waiting = std::exchange(put_off_, {});
        levels_ *= 2;
        for (const auto &[unknown, side] : waiting) {
            define_half(unknown, side, levels_);
        }
        return !waiting.empty();
    }

    Answer check() {
        if (steps_of(solver_) - first_step_ > effort_.resources ||
            (effort_.milliseconds != 0 &&
             std::chrono::steady_clock::now() - start_ > std::chrono::milliseconds(effort_.milliseconds))) {
            return Answer::unknown;
        }
        const z3::check_result result = checked(solver_);
        if (result == z3::sat) {
            model_ = solver_.get_model();
        }
        return result == z3::sat ? Answer::sat : result == z3::unsat ? Answer::unsat : Answer::unknown;
    }

    bool has(TermId term) const {
        const z3::expr *found = terms_.find(term);
        return found != nullptr && found->is_const() && seen_.contains(found->id());
    }

    const std::vector<TermId> &left_out() const { return left_out_; }

    std::optional<Num> value_of(TermId term) const {
        if (!has(term)) {
            return std::nullopt;
        }
        const z3::expr &unknown = *terms_.find(term);
        const LinearTerms::Definition *definition = terms_.definition_of(unknown);
        const bool is_defined =
            definition != nullptr && definition->left_out == no_term &&
            std::ranges::none_of(put_off_, [&](const auto &entry) { return z3::eq(entry.first, unknown); });
        return is_defined ? std::nullopt : number_in(model_.eval(unknown, true));
    }

private:
    // States as much of the definitions of its unknowns as keeps it to these sides. That is half of most, and
    // Z3 then has no cases to try that cannot matter.
    void define(const z3::expr &expr, Sides sides, int levels) {
        if (expr.is_numeral()) {
            return;
        }
        const auto [entry, is_new] = seen_.try_emplace(expr.id(), expr, 0);
        const unsigned added = sides & ~std::exchange(entry->second.second, entry->second.second | sides);
        for (unsigned i = 0; added != 0 && i < expr.num_args(); i++) {
            define(expr.arg(i), sides_of_operand(expr, i, static_cast<Sides>(added)), levels);
        }
        const LinearTerms::Definition *definition = terms_.definition_of(expr);
        if (definition != nullptr && definition->left_out != no_term) {
            left_out_.insert(left_out_.end(), is_new ? 1 : 0, definition->left_out);
            return;
        }
        for (const Sides side : {not_lower, not_higher}) {
            if (definition != nullptr && (added & side) != 0) {
                levels > 0 ? define_half(expr, side, levels) : void(put_off_.emplace_back(expr, side));
            }
        }
    }

    void define_half(const z3::expr &unknown, Sides side, int levels) {
        const LinearTerms::Definition &definition = *terms_.definition_of(unknown);
        solver_.add(half_of(definition, unknown, side));
        for (const z3::expr &operand : definition.operands) {
            define(operand, operand.is_bool() ? both_sides : side, levels - 1);
        }
    }

    Effort effort_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    BorrowedContext borrowed_;
    z3::context &context_ = *borrowed_;
    LinearTerms terms_;
    z3::solver solver_ = solver_for(context_, nullptr, effort_);
    uint64_t first_step_ = steps_of(solver_);
    z3::model model_{context_};
    // The sides of each expression that are taken care of. It is kept so that its number stays its own.
    std::unordered_map<unsigned, std::pair<z3::expr, unsigned>> seen_;
    std::vector<std::pair<z3::expr, Sides>> put_off_;
    std::vector<TermId> left_out_;
    int levels_ = 1;
};

LinearSolver::LinearSolver(const TermGraph &graph, const Effort &effort, bool ignores_rounding)
    : state_(std::make_unique<State>(graph, effort, ignores_rounding)) {}

LinearSolver::~LinearSolver() = default;

void LinearSolver::add(Cond condition) {
    state_->add(condition);
}

Answer LinearSolver::check() {
    return state_->check();
}

bool LinearSolver::deepen() {
    return state_->deepen();
}

bool LinearSolver::has(TermId term) const {
    return state_->has(term);
}

const std::vector<TermId> &LinearSolver::left_out() const {
    return state_->left_out();
}

std::optional<Num> LinearSolver::value_of(TermId term) const {
    return state_->value_of(term);
}

} // namespace boundsmith
