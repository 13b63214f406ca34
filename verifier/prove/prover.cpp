#include "verifier/prove/prover.h"

#include "verifier/prove/refutation.h"

#include <chrono>
#include <deque>

namespace boundsmith {
namespace {

// A goal or a lemma.
struct Task {
    std::optional<Goal> goal;
    const Fact *lemma = nullptr;
    bool selected = false;
    Proof proof{};
    size_t queries = 0;
    std::optional<Evidence> sample{};
    double seconds = 0;
    std::vector<size_t> relies_on{};

    enum class State : uint8_t { unvisited, visiting, settled };
    State state = State::unvisited;

    const std::string &rule() const { return goal ? goal->rule->name : lemma->name; }
    Type type() const { return goal ? goal->signature.subject() : lemma->domain; }
    std::string name() const {
        return goal ? goal->name()
                    : lemma->name + " " + lemma->domain.name() + (lemma->is_last_resort ? " size" : "");
    }
    // These take seconds each, so they start first.
    bool is_slow() const { return !goal || goal->rule->theory == Theory::bit_vectors; }
};

std::optional<Evidence> sample_of(const std::vector<Evidence> &evidence, Verdict verdict) {
    if (evidence.empty()) {
        return std::nullopt;
    }
    const auto rank = [](const Evidence &query) {
        return std::pair(query.answer != Answer::unsat, query.smtlib.size());
    };
    return verdict == Verdict::proved ? *std::ranges::min_element(evidence, {}, rank) : evidence.back();
}

// The least of these gives a row its query.
auto rank_as_sample(const Task &task) {
    return std::tuple(
        -static_cast<int>(task.proof.verdict), task.goal ? -static_cast<int>(task.goal->rule->layer) : 0,
        task.sample ? task.sample->smtlib.size() : 0);
}

class Session {
public:
    Session(const ProveOptions &options, AnswerCache &cache) : options_(options), cache_(cache) {}

    ProveReport run() {
        select();
        for (size_t first = 0; first < tasks_.size();) {
            const size_t end = tasks_.size();
            prove_between(first, end);
            for (; first < end; first++) {
                add_what_it_relies_on(first);
            }
        }
        for (Task &task : tasks_) {
            settle(task);
        }
        return report();
    }

private:
    size_t add(Task task) {
        const void *owner = task.goal ? static_cast<const void *>(task.goal->rule) : task.lemma;
        const auto [entry, is_new] = index_.emplace(std::pair(owner, task.name()), tasks_.size());
        if (is_new) {
            tasks_.push_back(std::move(task));
        }
        return entry->second;
    }

    void select() {
        std::vector<Task> candidates;
        for (const Fact &fact : facts()) {
            if (fact.axiom == nullptr) {
                candidates.push_back({.lemma = &fact, .selected = true});
            }
        }
        for (const Rule *rule : Rule::all()) {
            for (const Signature &signature : rule->on_demand ? std::vector<Signature>() : rule->signatures) {
                candidates.push_back({.goal = Goal{rule, signature}, .selected = true});
            }
        }
        std::set<std::string> known;
        for (const Task &task : candidates) {
            known.insert(task.rule());
        }
        const std::set<std::string> names = options_.selection.names_among(known);
        for (Task &task : candidates) {
            if (names.contains(task.rule()) && options_.selection.includes(task.type())) {
                add(std::move(task));
            }
        }
        if (tasks_.empty()) {
            options_.selection.reject_type();
        }
    }

    void prove_between(size_t first, size_t end) {
        std::vector<Task *> batch;
        for (size_t i = first; i < end; i++) {
            batch.push_back(&tasks_[i]);
        }
        std::stable_partition(batch.begin(), batch.end(), [](const Task *task) { return task->is_slow(); });
        in_parallel(batch.size(), options_.jobs, [&](size_t i) {
            Task &task = *batch[i];
            const auto start = std::chrono::steady_clock::now();
            task.proof = task.goal ? prove(*task.goal, cache_, options_.proof)
                                   : prove(*task.lemma, cache_, options_.proof);
            task.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            const std::vector<Evidence> evidence = std::exchange(task.proof.evidence, {});
            task.queries = evidence.size();
            task.sample = sample_of(evidence, task.proof.verdict);
            if (options_.on_evidence) {
                options_.on_evidence(task.name(), evidence);
            }
            if (options_.progress) {
                options_.progress(++done_, end);
            }
        });
    }

