// A cold and a warm `prove`, beside plain bit-blasting of the same obligations in the same Z3.
// Usage: bench_prove [SAMPLE size]. Exits 1 if a target is missed.
#include "verifier/prove/proof.h"
#include "verifier/support/parallel.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <thread>

namespace boundsmith {
namespace {

constexpr double cap_seconds = 10;

double seconds_taken(const std::function<void()> &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// One path of one rule. A rule with no width has to be blasted once for each integer type.
struct Obligation {
    Goal goal;
    int path;
    std::optional<Type> width;
};

bool has_ideal_operand(const Goal &goal) {
    const auto operands = goal.signature.operands();
    return goal.signature.result.is_ideal() &&
           std::any_of(operands.begin(), operands.end(), std::mem_fn(&Type::is_ideal));
}

// Every goal that `prove` visits. Those with a real in them cannot be blasted, and cost the baseline nothing.
std::vector<Obligation> integer_obligations() {
    std::vector<Goal> goals;
    for (const Rule *rule : Rule::all()) {
        for (const Signature &signature : rule->on_demand ? std::vector<Signature>() : rule->signatures) {
            goals.push_back({rule, signature});
        }
    }
    std::vector<Obligation> obligations;
    for (size_t i = 0; i < goals.size(); i++) {
        const Goal goal = goals[i];
        int path = 0;
        for_each_path(goal, {}, [&](TermGraph &graph, const TrialResult &outcome) {
            std::copy_if(outcome.relies_on.begin(), outcome.relies_on.end(), std::back_inserter(goals),
                         [&](const Goal &other) {
                             return other.rule->on_demand &&
                                    std::find(goals.begin(), goals.end(), other) == goals.end();
                         });
            const Cond violated = outcome.is_violated();
            const bool is_needed = !violated.is_false() && !mentions(graph, violated, [](const Term &term) {
                return term.sort == Sort::real;
            });
            if (is_needed && has_ideal_operand(goal)) {
                for (const Type type : types::integers) {
                    obligations.push_back({goal, path, type});
                }
            } else if (is_needed) {
                obligations.push_back({goal, path, std::nullopt});
            }
            path++;
            return true;
        });
    }
    return obligations;
}

std::string blasted(const Obligation &obligation) {
    const Type widest = obligation.width.value_or(types::int64.with_bits(TermGraph::widest));
    std::string text;
    int path = 0;
    const auto visit = [&](TermGraph &graph, const TrialResult &outcome) {
        if (path++ == obligation.path) {
            text = make_query(graph, outcome.is_violated(), {Theory::bit_vectors, Detail::full}).text;
        }
        return text.empty();
    };
    for_each_path(obligation.goal, {}, visit, widest.bits + (widest.is_unsigned() ? 1 : 0));
    return text;
}

struct Baseline {
    double seconds;
    double standard_error;
};

Baseline measure_baseline(size_t sample_size, unsigned jobs) {
    std::vector<Obligation> all = integer_obligations();
    const auto order = [](const Obligation &o) {
        return std::tuple(o.goal.name(), o.path, o.width.value_or(Type{}).name());
    };
    std::sort(all.begin(), all.end(), [&](const Obligation &a, const Obligation &b) {
        return order(a) < order(b);
    });
    Sampler sampler(1);
    std::vector<size_t> sample(sample_size);
    std::generate(sample.begin(), sample.end(), [&] { return sampler.below(all.size()); });

    std::vector<double> times(sample_size);
    std::atomic<size_t> undecided = 0;
    in_parallel(sample_size, jobs, [&](size_t i) {
        const std::string query = blasted(all[sample[i]]);
        const double taken = seconds_taken([&] {
            undecided +=
                solve(query, {.milliseconds = static_cast<unsigned>(cap_seconds * 1000)}).answer ==
                        Answer::unknown
                    ? 1
                    : 0;
        });
        times[i] = std::min(taken, cap_seconds);
    });
    const auto count = static_cast<double>(sample_size);
    const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
    const double variance =
        std::inner_product(times.begin(), times.end(), times.begin(), 0.0) / count - mean * mean;
    const double scale = static_cast<double>(all.size()) / jobs;
    fmt::print("bit-blasting: {} of {} obligations sampled, {} undecided at {} s, {:.3f} s each\n",
               sample_size, all.size(), undecided.load(), cap_seconds, mean);
    return {mean * scale, std::sqrt(variance / count) * scale};
}

int run(size_t sample_size) {
    const unsigned jobs = std::thread::hardware_concurrency();
    const std::filesystem::path cache =
        std::filesystem::temp_directory_path() / fmt::format("boundsmith-bench-{}", getpid());
    bool all_proved = true;
    const auto time_prove = [&](std::string_view label) {
        Finished finished;
        const double seconds = seconds_taken([&] {
            finished = run_program(
                {"env", "BOUNDSMITH_CACHE=" + cache.string(), BOUNDSMITH_PROGRAM, "prove", "--json"});
        });
        all_proved &= finished.status == 0;
        fmt::print("{} prove: {:.1f} s on {} threads, {}\n", label, seconds, jobs,
                   nlohmann::json::parse(finished.out).at("summary").dump());
        return seconds;
    };
    const double cold = time_prove("cold");
    const double warm = time_prove("warm");
    std::filesystem::remove_all(cache);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const long megabytes = usage.ru_maxrss / 1024;

    const Baseline baseline = measure_baseline(sample_size, jobs);
    fmt::print("bit-blasting, estimated for all: {:.0f} s (standard error {:.0f} s) on {} threads\n\n",
               baseline.seconds, baseline.standard_error, jobs);
    fmt::print("bit-blasting / cold  {:6.1f}     (target: at least 100)\n", baseline.seconds / cold);
    fmt::print("cold / warm          {:6.1f}     (target: at least 20)\n", cold / warm);
    fmt::print("peak memory          {:6} MB  (target: under 2048)\n", megabytes);
    return all_proved && baseline.seconds >= 100 * cold && cold >= 20 * warm && megabytes < 2048 ? 0 : 1;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    return boundsmith::run(argc > 1 ? std::stoul(argv[1]) : 400);
}
