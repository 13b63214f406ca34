#include "verifier/prove/second_opinion.h"

#include "verifier/support/process.h"

#include <numeric>
#include <regex>
#include <sstream>

namespace boundsmith {

std::string script_of(const std::string &goal, const std::vector<Evidence> &evidence) {
    std::string script =
        "; " + goal +
        "\n; An unsat query shows that one path cannot fail. A sat one shows that the rule applies.\n";
    for (const Evidence &query : evidence) {
        script += "; Z3: " + std::string(name_of(query.answer)) + "\n" + query.smtlib + "(reset)\n";
    }
    return script;
}

void export_script(const std::filesystem::path &folder, const std::string &goal,
                   const std::vector<Evidence> &evidence) {
    static const std::regex punctuation("[^A-Za-z0-9_.]+");
    const std::filesystem::path path = folder / (std::regex_replace(goal, punctuation, "-") + ".smt2");
    std::ofstream file(path);
    if (!(file << script_of(goal, evidence) << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
}

size_t total_of(const std::map<std::string, size_t> &by_goal) {
    return std::accumulate(by_goal.begin(), by_goal.end(), size_t{0}, [](size_t sum, const auto &entry) {
        return sum + entry.second;
    });
}

Cvc5Recheck::Cvc5Recheck() {
    const std::string about = run_program({"cvc5", "--version"}).out;
    std::smatch number;
    version = std::regex_search(about, number, std::regex("[0-9]+(\\.[0-9]+)+")) ? number.str() : "unknown";
}

void Cvc5Recheck::check(const std::string &goal, const std::vector<Evidence> &evidence) {
    std::istringstream replies(
        run_program({"cvc5", "--lang=smt2", "--tlimit-per=10000", "--quiet"}, script_of(goal, evidence)).out);
    const std::scoped_lock lock(mutex_);
    for (const Evidence &query : evidence) {
        std::string reply;
        std::getline(replies, reply);
        if (query.answer == Answer::unknown) {
            continue;
        }
        if (reply == name_of(query.answer)) {
            agreed++;
        } else if (reply == "sat" || reply == "unsat") {
            disagreed[goal]++;
        } else {
            undecided[goal]++;
        }
    }
}

} // namespace boundsmith
