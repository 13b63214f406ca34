#include "tools/cli/prove_output.h"

#include <pugixml.hpp>

#include <sstream>

namespace boundsmith {

// A refutation is a failure. Unknown and vacuous are errors, since neither may look like a pass or a skip.
std::string as_junit(const ProveResult &result) {
    pugi::xml_document document;
    pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
    const auto add_case = [&](const std::string &group, const std::string &name) {
        pugi::xml_node test = suite.append_child("testcase");
        test.append_attribute("classname") = group.c_str();
        test.append_attribute("name") = name.c_str();
        return test;
    };
    const auto fail =
        [](pugi::xml_node test, bool is_finding, const std::string &message, const std::string &details) {
            pugi::xml_node problem = test.append_child(is_finding ? "failure" : "error");
            problem.append_attribute("message") = message.c_str();
            problem.text() = details.c_str();
        };
    for (const ProvedRow &row : result.rows) {
        if (!row.selected && row.verdict == Verdict::proved) {
            continue;
        }
        pugi::xml_node test = add_case(row.rule, row.type.name());
        test.append_attribute("file") = row.site.file;
        test.append_attribute("line") = row.site.line;
        test.append_attribute("time") = std::to_string(row.seconds).c_str();
        if (row.verdict != Verdict::proved) {
            fail(test, row.verdict == Verdict::refuted, std::string(name_of(row.verdict)),
                 row.counterexample ? describe(*row.counterexample) : row.reason);
        }
    }
    if (result.recheck != nullptr) {
        for (const auto &[goal, count] : result.recheck->disagreed) {
            fail(add_case("recheck", goal), true, "cvc5 disagrees with Z3", "");
        }
    }
    for (const Mutant &mutant : result.mutants.value_or(std::vector<Mutant>())) {
        if (mutant.fate == Fate::missed || mutant.fate == Fate::undecided) {
            fail(add_case("mutants", mutant.goal), mutant.fate == Fate::missed,
                 std::string(name_of(mutant.fate)), mutant.mutation.describe());
        }
    }
    suite.append_attribute("name") = "boundsmith prove";
    suite.append_attribute("tests") = suite.select_nodes("testcase").size();
    suite.append_attribute("failures") = suite.select_nodes("testcase/failure").size();
    suite.append_attribute("errors") = suite.select_nodes("testcase/error").size();
    suite.append_attribute("time") = std::to_string(result.seconds).c_str();
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

} // namespace boundsmith
