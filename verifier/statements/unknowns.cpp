#include "verifier/statements/unknowns.h"

namespace boundsmith {

bool Unknown::is_field(std::string_view field) const {
    return kind == Kind::symbol && is_field_name(name, field);
}

bool Unknown::is_param() const {
    return kind == Kind::symbol && name.find('.') == std::string::npos && !type.is_opaque();
}

Num Unknowns::named(const std::string &key, Unknown about) {
    std::string whole = key;
    for (const Num &operand : about.site) {
        whole += " " + std::to_string(operand.term());
    }
    const auto [entry, is_new] = named_.try_emplace(whole);
    if (is_new) {
        const std::string name =
            about.kind == Unknown::Kind::symbol ? about.name : "#" + std::to_string(about_.size());
        entry->second = graph.variable(name, about.type.is_opaque() ? types::uint64 : about.type);
        about.key = key;
        const bool is_a_symbol = about.kind == Unknown::Kind::symbol;
        about.range = is_a_symbol ? supported_.range_of(about.name, about.type) : about.range;
        if (is_a_symbol && about.range) {
            limits_used_.insert(supported_.describe(about.name));
        }
        about_.emplace(entry->second.term(), std::move(about));
    }
    return entry->second;
}

Num Unknowns::fresh(const Unknown &about) {
    return named("#" + std::to_string(about_.size()), about);
}

Num Unknowns::symbol(const std::string &name, Type type) {
    return named(name, {Unknown::Kind::symbol, name, type});
}

PathId Unknowns::extended(PathId path, const PathFact &premise) {
    paths_.emplace_back(path, premise);
    return paths_.size() - 1;
}

// A path has a greater number than those on the way to it.
std::vector<PathFact> Unknowns::premises(PathId path, PathId but_for) const {
    std::vector<PathFact> all;
    while (path != but_for) {
        if (path > but_for) {
            all.push_back(last_fact(path));
            path = before(path);
        } else {
            but_for = before(but_for);
        }
    }
    return all;
}

Cond Unknowns::leads(PathId from, PathId path, bool with_checks) const {
    Cond all = true;
    for (const PathFact &premise : premises(path, from)) {
        all = all && (with_checks || !premise.is_check ? premise.holds : true);
    }
    return all;
}

bool Unknowns::is_on_the_way(PathId earlier, PathId path) const {
    while (path > earlier) {
        path = before(path);
    }
    return path == earlier;
}

const std::vector<TermId> &Unknowns::in(TermId term) {
    const auto [entry, is_new] = inside_.try_emplace(term);
    if (is_new) {
        std::ranges::copy_if(graph.reachable(term), std::back_inserter(entry->second), [&](TermId id) {
            return graph[id].op == Op::variable;
        });
    }
    return entry->second;
}

std::vector<TermId> Unknowns::behind(TermId term) {
    std::vector<TermId> all = in(term);
    std::set<TermId> seen(all.begin(), all.end());
    for (size_t i = 0; i < all.size(); i++) {
        for (const Num &operand : about_.at(all[i]).site) {
            std::ranges::copy_if(in(operand.term()), std::back_inserter(all), [&](TermId id) {
                return seen.insert(id).second;
            });
        }
    }
    return all;
}

// A term is younger than all that is behind it, so they are worked out in order.
unsigned Unknowns::kinds_behind(TermId term) {
    while (kinds_.size() <= term) {
        const auto id = static_cast<TermId>(kinds_.size());
        unsigned kinds = 0;
        for (const TermId operand : graph[id].operands) {
            kinds |= kinds_[operand];
        }
        if (const auto found = about_.find(id); found != about_.end()) {
            kinds |= 1U << static_cast<unsigned>(found->second.kind);
            for (const Num &operand : found->second.site) {
                kinds |= kinds_.at(operand.term());
            }
        }
        kinds_.push_back(kinds);
    }
    return kinds_[term];
}

bool Unknowns::has(TermId term, Unknown::Kind kind) {
    return (kinds_behind(term) >> static_cast<unsigned>(kind) & 1U) != 0;
}

Cond Unknowns::reads_agree(std::span<const TermId> unknowns) const {
    constexpr size_t most_reads = 40;
    Cond known = true;
    std::vector<TermId> reads;
    for (const TermId id : unknowns) {
        const Unknown &about = about_.at(id);
        if (about.kind != Unknown::Kind::input || reads.size() == most_reads) {
            continue;
        }
        for (const TermId other : reads) {
            Cond same_site = about_.at(other).key == about.key;
            for (size_t i = 0; i < about.site.size() && !same_site.is_false(); i++) {
                same_site = same_site && about.site[i] == about_.at(other).site.at(i);
            }
            known =
                known &&
                (same_site.is_false() ? true : implies(same_site, graph.number(id) == graph.number(other)));
        }
        reads.push_back(id);
    }
    return known;
}

Cond Unknowns::facts_about(Cond condition, bool in_full) {
    std::vector<TermId> all = in(condition.term());
    std::set<TermId> seen(all.begin(), all.end());
    Cond known = true;
    const auto state = [&](Cond fact) {
        known = known && fact;
        std::ranges::copy_if(in(fact.term()), std::back_inserter(all), [&](TermId id) {
            return seen.insert(id).second;
        });
    };
    bool has_compared_reads = !in_full;
    for (size_t i = 0; i < all.size(); i++) {
        const Unknown &about = about_.at(all[i]);
        const Num value = graph.number(all[i]);
        if (about.range && about.kind != Unknown::Kind::loop) {
            known = known && about.range->contains(value);
        } else if (about.type.is_integer() && !about.type.is_ideal()) {
            known = known && limits(about.type).contains(value);
        }
        if (in_full && about.kind == Unknown::Kind::result) {
            state(implies(about.is_defined, value == about.meaning));
        }
        if (i + 1 == all.size() && !std::exchange(has_compared_reads, true)) {
            state(reads_agree(all));
        }
    }
    return known;
}

} // namespace boundsmith
