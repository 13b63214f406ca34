#include "src/repairs/inference_inputs.h"

#include "src/ir/halide_version.h"
#include "src/ir/productions.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr size_t fewest_updates_gathered = 8;

bool is_a_read(const ir::Call &call) {
    return call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image;
}

Expr opaque(Halide::Type type, const std::vector<Expr> &reads = {}) {
    return ir::Call::make(type, "boundsmith_opaque", reads, ir::Call::Extern);
}

bool is_pure_at(const ir::Definition &update, const ir::Function &func, size_t dimension) {
    const auto *site = update.args()[dimension].as<ir::Variable>();
    return site != nullptr && site->name == func.args()[dimension];
}

// Takes the self-reads out of a value, if no box could depend on what they give.
class SelfReads : public ir::IRMutator {
public:
    SelfReads(const ir::Function &func, const std::vector<bool> &is_pure) : func_(func), is_pure_(is_pure) {}

    bool is_plain = true;
    std::vector<std::vector<Expr>> sites;

private:
    using IRMutator::visit;

    Expr visit(const ir::Let *let) override {
        const ir::ScopedBinding<> binding(lets_, let->name);
        return IRMutator::visit(let);
    }

    Expr visit(const ir::Call *call) override {
        if (!is_a_read(*call)) {
            is_plain =
                is_plain && !call->is_intrinsic({ir::Call::if_then_else, ir::Call::mux, ir::Call::require});
            return IRMutator::visit(call);
        }
        const bool is_own = call->name == func_.name();
        for (size_t i = 0; i < call->args.size(); i++) {
            const Expr &index = call->args[i];
            is_plain =
                is_plain && (is_own ? is_pure_[i] || index.as<ir::IntImm>() != nullptr
                                    : !has_call(index, is_a_read) && !ir::expr_uses_vars(index, lets_));
        }
        if (!is_own) {
            return call;
        }
        sites.push_back(call->args);
        return opaque(call->type);
    }

    const ir::Function &func_;
    const std::vector<bool> &is_pure_;
    ir::Scope<> lets_;
};

} // namespace

std::set<std::string> never_produced(const ir::Stmt &stmt, const FuncsByName &funcs) {
    const std::map<std::string, int> produced = productions_in(stmt);
    std::set<std::string> names;
    for (const auto &[name, func] : funcs) {
        if (!produced.contains(name) &&
            !(func.can_be_inlined() && func.schedule().compute_level().is_inlined())) {
            names.insert(name);
        }
    }
    return names;
}

GatheredSelfReads::GatheredSelfReads(const FuncsByName &funcs) {
    for (const auto &[name, func] : funcs) {
        if (func.updates().size() >= fewest_updates_gathered) {
            gather(func);
        }
    }
}

GatheredSelfReads::~GatheredSelfReads() {
    for (auto &[update, values] : true_values_) {
        update.values() = std::move(values);
    }
}

// Each dimension must be pure in all updates or in none. The reads then decide only the first stage's region.
void GatheredSelfReads::gather(const ir::Function &func) {
    std::vector<bool> is_pure;
    for (size_t i = 0; i < func.args().size(); i++) {
        is_pure.push_back(is_pure_at(func.updates().front(), func, i));
        if (std::ranges::any_of(func.updates(), [&](const ir::Definition &update) {
                return !update.specializations().empty() || is_pure_at(update, func, i) != is_pure[i];
            })) {
            return;
        }
    }
    std::vector<Expr> least;
    std::vector<Expr> most;
    for (ir::Definition update : func.updates()) {
        SelfReads reads(func, is_pure);
        std::vector<Expr> values = mutated(reads, update.values());
        if (!reads.is_plain || reads.sites.empty() || !update.schedule().rvars().empty()) {
            continue;
        }
        for (const std::vector<Expr> &site : reads.sites) {
            if (least.empty()) {
                least = most = site;
            }
            for (size_t i = 0; i < site.size(); i++) {
                if (!is_pure[i]) {
                    least[i] = ir::Interval::make_min(least[i], site[i]);
                    most[i] = ir::Interval::make_max(most[i], site[i]);
                }
            }
        }
        true_values_.emplace_back(update, std::exchange(update.values(), std::move(values)));
    }
    if (!least.empty()) {
        Expr &last = true_values_.back().first.values().front();
        last = opaque(last.type(), {last, make_read(func, least), make_read(func, most)});
    }
}

} // namespace boundsmith
