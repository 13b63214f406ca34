#include "fuzz/campaign/campaign.h"

#include "fuzz/campaign/beside_stock.h"
#include "fuzz/campaign/finding_files.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/cases/directives.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/oracle/compile_only.h"

#include <fmt/format.h>

#include <bit>
#include <condition_variable>
#include <deque>
#include <future>

namespace boundsmith::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

// A unit is one batch of pipelines, with expressions in between.
constexpr uint64_t pipelines_in_a_unit = 24;
constexpr uint64_t cases_for_a_pipeline = 32;
// After this many pipelines another is compiled for some other machine, which takes about a tenth of the
// time.
constexpr uint64_t pipelines_for_a_compile = 8;

void adopt_settings(const Plan &plan, Store &store) {
    const std::map<std::string, std::string> settings{
        {"--seed", std::to_string(plan.seed)},
        {"--shard", fmt::format("{}/{}", plan.shard, plan.shards)},
        {"--engine", plan.engine},
        {"--target", plan.workers.target},
        {"--only", plan.kinds},
        {"engine settings", plan.policy}};
    std::string source;
    for (const auto &[name, value] : settings) {
        if (!store.setting("source").empty() && store.setting(name) != value) {
            throw std::invalid_argument(fmt::format(
                "{} holds a campaign with {} {}, not {}; name another folder with --out",
                plan.folder.string(), name, store.setting(name), value));
        }
        source += fmt::format("{}{} {}", source.empty() ? "" : " ", name, value);
    }
    std::map<std::string, std::string> all = settings;
    all["source"] = source;
    store.set(all);
}

class Campaign {
public:
    Campaign(const Plan &plan, Store &store)
        : plan_(plan), store_(store), options_(plan.workers), next_(store.first_open_unit()),
          unit_size_(pipelines_in_a_unit * (plan.kinds == "pipelines" ? 1 : cases_for_a_pipeline)),
          seconds_before_(
              static_cast<double>(store.counts_by_source()[store.setting("source")]["milliseconds"]) / 1000) {
        options_.should_stop = [this] {
            return is_stopping_ || is_out_of_time() || plan_.workers.should_stop();
        };
    }

    bool run(const std::function<void(const Counts &, size_t)> &show) {
        std::vector<std::future<void>> jobs(plan_.jobs);
        for (std::future<void> &job : jobs) {
            job = std::async(std::launch::async, [this] { work(); });
        }
        for (const std::future<void> &job : jobs) {
            while (job.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
                const std::scoped_lock lock(mutex_);
                shown_["milliseconds"] = static_cast<uint64_t>(1000 * seconds());
                show(shown_, causes_);
            }
        }
        for (std::future<void> &job : jobs) {
            job.get();
        }
        store_.note_time(seconds());
        return !was_stopped_ || is_out_of_time();
    }

private:
    struct Unit {
        uint64_t index;
        // Of its cases, counted from its start.
        uint64_t first;
        uint64_t end;
        Focus focus;
    };

    struct Failure {
        Finding finding;
        Attribution attribution;
    };

    double seconds() const {
        return seconds_before_ + std::chrono::duration<double>(Clock::now() - start_).count();
    }
    bool is_out_of_time() const { return plan_.seconds && seconds() >= *plan_.seconds; }
    bool is_for_gpu() const { return options_.target != "host"; }
    uint64_t first_number(uint64_t unit) const { return (unit * plan_.shards + plan_.shard) * unit_size_; }

    Focus focus_from(const Owners &reached) const {
        Counts counts;
        for (const auto &[name, owner] : reached) {
            counts[name] = 1;
        }
        Focus focus;
        for (const std::string &name :
             unreached(counts, plan_.engine != "stock", all_features(is_for_gpu()))) {
            const std::string guard = name.substr(0, name.rfind(' '));
            focus.insert(name.starts_with("path ") ? reached.lower_bound(guard + ' ')->second
                                                   : name.substr(name.find(' ') + 1));
        }
        return focus;
    }

