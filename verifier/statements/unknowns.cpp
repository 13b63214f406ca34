#include "verifier/statements/unknowns.h"

namespace boundsmith {

bool Unknown::is_field(std::string_view field) const {
    const size_t last_dot = name.find_last_not_of("0123456789");
    return kind == Kind::symbol && last_dot + 1 < name.size() &&
           std::string_view(name).substr(0, last_dot + 1).ends_with("." + std::string(field) + ".");
}

bool Unknown::is_param() const {
    return kind == Kind::symbol && name.find('.') == std::string::npos && !type.is_opaque();
}

Num Unknowns::named(const std::string &key, const Unknown &about) {
    const auto [entry, is_new] = named_.try_emplace(key);
    if (is_new) {
        const std::string name =
            about.kind == Unknown::Kind::symbol ? about.name : "#" + std::to_string(about_.size());
        entry->second = graph.variable(name, about.type.is_opaque() ? types::uint64 : about.type);
        about_.emplace(entry->second.term(), about);
    }
    return entry->second;
}

Num Unknowns::fresh(const Unknown &about) {
    return named("#" + std::to_string(about_.size()), about);
}

PathId Unknowns::extended(PathId path, const PathFact &premise) {
    paths_.emplace_back(path, premise);
    return paths_.size() - 1;
}

std::vector<PathFact> Unknowns::premises(PathId path) const {
    std::vector<PathFact> all;
    for (; path != 0; path = paths_[path].first) {
        all.push_back(paths_[path].second);
    }
    return all;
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

bool Unknowns::has(TermId term, Unknown::Kind kind) {
    return std::ranges::any_of(in(term), [&](TermId id) { return about_.at(id).kind == kind; });
}

Cond Unknowns::facts_about(Cond condition, bool with_reads) {
    constexpr size_t most_reads = 40;
    Cond known = true;
    std::vector<TermId> reads;
    for (const TermId id : in(condition.term())) {
        const Unknown &about = about_.at(id);
        if (about.type.is_integer()) {
            known = known && limits(about.type).contains(graph.number(id));
        }
        if (!with_reads || about.kind != Unknown::Kind::input || reads.size() == most_reads) {
            continue;
        }
        for (const TermId other : reads) {
            Cond same_site = about_.at(other).name == about.name;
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

} // namespace boundsmith
