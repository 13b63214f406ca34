#include "src/boxes/box_walker.h"

#include "rules/boxes.h"
#include "rules/func_values.h"
#include "src/bounds/leaves.h"
#include "src/bounds/walker.h"
#include "src/boxes/extern_boxes.h"
#include "src/boxes/footprints.h"
#include "src/boxes/losses.h"
#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"
#include "src/ir/unknown.h"

#include <list>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// Whether all of a branch's reads come before any write that could change its condition.
bool keeps_condition(const Stmt &branch, const Expr &condition) {
    const Stmt *inner = &branch;
    while (true) {
        if (const auto *let = inner->as<ir::LetStmt>()) {
            inner = &let->body;
        } else if (const auto *test = inner->as<ir::IfThenElse>();
                   test != nullptr && !test->else_case.defined()) {
            inner = &test->then_case;
        } else {
            const auto *write = inner->as<ir::Provide>();
            return write != nullptr && is_no_larger_than(condition, 1024) &&
                   !has_call(condition, [&](const ir::Call &call) { return call.name == write->name; });
        }
    }
}

// Halide cannot compile the size of hoisted storage if it reads an input.
Deduced without_input_reads(const Deduced &dimension) {
    const auto reads_an_input = [](const Bound &bound) {
        return bound.node.defined() &&
               has_call(bound.node, [](const ir::Call &call) { return call.call_type == ir::Call::Image; });
    };
    if (!reads_an_input(dimension->lo) && !reads_an_input(dimension->hi)) {
        return dimension;
    }
    const Deduced constant = Deduced::by(values::fall_back, types::int32, dimension);
    return is_usable(constant) ? constant : dimension;
}

bool is_tagged(const Expr &condition) {
    return ir::Call::as_intrinsic(condition, {ir::Call::likely, ir::Call::likely_if_innermost}) != nullptr;
}

// The same place, under only some of its conditions. Halide tags those of a split's tail, and those of a
// reduction's predicate when it asks what a stage requires.
class Unguarded {
public:
    enum class Keep : uint8_t { tagged, untagged };

    Unguarded(Place place, Keep keep) : place_{place.scope, nullptr, place.follows_periods} {
        std::vector<const Guard *> kept;
        for (const Guard *guard = place.guard; guard != nullptr; guard = guard->outside.guard) {
            if (is_tagged(guard->condition) == (keep == Keep::tagged)) {
                kept.push_back(guard);
            }
        }
        for (auto guard = kept.rbegin(); guard != kept.rend(); ++guard) {
            const Guard &old = **guard;
            guards_.push_back(
                {old.condition,
                 old.truth,
                 {old.outside.scope, place_.guard},
                 old.is_branch,
                 old.passes_tag_on,
                 old.funcs_stand_still});
            place_.guard = Walker::under(guards_.back()).guard;
        }
    }

    Place place() const { return place_; }

private:
    std::list<Guard> guards_;
    Place place_;
};

// It fills all of its allocation, which no select narrows. So none may narrow what is required of it.
bool reads_an_extern_stage(const ir::Call &call) {
    return call.func.defined() && ir::Function(call.func).has_extern_definition();
}

class BoxWalker {
public:
    // `believed` is what a read of a Func may be taken to give.
    BoxWalker(const BoxQuery &query, const FuncValueBounds &believed)
        : query_(query), walker_(query.scope, believed, {.abbreviations = &abbreviations_}) {}

    template <class Node>
    std::map<std::string, Box> boxes_of(const Node &root) && {
        is_expression_ = std::same_as<Node, Expr>;
        walk(root, {});
        if (!is_expression_) {
            keep_needed_storage();
        }
        return std::move(found_.footprints).boxes();
    }

private:
    struct Found {
        Footprints footprints;
        // Whether it ends in a failed assert, as specialize_fail does.
        bool fails = false;
    };

    bool is_wanted(const std::string &name) const { return query_.only.empty() || name == query_.only; }

    // Halide drops storage that nothing touches, and then fails to hoist or cache it. So that is read at one
    // point.
    void keep_needed_storage() {
        const std::string name(query_.only);
        std::vector<Expr> origin;
        while (query_.reads && query_.writes && !name.empty() &&
               find_note(query_.func_bounds, Note::kept, name, origin.size()) != nullptr) {
            origin.emplace_back(0);
        }
        if (!origin.empty() && found_.footprints.empty()) {
            access({name}, origin, {});
        }
    }

