#include "verifier/pipelines/computed_proof.h"

#include "verifier/pipelines/windows.h"
#include "verifier/statements/term_run.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

std::vector<Num> any_site(Unknowns &unknowns, size_t dimensions) {
    std::vector<Num> site;
    site.reserve(dimensions);
    while (site.size() < dimensions) {
        site.push_back(unknowns.fresh({Unknown::Kind::choice, "", types::integer}));
    }
    return site;
}

// That one of the production's stores writes the point.
Picked any_writes(Goals &goals, const Production &production, int element, std::span<const Num> point,
                  Instance &during, const Position *deadline, size_t last_stage, bool is_earliest) {
    Picked any{during(production.can_end), false};
    for (const size_t index : production.stores) {
        if (const Access &store = goals.trace.accesses[index];
            store.element == element && store.stage <= last_stage) {
            const Picked one =
                writes(goals.trace, goals.unknowns, store, point, during, deadline, is_earliest);
            any = {any.given && one.given, any.holds || one.holds};
        }
    }
    return any;
}

std::set<int> elements_of(const Trace &trace, const Production &production) {
    std::set<int> elements;
    for (const size_t index : production.stores) {
        elements.insert(trace.accesses[index].element);
    }
    return elements;
}

// Sites of one element of a Func that must hold their right values at one place.
struct Need {
    size_t production;
    int element;
    Position at;
    bool is_inside_it;
    // As in "out reads it".
    std::string user;
    // The point, where it is stored, and when it is needed.
    struct Site {
        std::vector<Num> point;
        std::vector<Num> place;
        Cond when;
        Cond is_chosen = true;
    };
    std::vector<Site> sites{};
    Culprit reader{};
};

struct Attempt {
    Ways ways;
    // Whether to allow for the arms that are not chosen.
    bool follows_choices = false;
    bool is_earliest = false;
    bool repeats_are_right = false;
};

class ComputedProver {
public:
    explicit ComputedProver(Goals &goals) : goals_(goals), trace_(goals.trace) {}

    void prove() {
        std::vector<Need> needs = needs_of_stores(nullptr);
        add_needs_of_callers(needs);
        GoalCount &count = goals_.proof.count(Topic::computed);
        for (const Need &need : needs) {
            count.goals += need.sites.size();
        }
        const std::vector<bool> proved = prove_quickly(needs);
        for (size_t i = 0; i < needs.size(); i++) {
            if (!goals_.is_cut_off(needs[i].at.path) && (proved[i] || prove_or_report(needs[i]))) {
                count.proved += needs[i].sites.size();
            }
        }
        prove_gaps_unused();
    }

private:
    const std::string &func_of(const Need &need) const {
        return trace_.storages[trace_.productions[need.production].storage].func;
    }

    // With a storage, what all of its stores need, and not only those that are meant to be right.
    std::vector<Need> needs_of_stores(const Storage *whole) {
        std::map<std::tuple<const Access *, PathId, size_t, int, std::vector<size_t>>, Need> needs;
        for (const Demand &demand : goals_.demands) {
            const Access *load = demand.load;
            if (load == nullptr || !load->has_production() ||
                (whole != nullptr && &trace_.storages[demand.store->storage] != whole)) {
                continue;
            }
            // With no store between them, the loads of one store see the same.
            Need &need =
                needs
                    .try_emplace(
                        {demand.store, demand.path, load->production, load->element, load->at.loops},
                        Need{load->production,
                             load->element,
                             {demand.path, load->at.loops, load->at.order},
                             load->is_in_its_production,
                             demand.store->func + " reads"})
                    .first->second;
            need.reader = load->maker;
            need.sites.push_back(
                {load->point, scalars(load->site), whole != nullptr || demand.is_meant, demand.is_chosen});
        }
        std::vector<Need> all;
        std::ranges::transform(needs, std::back_inserter(all), [](auto &entry) {
            return std::move(entry.second);
        });
        return all;
    }