    // A unit is steered only by units well before it, so its cases do not depend on timing or on --jobs.
    std::optional<Unit> take_unit() {
        std::unique_lock lock(mutex_);
        while (store_.cases_done_in(next_, unit_size_) == unit_size_) {
            next_++;
        }
        Unit unit{next_++, 0, unit_size_, {}};
        unit.first = store_.cases_done_in(unit.index, unit_size_);
        if (plan_.cases) {
            unit.end = std::min(unit_size_, *plan_.cases - std::min(*plan_.cases, first_number(unit.index)));
        }
        if (unit.first >= unit.end) {
            return std::nullopt;
        }
        const uint64_t horizon = unit.index < 32 ? 0 : std::bit_floor(unit.index) / 4;
        while (store_.first_open_unit() < horizon) {
            if (options_.should_stop()) {
                throw Stopped();
            }
            committed_.wait_for(lock, std::chrono::milliseconds(200));
        }
        unit.focus = horizon == 0 ? Focus() : focus_from(store_.reached_before(horizon));
        return unit;
    }

    // What may be ours is shrunk at once, and so is what costs little.
    void file(Finding finding, Triage &triage, Counts &counts) {
        finding.file.target = is_compile_only(finding.file.target) ? finding.file.target : options_.target;
        const Attribution attribution = triage.attribute(finding);
        counts["signature " + attribution.signature]++;
        {
            const std::scoped_lock lock(mutex_);
            const auto is_alike = [&](const Failure &other) {
                return other.attribution.signature == attribution.signature;
            };
            const bool has_enough =
                store_.times_shrunk(attribution.signature) +
                    std::count_if(waiting_.begin(), waiting_.end(), is_alike) >=
                attribution.worth;
            if (has_enough && !attribution.stock_passes) {
                return;
            }
            store_.keep(finding, seconds());
            causes_ = write_finding_files(plan_.folder, store_.findings());
            if (!plan_.shrinks || has_enough) {
                is_stopping_ = is_stopping_ || (plan_.fail_fast && finding.cause.is_an_engine());
                return;
            }
            if (finding.cause.owner != "verified" && !(plan_.fail_fast && finding.cause.is_an_engine()) &&
                std::holds_alternative<PipelineCase>(finding.file.tried)) {
                const bool is_new =
                    std::none_of(waiting_.begin(), waiting_.end(), is_alike) &&
                    store_.times_shrunk(attribution.signature) == 0;
                waiting_.insert(is_new ? waiting_.begin() : waiting_.end(), {finding, attribution});
                return;
            }
        }
        shrink({finding, attribution}, triage);
    }

    void shrink(const Failure &failure, Triage &triage) {
        const Finding small = triage.shrunk(failure.finding, failure.attribution);
        const std::scoped_lock lock(mutex_);
        store_.keep_shrunk(small, failure.finding.cause, failure.attribution.signature, seconds());
        causes_ = write_finding_files(plan_.folder, store_.findings());
        is_stopping_ = is_stopping_ || (plan_.fail_fast && small.cause.is_an_engine());
    }

    // Shrinking gets a share of the time, or all of it when the end is near. False if none was done.
    bool shrink_one_that_waits(Triage &triage, bool is_ending) {
        constexpr double share = 0.3;
        constexpr double typical_seconds = 10;
        std::unique_lock lock(mutex_);
        const double start = seconds();
        const double needed = typical_seconds * static_cast<double>(waiting_.size()) / plan_.jobs;
        is_ending |= plan_.seconds && *plan_.seconds - start < std::min(needed, share * *plan_.seconds);
        if (waiting_.empty() ||
            (!is_ending &&
             seconds_shrinking_ + typical_seconds > share * plan_.jobs * (start - seconds_before_))) {
            return false;
        }
        const Failure failure = std::move(waiting_.front());
        waiting_.pop_front();
        seconds_shrinking_ += typical_seconds;
        lock.unlock();
        shrink(failure, triage);
        lock.lock();
        seconds_shrinking_ += seconds() - start - typical_seconds;
        return true;
    }