    // The clamp pass promises that a read of a staged Func lies in the region computed. That region alone
    // then gives an allocation of a constant size, where the index would only blur it.
    Bounded bound_index(const Expr &index, Place place) {
        const ir::Call *promise =
            place.follows_periods ? ir::Call::as_intrinsic(index, {ir::Call::promise_clamped}) : nullptr;
        const auto is_value = [&](const Expr &limit) { return ir::graph_equal(limit, promise->args[0]); };
        if (promise == nullptr || is_value(promise->args[1]) || is_value(promise->args[2])) {
            return walker_.bound(index, place);
        }
        Bounded first = walker_.bound(promise->args[1], place);
        const Bounded last = walker_.bound(promise->args[2], place);
        first.interval =
            Deduced::by(
                loop::between, types::int32, first.interval, last.interval, any_value_of(types::int32))
                .unified();
        first.lost_at = first.lost_at != nullptr ? first.lost_at : last.lost_at;
        return first;
    }

    void access(const Accessed &accessed, const std::vector<Expr> &indices, Place place) {
        const std::string &name = accessed.name;
        DeducedBox region;
        region.dimensions.reserve(indices.size());
        for (size_t i = 0; i < indices.size(); i++) {
            place.follows_periods = find_note(query_.func_bounds, Note::staged, name, i) != nullptr;
            const Expr &written = any_index_.defined() ? any_index_ : indices[i];
            Bounded index = bound_index(Halide::cast<int32_t>(written), place);
            if (find_note(query_.func_bounds, Note::hoisted, name, i) != nullptr) {
                index.interval = without_input_reads(index.interval);
            }
            if (!is_usable(index.interval)) {
                losses_.record(
                    {name, i, written, Expr(index.lost_at), std::string(producer_)}, query_.func_bounds);
            }
            const Deduced held = index.interval.adjusted(box::held_to_range);
            region.dimensions.push_back(abbreviations_.shortened(held.with_limits_inside_casts()));
        }
        found_.footprints.add(accessed, std::move(region));
    }

    // A condition on the pipeline's arguments alone goes one way for a whole run. Undefined for any other.
    Expr as_fixed(const Expr &condition, Place place) {
        constexpr size_t largest = 4096;
        if (!is_no_larger_than(condition, largest) || names_a_binding(condition, place)) {
            return {};
        }
        // Its lets get fresh names, for the simplifier's sake.
        const Expr fresh =
            is_repeatable(condition, largest, true)
                ? condition
                : ir::common_subexpression_elimination(condition);
        return walker_.bound(ir::substitute_in_all_lets(ir::remove_likelies(fresh))).invariant
                   ? fresh
                   : Expr();
    }

    bool names_a_binding(const Expr &expr, Place place) {
        return has_node<ir::Variable>(expr, [&](const ir::Variable &variable) {
            return walker_.environment().find(variable.name, place.scope) != nullptr;
        });
    }

    template <class Node, class Walk>
    void
    branch(const Expr &condition, const Node &if_true, const Node &if_false, Place place, Walk walk_arm) {
        const auto arm = [&](const Node &code, bool truth) {
            Found outer = std::exchange(found_, {Footprints(abbreviations_)});
            if (code.defined()) {
                const ir::ScopedValue<uint64_t> this_branch(branch_, walker_.environment().next_serial());
                Guard guard{condition, truth, place, true, is_expression_};
                if constexpr (std::same_as<Node, Stmt>) {
                    guard.funcs_stand_still = keeps_condition(code, condition);
                }
                walk_arm(code, Walker::under(guard));
            }
            return std::exchange(found_, std::move(outer));
        };
        Found taken = arm(if_true, true);
        Found not_taken = arm(if_false, false);
        found_.fails |= taken.fails && not_taken.fails;
        const bool is_empty = taken.footprints.empty() && not_taken.footprints.empty();
        // A bounds query should get real sizes even with arguments that will later fail the assert.
        const Expr fixed = is_empty || taken.fails || not_taken.fails ? Expr() : as_fixed(condition, place);
        if (!fixed.defined()) {
            found_.footprints.add(std::move(taken.footprints));
            found_.footprints.add(std::move(not_taken.footprints));
        } else {
            found_.footprints.add_choice(fixed, std::move(taken.footprints), std::move(not_taken.footprints));
        }
    }

