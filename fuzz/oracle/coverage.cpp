#include "fuzz/oracle/coverage.h"

namespace boundsmith::fuzz {

bool Coverage::decide(Cond condition, Site site) {
    const uint64_t key = reinterpret_cast<uint64_t>(site.file) << 16 | static_cast<uint64_t>(site.line);
    guards_.try_emplace(key, Guard{site, {}, outermost_})
        .first->second.ways.at(condition.is_true() ? 1 : 0)++;
    return condition.is_true();
}

void Coverage::take(Counts &counts, Owners &owners) {
    for (const auto &[rule, times] : std::exchange(rules_, {})) {
        counts["rule " + rule->name] += times;
    }
    for (const auto &[key, guard] : std::exchange(guards_, {})) {
        for (const size_t way : {0U, 1U}) {
            const std::string path = "path " + guard.site.to_string() + (way == 1 ? " true" : " false");
            if (guard.ways.at(way) > 0) {
                counts[path] += guard.ways.at(way);
                owners[path] = std::max(owners[path], guard.owner != nullptr ? guard.owner->name : "");
            }
        }
    }
}

std::vector<std::string>
unreached(const Counts &counts, bool with_rules, const std::set<std::string> &features) {
    std::set<std::string> wanted;
    for (const Rule *rule : with_rules ? Rule::all() : std::vector<const Rule *>()) {
        wanted.insert("rule " + rule->name);
    }
    for (const std::string &feature : features) {
        wanted.insert("feature " + feature);
    }
    for (const auto &[name, times] : counts) {
        if (name.starts_with("path ")) {
            wanted.insert(name.substr(0, name.rfind(' ')) + (name.ends_with("true") ? " false" : " true"));
        }
    }
    std::erase_if(wanted, [&](const std::string &name) { return counts.contains(name); });
    return {wanted.begin(), wanted.end()};
}

} // namespace boundsmith::fuzz