    // The caller reads all of each output, and an extern stage may read all of its input's region.
    void add_needs_of_callers(std::vector<Need> &needs) {
        for (size_t i = 0; i < trace_.productions.size(); i++) {
            const Production &production = trace_.productions[i];
            std::set<int> seen;
            for (const size_t index : production.stores) {
                const Access &store = trace_.accesses[index];
                if ((store.buffer.empty() && !production.is_handed_on) ||
                    !seen.insert(store.element).second || trace_.storages[production.storage].is_folded) {
                    continue;
                }
                const std::vector<Num> point = any_site(goals_.unknowns, store.point.size());
                needs.push_back(
                    {i,
                     store.element,
                     {production.start.path, production.start.loops, SIZE_MAX},
                     false,
                     store.buffer.empty() ? "an extern stage is given" : "the caller is given",
                     {{point, point,
                       contains(store.buffer.empty() ? meant_after(production) : store.region, point)}}});
            }
        }
    }

    // Inside its own production, a load can follow any stage that comes first or shares a loop with it.
    std::pair<size_t, bool> last_stage_and_whether_the_first_is_done(const Need &need) const {
        const Production &production = trace_.productions[need.production];
        std::pair<size_t, bool> found(need.is_inside_it ? 0 : SIZE_MAX, true);
        for (const size_t index : need.is_inside_it ? production.stores : std::vector<size_t>()) {
            const Access &store = trace_.accesses[index];
            const bool shares_a_loop = loops_around_both(store.at, need.at) > production.start.loops.size();
            const bool is_earlier = store.at.order < need.at.order;
            found.first = shares_a_loop || is_earlier ? std::max(found.first, store.stage) : found.first;
            found.second = found.second && (store.stage > 0 || (is_earlier && !shares_a_loop));
        }
        return found;
    }

    // That a production has left it right, and that it is still there.
    std::array<PathGoal, 2> goals_for(const Need &need, const Attempt &attempt) {
        const Production &production = trace_.productions[need.production];
        const bool is_alone = need.sites.size() == 1;
        const std::vector<Num> point =
            is_alone ? need.sites[0].point : any_site(goals_.unknowns, need.sites[0].point.size());
        const bool is_folded = trace_.storages[production.storage].is_folded;
        const std::vector<Num> place =
            is_alone    ? need.sites[0].place
            : is_folded ? any_site(goals_.unknowns, point.size())
                        : point;
        Cond is_needed = false;
        for (const Need::Site &site : need.sites) {
            is_needed = is_needed || (site.when && (attempt.follows_choices ? site.is_chosen : true) &&
                                      are_equal(point, site.point) && are_equal(place, site.place));
        }
        PickedProduction picked(trace_, goals_.unknowns, production, need.at, point, attempt.ways);
        const auto [stage, is_first_done] = last_stage_and_whether_the_first_is_done(need);
        Cond is_meant = true;
        for (size_t i = 0; i < point.size(); i++) {
            const Limits &ends = meant_after(production, stage).at(i);
            is_meant =
                is_meant && picked.instance()(ends.lo) <= point[i] && point[i] <= picked.instance()(ends.hi);
        }
        const bool is_filled =
            production.is_given ||
            (is_first_done && goals_.values.filled.contains({need.production, need.element}));
        const Picked written =
            is_filled ? Picked()
                      : any_writes(goals_, production, need.element, point, picked.instance(),
                                   need.is_inside_it ? &need.at : nullptr, SIZE_MAX, attempt.is_earliest);
        const Cond is_right = picked.has_run() && is_meant;
        const Picked kept = picked.is_kept(place, need.element, attempt.repeats_are_right);
        return {
            {{need.at.path, implies(is_needed && picked.given() && written.given, is_right && written.holds)},
             {need.at.path, implies(is_needed && picked.given() && kept.given && is_right, kept.holds)}}};
    }

    std::vector<Ways> ways_for(const Need &need) {
        const std::vector<Ways> all = ways_to_try(
            trace_, goals_.unknowns, trace_.productions[need.production], need.at,
            slid_.contains(func_of(need)));
        return need.is_inside_it ? std::vector<Ways>(1, Ways(all.front().size(), Way::now)) : all;
    }