    void walk_extern(const ir::Call &call, Place place) {
        for (auto &[name, region] : extern_boxes(
                 call, {query_.reads, query_.writes && in_wanted_producer_, query_.only}, walker_, place)) {
            found_.footprints.add({name}, std::move(region));
        }
    }

    void walk_call(const ir::Call &call, Place place) {
        if (call.is_intrinsic(ir::Call::if_then_else)) {
            search(call.args[0], place);
            branch(call.args[0], call.args[1], call.args.size() == 3 ? call.args[2] : Expr(), place,
                   [&](const Expr &arm, Place inside) { search(arm, inside); });
            return;
        }
        for (const Expr &argument : call.args) {
            search(argument, place);
        }
        if (call.call_type != ir::Call::Halide && call.call_type != ir::Call::Image) {
            walk_extern(call, place);
        } else if (is_wanted(call.name) && is_expression_ && reads_an_extern_stage(call)) {
            access({call.name}, call.args, Unguarded(place, Unguarded::Keep::tagged).place());
        } else if (is_wanted(call.name)) {
            access({call.name}, call.args, place);
        }
    }

    // Once an expression proves large, each of its shared nodes is searched once in each place.
    bool is_searched(const Expr &expr, Place place) {
        constexpr size_t searched_freely = 1000;
        if (++searched_count_ < searched_freely || expr.is_sole_reference()) {
            return false;
        }
        return !searched_.emplace(expr.get(), place.scope == nullptr ? 0 : place.scope->serial, branch_)
                    .second;
    }

    void search(const Expr &expr, Place place) {
        if (expr.node_type() == ir::IRNodeType::Variable || expr.node_type() == ir::IRNodeType::IntImm ||
            is_searched(expr, place)) {
            return;
        }
        stack_.descend([&] {
            if (const auto *call = expr.as<ir::Call>()) {
                walk_call(*call, place);
            } else if (const auto *let = expr.as<ir::Let>()) {
                walk_lets(let, place, [&](const Expr &part, Place at) { search(part, at); });
            } else {
                for_each_child(expr, [&](const Expr &child) { search(child, place); });
            }
        });
    }

    void walk(const Expr &expr, Place place) {
        if (query_.reads) {
            searched_count_ = 0;
            searched_.clear();
            search(expr, place);
        } else if (const auto *call = expr.as<ir::Call>()) {
            walk_extern(*call, place);
        }
    }

    template <class Let, class Walk>
    void walk_lets(const Let *let, Place place, Walk walk_part) {
        const Environment::Frame frame(walker_.environment());
        while (true) {
            walk_part(let->value, place);
            walker_.environment().bind(let->name, let->value, place).is_statement =
                std::same_as<Let, ir::LetStmt>;
            if (let->body.template as<Let>() == nullptr) {
                break;
            }
            let = let->body.template as<Let>();
        }
        walk_part(let->body, place);
    }

    void walk_loop(const ir::For &loop, Place place) {
        walk(loop.min, place);
        walk(far_limit_of(loop), place);
        const Environment::Frame frame(walker_.environment());
        walker_.environment().bind(loop.name, place).loop = &loop;
        walk(loop.body, place);
    }

    void walk_provide(const ir::Provide &write, Place place) {
        for (const std::vector<Expr> *exprs : {&write.args, &write.values}) {
            for (const Expr &expr : *exprs) {
                walk(expr, place);
            }
        }
        walk(write.predicate, place);
        if (!query_.writes || !is_wanted(write.name)) {
            return;
        }
        const auto record = [&](const Expr &, Place at) { access({write.name, true}, write.args, at); };
        ir::is_const_one(write.predicate)
            ? record({}, place)
            : branch(write.predicate, write.predicate, Expr(), place, record);
    }

    // For the statements that bind no name and access nothing themselves.
    class Parts : public ir::IRGraphVisitor {
    public:
        Parts(BoxWalker &walker, Place place) : walker_(walker), place_(place) {}

    private:
        void include(const Expr &expr) override { walker_.walk(expr, place_); }
        void include(const Stmt &stmt) override { walker_.walk(stmt, place_); }

