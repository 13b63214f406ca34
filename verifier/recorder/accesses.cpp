#include "verifier/recorder/accesses.h"

#include "src/ir/children.h"
#include "src/ir/halide_version.h"
#include "src/ir/text.h"
#include "verifier/statements/statement_walk.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

struct NoValue {};

// An obligation is written as expressions, which the JIT can run and a reproducer can show. So this walk
// evaluates nothing, and only notes what is around each access.
class AccessFinder final : public StatementWalk<NoValue> {
public:
    AccessFinder(std::vector<Enclosure> around, AccessKinds kinds, AccessVisitor found)
        : around_(std::move(around)), kinds_(kinds), found_(std::move(found)) {}

private:
    template <class Work>
    void within(Enclosure entry, Work work) {
        around_.push_back(std::move(entry));
        work();
        around_.pop_back();
    }

    // Some lane may take either way.
    static Enclosure guard(const Expr &condition, bool truth = true) {
        return {Role::guard, "condition", ir::const_true(),
                condition.type().is_vector() ? ir::const_true()
                : truth                      ? condition
                                             : ir::Not::make(condition)};
    }

    void enter_let(const std::string &name, const Expr &written, NoValue /*value*/) override {
        around_.push_back({Role::let, name, {}, written});
    }

    // Those who rely on every access being found look for these first.
    void meet_unknown(const std::string & /*what*/) override {}

    void leave_let(const std::string & /*name*/) override { around_.pop_back(); }

    NoValue read(const ir::Call &call, const std::vector<NoValue> & /*site*/) override {
        if (kinds_.reads) {
            found_(call.name, call.args, around_);
        }
        return {};
    }

    NoValue branch(const ir::Call &call) override {
        value_of(call.args[0]);
        for (size_t i = 1; i < call.args.size(); i++) {
            within(guard(call.args[0], i == 1), [&] { value_of(call.args[i]); });
        }
        return {};
    }

    NoValue computed(const Expr &expr) override {
        for_each_child(expr, [&](const Expr &child) { value_of(child); });
        const ir::Call *box = ir::Call::as_intrinsic(expr, {ir::Call::declare_box_touched});
        if (const auto *func = box != nullptr ? box->args[0].as<ir::Variable>() : nullptr) {
            std::vector<Expr> site;
            for (size_t i = 1; i + 1 < box->args.size(); i += 2) {
                around_.push_back(
                    {Role::ranged, "declared." + std::to_string(i), box->args[i], box->args[i + 1]});
                site.push_back(ir::Variable::make(Halide::Int(32), around_.back().name));
            }
            found_(func->name, site, around_);
            around_.resize(around_.size() - site.size());
        }
        return {};
    }

    void run_loop(const ir::For &loop) override {
        values_of({loop.min, far_limit_of(loop)});
        const auto kept = [&](const std::string &name, const Expr &otherwise) {
            const bool is_kept =
                !loops_hold_their_last && std::ranges::count(around_, name, &Enclosure::name) > 0;
            return is_kept ? ir::Variable::make(Halide::Int(32), name) : otherwise;
        };
        within({Role::ranged, loop.name, kept(loop.name + loop_min_suffix, loop.min),
                kept(loop.name + loop_max_suffix, last_of(loop))},
               [&] { run(loop.body); });
    }

    void run_branches(const ir::IfThenElse &test) override {
        value_of(test.condition);
        within(guard(test.condition), [&] { run(test.then_case); });
        within(guard(test.condition, false), [&] { run(test.else_case); });
    }

    void run_store(const ir::Provide &store) override {
        value_of(store.predicate);
        values_of(store.values);
        values_of(store.args);
        if (kinds_.writes) {
            within(guard(store.predicate), [&] { found_(store.name, store.args, around_); });
        }
    }

    std::vector<Enclosure> around_;
    AccessKinds kinds_;
    AccessVisitor found_;
};

} // namespace

void for_each_access(const ir::Stmt &stmt, std::vector<Enclosure> around, AccessKinds kinds,
                     const AccessVisitor &visit) {
    AccessFinder(std::move(around), kinds, visit).run(stmt);
}

std::vector<std::string> index_funcs_in(const ir::Stmt &stmt, const ir::FuncValueBounds &table) {
    std::set<std::string> found;
    for_each_access(
        stmt, {}, {true, true},
        [&](const std::string &, std::vector<Expr> parts, const std::vector<Enclosure> &around) {
            std::set<std::string> followed;
            while (!parts.empty()) {
                const Expr part = parts.back();
                parts.pop_back();
                for_each_child(part, [&](const Expr &child) { parts.push_back(child); });
                const auto *call = part.as<ir::Call>();
                if (const auto entry =
                        call != nullptr ? table.find({call->name, call->value_index}) : table.end();
                    entry != table.end()) {
                    found.insert(call->name + ", believed to lie in " + to_string(entry->second));
                }
                for (const Enclosure &entry : around) {
                    const auto *variable = part.as<ir::Variable>();
                    if (variable != nullptr && entry.role == Role::let && entry.name == variable->name &&
                        followed.insert(entry.name).second) {
                        parts.push_back(entry.hi);
                    }
                }
            }
        });
    return {found.begin(), found.end()};
}

} // namespace boundsmith