    // The first two ways do for nearly all.
    std::vector<bool> prove_quickly(std::span<const Need> needs) {
        std::vector<bool> proved(needs.size());
        for (size_t rank = 0; rank < 2; rank++) {
            std::vector<size_t> open;
            std::vector<PathGoal> firsts;
            std::vector<PathGoal> seconds;
            for (size_t i = 0; i < needs.size() && !must_stop(); i++) {
                if (const std::vector<Ways> ways = proved[i] ? std::vector<Ways>() : ways_for(needs[i]);
                    rank < ways.size()) {
                    const auto [first, second] = goals_for(needs[i], {ways[rank]});
                    open.push_back(i);
                    firsts.push_back(first);
                    seconds.push_back(second);
                }
            }
            const std::vector<bool> is_left = goals_.prove_quickly(firsts);
            for (size_t i = 0; i < open.size(); i++) {
                seconds[i].holds = is_left[i] ? seconds[i].holds : true;
            }
            const std::vector<bool> is_kept = goals_.prove_quickly(seconds);
            for (size_t i = 0; i < open.size(); i++) {
                proved[open[i]] = is_left[i] && is_kept[i];
            }
        }
        return proved;
    }

    // A pure Func whose tails compute no garbage stores the same to a point each time.
    bool repeats_are_right(const Storage &storage) {
        if (const auto [entry, is_new] = repeats_are_right_.try_emplace(&storage, false); !is_new) {
            return entry->second;
        }
        const auto is_pure = [&](size_t index) {
            const Access &access = trace_.accesses[index];
            return !access.is_in_its_production || (access.is_store && access.stage == 0);
        };
        const auto leaves_a_gap = [&](const Demand &demand) {
            return &trace_.storages[demand.store->storage] == &storage &&
                   (demand.load == nullptr || !demand.load->has_production());
        };
        return repeats_are_right_[&storage] =
                   std::ranges::all_of(storage.accesses, is_pure) &&
                   std::ranges::none_of(goals_.demands, leaves_a_gap) &&
                   std::ranges::all_of(needs_of_stores(&storage), [&](const Need &need) {
                       return !failures_of(need, false);
                   });
    }

    // Nothing if it is proved. Otherwise the goals that were not, from the one most likely to be false.
    std::optional<std::vector<PathGoal>> failures_of(const Need &need, bool is_thorough) {
        const Production &production = trace_.productions[need.production];
        std::vector<Attempt> attempts;
        for (const Ways &ways : ways_for(need)) {
            attempts.push_back({ways, true});
            if (!goals_.values.filled.contains({need.production, need.element}) || need.is_inside_it) {
                attempts.push_back({ways, true, true});
            }
        }
        std::vector<PathGoal> failures;
        for (const bool is_slow : {false, true}) {
            const auto holds = [&](PathGoal &goal) {
                return is_slow ? goals_.decide(goal) == Answer::unsat
                               : goals_.prove_quickly({&goal, 1}).front();
            };
            failures.clear();
            for (Attempt attempt : attempts) {
                auto [is_left, is_kept] = goals_for(need, attempt);
                if (!holds(is_left)) {
                    failures.push_back(is_left);
                    continue;
                }
                if (holds(is_kept)) {
                    return std::nullopt;
                }
                failures.insert(failures.begin(), is_kept);
                attempt.repeats_are_right = repeats_are_right(trace_.storages[production.storage]);
                if (PathGoal is_repeated = goals_for(need, attempt)[1];
                    attempt.repeats_are_right && holds(is_repeated)) {
                    return std::nullopt;
                }
            }
            if (!is_thorough) {
                break;
            }
            // A window that failed every quick try has had its likeliest.
            attempts.resize(std::min<size_t>(attempts.size(), 2));
        }
        return failures;
    }