    // Those that an earlier run had no time for.
    void take_up_unshrunk(Worker &worker, Triage &triage) {
        std::unique_lock lock(mutex_);
        std::vector<StoredFinding> stored =
            std::exchange(has_taken_up_, true) ? std::vector<StoredFinding>() : store_.findings();
        lock.unlock();
        for (auto &[finding, first_seen] : stored) {
            const std::string target = finding.file.target;
            if (finding.is_shrunk || (target != options_.target && !is_compile_only(target))) {
                continue;
            }
            finding.outcome =
                judge_beside_stock(worker, {finding.file.tried}, {finding.file.engine == "stock", target})
                    .at(0);
            if (const Cause stored_as = finding.cause; finding.outcome.is_finding()) {
                const Attribution attribution = triage.attribute(finding);
                finding.cause = stored_as;
                const std::scoped_lock again(mutex_);
                waiting_.push_back({finding, attribution});
            }
        }
    }

    // A proof costs as much as several pipelines, so only the first of some units gets one.
    static constexpr uint64_t units_for_a_proof = 4;

    // A witness is judged by running it.
    static void
    try_all_sizes(const CaseFile &file, Worker &worker, Counts &counts, std::vector<Finding> &failures) {
        const bool stock = file.engine == "stock";
        const Reply reply = worker.ask_about({Request::Kind::all_sizes, stock}, file.tried);
        counts["all sizes " + (reply.text.empty() ? "undecided" : reply.text)]++;
        if (!reply.text.empty() && !reply.cases.empty()) {
            const Case at_witness = case_from_text(reply.cases.front()).tried;
            if (const Outcome outcome = judge_beside_stock(worker, {at_witness}, {stock}).at(0);
                outcome.is_finding()) {
                counts["all sizes found"]++;
                failures.push_back({{}, {at_witness, file.engine}, outcome});
            }
        }
    }

    // The targets take turns, by the number of the pipeline that was run before.
    void try_compiling(uint64_t number, const Focus &focus, Worker &worker, Counts &counts,
                       std::vector<Finding> &failures) const {
        const uint64_t ordinal = number / (unit_size_ / pipelines_in_a_unit);
        if (is_for_gpu() || plan_.engine == "stock" || ordinal % pipelines_for_a_compile != 0) {
            return;
        }
        const CompileTarget &target =
            compile_targets.at(ordinal / pipelines_for_a_compile % compile_targets.size());
        const Case tried = pipeline_to_compile(plan_.seed, number, target.is_gpu, focus);
        const Outcome outcome = judge_beside_stock(worker, {tried}, {false, target.name}).at(0);
        counts[fmt::format("compiles tried {}", target.name)]++;
        if (outcome.is_finding()) {
            counts[fmt::format("compiles failed {}", target.name)]++;
            failures.push_back({{}, {tried, "verified", target.name}, outcome});
        } else if (outcome.symptom == Symptom::none) {
            counts[fmt::format("compiles done {}", target.name)]++;
        }
    }