        BoxWalker &walker_;
        Place place_;
    };

    // When Halide trims idle iterations, it may evaluate a condition outside the guard of an unrolled tail.
    void walk_condition(const Expr &condition, Place place) {
        const auto is_read = [](const ir::Call &call) {
            return call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image;
        };
        if (query_.reads && place.guard != nullptr && has_call(condition, is_read)) {
            const ir::ScopedValue<uint64_t> outside(branch_, walker_.environment().next_serial());
            walk(condition, Unguarded(place, Unguarded::Keep::untagged).place());
        } else {
            walk(condition, place);
        }
    }

    void walk_statement(const Stmt &stmt, Place place) {
        const auto walk_part = [&](const auto &part, Place at) { walk(part, at); };
        if (const auto *let = stmt.as<ir::LetStmt>()) {
            walk_lets(let, place, walk_part);
        } else if (const auto *loop = stmt.as<ir::For>()) {
            walk_loop(*loop, place);
        } else if (const auto *write = stmt.as<ir::Provide>()) {
            walk_provide(*write, place);
        } else if (const auto *test = stmt.as<ir::IfThenElse>()) {
            walk_condition(test->condition, place);
            branch(test->condition, test->then_case, test->else_case, place, walk_part);
        } else if (const auto *stage = stmt.as<ir::ProducerConsumer>();
                   stage != nullptr && stage->is_producer) {
            const ir::ScopedValue<std::string_view> named(producer_, stage->name);
            const ir::ScopedValue<bool> inside(
                in_wanted_producer_, in_wanted_producer_ || is_wanted(stage->name));
            walk(stage->body, place);
        } else if (!is_known(stmt)) {
            // It may bind any name, and run its parts any number of times.
            const ir::ScopedValue<Expr> lost(
                any_index_,
                ir::Call::make(Halide::Int(32), "unknown", {name_of_unknown(stmt)}, ir::Call::Extern));
            Parts parts(*this, place);
            stmt.accept(&parts);
        } else {
            const auto *check = stmt.as<ir::AssertStmt>();
            found_.fails |= check != nullptr && ir::is_const_zero(check->condition);
            Parts parts(*this, place);
            stmt.accept(&parts);
        }
    }

    void walk(const Stmt &stmt, Place place) {
        const Stmt *rest = &stmt;
        for (; rest->as<ir::Block>() != nullptr; rest = &rest->as<ir::Block>()->rest) {
            walk(rest->as<ir::Block>()->first, place);
        }
        stack_.descend([&] { walk_statement(*rest, place); });
    }

    const BoxQuery &query_;
    Abbreviations abbreviations_;
    Walker walker_;
    DeepStack stack_;
    Losses &losses_ = Losses::of_this_thread();
    Found found_{Footprints(abbreviations_)};
    std::string_view producer_;
    bool in_wanted_producer_ = false;
    // Stands for every index, inside a statement that is not known.
    Expr any_index_;
    bool is_expression_ = false;

    size_t searched_count_ = 0;
    // Identifies the branch that is being walked.
    uint64_t branch_ = 0;
    std::set<std::tuple<const void *, uint64_t, uint64_t>> searched_;
};

} // namespace

std::map<std::string, Box> find_boxes(const Expr &expr, const BoxQuery &query) {
    constexpr size_t largest_glanced_at = 16;
    const bool reads_nothing =
        !expr.defined() ||
        (is_no_larger_than(expr, largest_glanced_at) &&
         !has_node<ir::Call>(expr, [](const ir::Call &) { return true; }));
    return reads_nothing ? std::map<std::string, Box>() : BoxWalker(query, query.func_bounds).boxes_of(expr);
}

// A statement reads buffers, which may hold garbage. Once the clamp pass has written down what can be
// relied on at each read, nothing else is.
std::map<std::string, Box> find_boxes(const Stmt &stmt, const BoxQuery &query) {
    static const FuncValueBounds nothing;
    const bool is_clamped = find_note(query.func_bounds, Note::clamped) != nullptr;
    return stmt.defined() ? BoxWalker(query, is_clamped ? nothing : query.func_bounds).boxes_of(stmt)
                          : std::map<std::string, Box>();
}

} // namespace boundsmith
