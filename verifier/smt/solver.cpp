#include "verifier/smt/solver.h"

#include "rules/core/range.h"
#include "verifier/smt/z3_solver.h"
#include "verifier/support/budget.h"

#include <fmt/format.h>
#include <malloc.h>

namespace boundsmith {
namespace {

// A Z3 context takes and frees some megabytes. Left to its defaults, glibc returns them to the system each
// time, which costs five times as much as a typical query.
void keep_freed_memory() {
    constexpr int bytes = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, bytes);
    mallopt(M_TRIM_THRESHOLD, 4 * bytes);
}

std::string name_from(std::string_view symbol) {
    std::string name;
    for (size_t i = 1; i < symbol.size(); i += symbol[i] == '%' ? 3U : 1U) {
        name += symbol[i] == '%'
                    ? static_cast<char>(std::stoi(std::string(symbol.substr(i + 1, 2)), nullptr, 16))
                    : symbol[i];
    }
    return name;
}

Model read_model(const z3::model &found) {
    Model model;
    for (unsigned i = 0; i < found.num_consts(); i++) {
        const z3::func_decl variable = found.get_const_decl(i);
        const std::string symbol = variable.name().str();
        const std::optional<Num> value =
            symbol.starts_with('$') ? number_in(found.get_const_interp(variable)) : std::nullopt;
        if (value) {
            model.emplace(name_from(symbol), *value);
        }
    }
    return model;
}

const char *logic_of(const std::string &smtlib) {
    return smtlib.starts_with("(set-logic QF_BV)") ? "QF_BV" : "ALL";
}

} // namespace

std::optional<Num> number_in(const z3::expr &value) {
    if (value.is_bool()) {
        return as_number(value.is_true());
    }
    if (!value.is_numeral() && !value.is_algebraic()) {
        return std::nullopt;
    }
    if (value.is_real()) {
        constexpr int digits = 60;
        return std::strtod(value.get_decimal_string(digits).c_str(), nullptr);
    }
    const bool is_negative_bits = value.is_bv() && z3::slt(value, 0).simplify().is_true();
    const std::optional<Wide> number =
        Wide::parse((is_negative_bits ? (-value).simplify() : value).get_decimal_string(0));
    return number && is_negative_bits ? -*number : number;
}

z3::solver solver_for(z3::context &context, const char *logic, const Effort &effort) {
    [[maybe_unused]] static const bool tuned = (keep_freed_memory(), true);
    z3::solver solver =
        effort.preprocess ? z3::solver(context, logic) : z3::solver(context, z3::solver::simple());
    solver.set("rlimit", effort.resources);
    solver.set("random_seed", effort.seed);
    solver.set("ctrl_c", false);
    if (effort.older_arithmetic) {
        solver.set("arith.solver", 2U);
    }
    if (effort.milliseconds != 0) {
        solver.set("timeout", effort.milliseconds);
    }
    return solver;
}

z3::check_result checked(z3::solver &solver) {
    const Interruptible meanwhile([&] { Z3_solver_interrupt(solver.ctx(), solver); });
    return must_stop() ? z3::unknown : solver.check();
}

std::string symbol_for(std::string_view name) {
    std::string symbol = "$";
    for (const char letter : name) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || letter == '_' || letter == '.');
        symbol += is_plain ? std::string(1, letter) : fmt::format("%{:02x}", byte);
    }
    return symbol;
}

std::string_view name_of(Answer answer) {
    constexpr std::array names{"unsat", "sat", "unknown"};
    return names.at(static_cast<size_t>(answer));
}

Num value_in(const Model &model, const std::string &name, Type type) {
    const auto found = model.find(name);
    const Num value = found == model.end() ? 0 : found->second;
    if (type.is_ideal()) {
        return type.is_float() ? to_real(value) : value;
    }
    const Num held = clamp(value, limits(type).lo, limits(type).hi);
    return type.is_float() ? rounded(type, held) : held;
}

Solution solve(const std::string &smtlib, Effort effort) {
    z3::context context;
    z3::solver solver = solver_for(context, logic_of(smtlib), effort);
    solver.add(context.parse_string(smtlib.c_str()));
    switch (checked(solver)) {
    case z3::unsat:
        return {Answer::unsat, {}};
    case z3::sat:
        return {Answer::sat, read_model(solver.get_model())};
    default:
        return {};
    }
}

Answer answer_of(const std::string &smtlib, Effort effort) {
    if (!effort.shares_a_solver) {
        return solve(smtlib, effort).answer;
    }
    constexpr int most_queries = 200;
    struct Shared {
        Shared(const std::string &first, const Effort &given)
            : effort(given), solver(solver_for(context, logic_of(first), given)) {}

        Effort effort;
        z3::context context;
        z3::solver solver;
        int queries = 0;
    };
    thread_local std::optional<Shared> shared;
    if (!shared || shared->effort != effort || shared->queries == most_queries) {
        shared.emplace(smtlib, effort);
    }
    shared->queries++;
    shared->solver.push();
    shared->solver.add(shared->context.parse_string(smtlib.c_str()));
    const z3::check_result result = checked(shared->solver);
    shared->solver.pop();
    if (result == z3::unknown) {
        shared.reset();
        return Answer::unknown;
    }
    return result == z3::unsat ? Answer::unsat : Answer::sat;
}

std::string solver_version() {
    unsigned major = 0;
    unsigned minor = 0;
    unsigned build = 0;
    unsigned revision = 0;
    Z3_get_version(&major, &minor, &build, &revision);
    return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(build) + "." +
           std::to_string(revision);
}

} // namespace boundsmith