    void report(const std::string &func, const std::string &what, const Culprit &reader, bool is_a_window,
                std::vector<PathGoal> failures) {
        // A goal can fail for a poor hint, where the pipeline is right. A few tiles are likely to show a real
        // fault.
        failures.resize(std::min<size_t>(failures.size(), 2));
        failures.push_back({failures.front().path, failures.front().holds || !goals_.has_extents_from(7)});
        failures.push_back({failures.front().path, !goals_.has_extents_from(19)});
        goals_.report(
            {.fault = {.what = what,
                       .func = func,
                       .pass = is_a_window ? "sliding_window" : "bounds_inference",
                       .reason = is_a_window ? "its window or its fold lacks a value"
                                             : "no stage computes all that is needed",
                       .culprit = is_a_window           ? Culprit{func, 0, {"fold_storage", "store_at"}}
                                  : reader.func.empty() ? Culprit{func, 0, {"bound"}}
                                                        : reader},
             .goals = failures,
             .sought = Sought::uncomputed_value,
             .is_exact = false,
             .most_size = 1 << 30});
    }

    bool prove_or_report(const Need &whole) {
        const std::string &func = func_of(whole);
        const bool is_told = goals_.has_a_fault(func);
        if (goals_.is_finished() || (is_told && goals_.has_given_up())) {
            return false;
        }
        if (!failures_of(whole, false)) {
            return true;
        }
        for (const Need::Site &site : whole.sites) {
            Need need = whole;
            need.sites = {site};
            if (const auto failures = failures_of(need, !is_told)) {
                if (!is_told) {
                    report(func,
                           fmt::format(
                               "each value of {} that {} was computed, and not overwritten", func, need.user),
                           need.reader, ways_for(need).size() > 1, *failures);
                }
                return false;
            }
        }
        return true;
    }

    void prove_gaps_unused() {
        for (const Demand &demand : goals_.demands) {
            if (demand.load != nullptr && demand.load->has_production()) {
                continue;
            }
            const PathGoal goal{demand.path, !(demand.is_meant && demand.is_chosen)};
            const std::string &func = (demand.load != nullptr ? demand.load : demand.store)->func;
            GoalCount &count = goals_.proof.count(Topic::computed);
            count.goals++;
            if (goals_.prove(goal)) {
                count.proved++;
            } else if (!goals_.has_a_fault(func)) {
                report(func,
                       demand.load != nullptr ? func + " is computed before it is read"
                                              : "each load that " + func + " needs is made",
                       demand.store->maker, false, {goal});
            }
        }
    }

    Goals &goals_;
    const Trace &trace_;
    std::set<std::string> slid_ = goals_.lowering.slid_funcs();
    std::map<const Storage *, bool> repeats_are_right_;
};

} // namespace

void prove_regions_filled(Goals &goals) {
    std::vector<std::pair<size_t, int>> open;
    for (size_t i = 0; i < goals.trace.productions.size(); i++) {
        for (const int element : elements_of(goals.trace, goals.trace.productions[i])) {
            open.emplace_back(i, element);
        }
    }
    for (const bool is_earliest : {false, true}) {
        std::vector<PathGoal> tries;
        for (const auto &[index, element] : open) {
            const Production &production = goals.trace.productions[index];
            const std::vector<Num> point = any_site(goals.unknowns, meant_after(production).size());
            Instance now(goals.unknowns);
            const Picked written =
                any_writes(goals, production, element, point, now, nullptr, 0, is_earliest);
            const Cond is_meant = written.holds.is_false() || contains(meant_after(production, 0), point);
            tries.push_back({production.start.path, implies(is_meant && written.given, written.holds)});
        }
        const std::vector<bool> proved = goals.prove_quickly(tries);
        for (size_t i = 0; i < open.size(); i++) {
            if (proved[i]) {
                goals.values.filled.insert(open[i]);
            }
        }
        std::erase_if(open, [&](const auto &entry) { return goals.values.filled.contains(entry); });
    }
}

void prove_loads_computed(Goals &goals) {
    ComputedProver(goals).prove();
}

} // namespace boundsmith