    void try_unit(const Unit &unit, Worker &worker, Triage &triage) {
        Request expressions{Request::Kind::expressions, false, {}, plan_.seed, {}, unit.focus};
        std::vector<Case> pipelines;
        Reply seen{.counts = {{"cases", unit.end - unit.first}}};
        std::vector<Finding> failures;
        for (uint64_t i = unit.first; i < unit.end; i++) {
            const uint64_t number = first_number(unit.index) + i;
            if (plan_.kinds == "pipelines" || (plan_.kinds == "both" && i % cases_for_a_pipeline == 0)) {
                pipelines.emplace_back(pipeline_numbered(plan_.seed, number, is_for_gpu(), unit.focus));
                try_compiling(number, unit.focus, worker, seen.counts, failures);
            } else {
                expressions.numbers.push_back(number);
            }
        }
        for (const std::string engine : {"verified", "stock"}) {
            if (plan_.engine != engine && plan_.engine != "both") {
                continue;
            }
            expressions.stock = engine == "stock";
            worker.try_expressions(expressions, seen);
            for (size_t i = 0; i < seen.cases.size(); i++) {
                failures.push_back({{}, {case_from_text(seen.cases[i]).tried, engine}, seen.outcomes[i]});
            }
            seen.cases.clear();
            seen.outcomes.clear();
            const std::vector<Outcome> outcomes =
                judge_beside_stock(worker, pipelines, {expressions.stock, options_.target}, &seen);
            for (size_t i = 0; i < outcomes.size(); i++) {
                count_pipeline(std::get<PipelineCase>(pipelines[i]), outcomes[i], seen.counts);
                if (outcomes[i].is_finding()) {
                    failures.push_back({{}, {pipelines[i], engine}, outcomes[i]});
                } else if (i == 0 && unit.index % units_for_a_proof == 0 && outcomes[i].checks > 0 &&
                           !is_for_gpu()) {
                    try_all_sizes({pipelines[i], engine}, worker, seen.counts, failures);
                }
            }
        }
        for (const Finding &failure : failures) {
            file(failure, triage, seen.counts);
        }
        const std::scoped_lock lock(mutex_);
        store_.commit({unit.index, unit.end, unit_size_, seen.counts, seen.owners}, seconds());
        shown_ = store_.counts();
        committed_.notify_all();
    }

    void work() try {
        Worker worker(options_);
        Worker thorough(optimizing(options_));
        Triage triage(worker, thorough, plan_.shrinks);
        take_up_unshrunk(worker, triage);
        for (bool is_ending = false;;) {
            if (shrink_one_that_waits(triage, is_ending)) {
                continue;
            }
            if (is_ending) {
                return;
            }
            const std::optional<Unit> unit = take_unit();
            is_ending = !unit;
            if (unit) {
                try_unit(*unit, worker, triage);
            }
        }
    } catch (const Stopped &) {
        was_stopped_ = true;
        is_stopping_ = true;
    } catch (...) {
        is_stopping_ = true;
        throw;
    }

    const Plan &plan_;
    Store &store_;
    WorkerOptions options_;
    uint64_t next_;
    uint64_t unit_size_;
    double seconds_before_;
    Clock::time_point start_ = Clock::now();

    std::mutex mutex_;
    std::condition_variable committed_;
    std::deque<Failure> waiting_;
    double seconds_shrinking_ = 0;
    bool has_taken_up_ = !plan_.shrinks;
    Counts shown_ = store_.counts();
    size_t causes_ = write_finding_files(plan_.folder, store_.findings());
    std::atomic<bool> is_stopping_ = false;
    std::atomic<bool> was_stopped_ = false;
};

} // namespace

void count_pipeline(const PipelineCase &pipeline, const Outcome &outcome, Counts &counts) {
    counts["pipelines"]++;
    counts["runs"] += outcome.checks;
    if (outcome.checks == 0) {
        counts["reason " + name_of(outcome.symptom) + ": " + outcome.gist]++;
        return;
    }
    counts["pipelines run"]++;
    for (const std::string &feature : features_of(pipeline)) {
        counts["feature " + feature]++;
    }
}

bool run_campaign(const Plan &plan, Store &store, const std::function<void(const Counts &, size_t)> &show) {
    adopt_settings(plan, store);
    const std::string source = store.setting("source");
    Counts counts = store.counts_by_source()[source];
    counts[fmt::format("device {}: {}", plan.workers.target, Worker(plan.workers).devices())] = 1;
    store.replace_counts(source, counts);
    return Campaign(plan, store).run(show);
}

} // namespace boundsmith::fuzz