    void add_what_it_relies_on(size_t index) {
        Task &task = tasks_[index];
        for (const Goal &goal : task.proof.relies_on) {
            task.relies_on.push_back(add({.goal = goal}));
        }
        for (const Fact *lemma : task.proof.lemmas) {
            task.relies_on.push_back(add({.lemma = lemma}));
        }
    }

    static void withdraw(Task &task, std::string reason) {
        if (task.proof.verdict == Verdict::proved) {
            task.proof.verdict = Verdict::unknown;
            task.proof.reason = std::move(reason);
        }
    }

    // A proof stands only on proofs that stand, and never on itself.
    void settle(Task &task) {
        if (task.state != Task::State::unvisited) {
            return;
        }
        task.state = Task::State::visiting;
        bool relies_on_refuted = false;
        for (const size_t index : task.relies_on) {
            Task &other = tasks_[index];
            settle(other);
            if (other.state == Task::State::visiting) {
                withdraw(task, "it relies on " + other.rule() + ", which relies on it in turn");
            } else if (other.proof.verdict != Verdict::proved) {
                withdraw(task, "it relies on " + other.name() + ", which is " +
                                   std::string(name_of(other.proof.verdict)));
                relies_on_refuted |= other.proof.verdict == Verdict::refuted;
            }
            task.proof.assumes.insert(other.proof.assumes.begin(), other.proof.assumes.end());
        }
        // The fault may well show here too, where Halide can run it.
        if (relies_on_refuted && task.goal && !task.proof.witness) {
            constexpr int tries = 1000;
            task.proof.witness = failure_at_random(*task.goal, tries, {});
            task.proof.verdict = task.proof.witness ? Verdict::refuted : task.proof.verdict;
        }
        task.state = Task::State::settled;
    }

    void merge(const Task &task, ProvedRow &row) const {
        const Proof &proof = task.proof;
        if (row.rule.empty() || proof.verdict > row.verdict) {
            row.rule = task.rule();
            row.type = task.type();
            row.verdict = proof.verdict;
            row.reason = proof.reason;
            row.site = task.goal ? task.goal->rule->site : task.lemma->site;
            if (task.goal && proof.witness) {
                row.counterexample = explain(*task.goal, *proof.witness);
            }
        }
        row.selected |= task.selected;
        if (task.goal) {
            row.signatures.insert(task.goal->signature.name());
        }
        row.paths += proof.paths;
        row.queries += task.queries;
        row.seconds += task.seconds;
        for (const Assumption *assumption : proof.assumes) {
            row.assumptions.insert(assumption->name);
        }
        for (const size_t index : task.relies_on) {
            row.relies_on.insert(tasks_[index].rule());
        }
        row.relies_on.erase(row.rule);
    }

    ProveReport report() const {
        std::map<std::pair<std::string, size_t>, ProvedRow> rows;
        std::map<const ProvedRow *, const Task *> sampled;
        for (const Task &task : tasks_) {
            ProvedRow &row = rows[{task.rule(), column_of(task.type())}];
            merge(task, row);
            const Task *&best = sampled[&row];
            if (task.sample && (best == nullptr || rank_as_sample(task) < rank_as_sample(*best))) {
                best = &task;
                row.query = {task.name(), *task.sample};
            }
        }
        ProveReport report;
        for (const Task &task : tasks_) {
            if (task.goal && task.proof.verdict == Verdict::proved &&
                rows[{task.rule(), column_of(task.type())}].selected) {
                report.goals.push_back({*task.goal, task.proof.guards});
            }
        }
        for (auto &[key, row] : rows) {
            report.rows.push_back(std::move(row));
        }
        return report;
    }

    const ProveOptions &options_;
    AnswerCache &cache_;
    // A deque, so that adding a task moves none.
    std::deque<Task> tasks_;
    std::map<std::pair<const void *, std::string>, size_t> index_;
    std::atomic<size_t> done_ = 0;
};

} // namespace

ProveReport prove_selection(const ProveOptions &options, AnswerCache &cache) {
    return Session(options, cache).run();
}

size_t column_of(Type type) {
    if (type.is_ideal()) {
        return types::all.size() + (type.is_float() ? 1 : 0);
    }
    return static_cast<size_t>(std::find(types::all.begin(), types::all.end(), type) - types::all.begin());
}

} // namespace boundsmith
