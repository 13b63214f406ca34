// Keeps the table in docs/rules.md as the registry has it. BOUNDSMITH_REWRITE=1 writes it anew.
#include "rules/core/operator.h"
#include "verifier/support/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace boundsmith {
namespace {

std::string types_in(const std::set<std::string> &names) {
    std::set<std::string> rest = names;
    std::vector<std::string> words;
    const auto take = [&](const auto &group, const char *word) {
        if (std::ranges::all_of(group, [&](Type type) { return rest.contains(type.name()); })) {
            std::ranges::for_each(group, [&](Type type) { rest.erase(type.name()); });
            words.emplace_back(word);
        }
    };
    take(types::all, "all");
    take(types::integers, "integers");
    take(types::floats, "floats");
    words.insert(words.end(), rest.begin(), rest.end());
    return fmt::format("{}", fmt::join(words, ", "));
}

std::string rule_table() {
    std::map<std::string, std::pair<std::string, std::set<std::string>>> rules;
    for (const Rule *rule : Rule::all()) {
        auto &[file, types] = rules[rule->name];
        file = file.empty() || rule->layer == Rule::Layer::range ? rule->site.file : file;
        for (const Signature &signature : rule->signatures) {
            types.insert(signature.result.name());
        }
    }
    std::string table = "| Rule | Result types | Source |\n|---|---|---|\n";
    for (const auto &[name, about] : rules) {
        table += fmt::format("| `{}` | {} | [{}](../{}) |\n", name, types_in(about.second),
                             std::filesystem::path(about.first).filename().string(), about.first);
    }
    return table;
}

TEST(RuleTable, IsAsTheRegistryHasIt) {
    const std::string path = BOUNDSMITH_TESTS "/../docs/rules.md";
    const std::string page = read_file(path);
    const std::string right = page.substr(0, page.find("| Rule |")) + rule_table();
    if (std::getenv("BOUNDSMITH_REWRITE") != nullptr) {
        write_file(path, right);
    }
    EXPECT_EQ(read_file(path), right) << "Run BOUNDSMITH_REWRITE=1 test/run -R RuleTable";
}

} // namespace
} // namespace boundsmith
