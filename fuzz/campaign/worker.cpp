#include "fuzz/campaign/worker.h"

#include "fuzz/cases/case_file.h"
#include "fuzz/generate/expressions.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace boundsmith::fuzz {
namespace {

// Compiled code is never quite all freed, and a stray write may have done harm.
constexpr size_t requests_in_a_life = 200;

std::string name_of(Phase phase) {
    constexpr std::array names{"starting", "generating", "bounding", "lowering", "compiling", "running"};
    return names.at(static_cast<size_t>(phase));
}

std::string last_line(std::string text) {
    text.erase(text.find_last_not_of('\n') + 1);
    return text.substr(text.rfind('\n') + 1).substr(0, 300);
}

void add(const Reply &reply, Reply &seen) {
    for (const auto &[name, count] : reply.counts) {
        seen.counts[name] += count;
    }
    seen.owners.insert(reply.owners.begin(), reply.owners.end());
}

} // namespace

Worker::Worker(WorkerOptions options)
    : options_(std::move(options)), shared_(memfd_create("whereabouts", MFD_CLOEXEC)) {
    if (ftruncate(shared_, sizeof(Whereabouts)) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot share memory with a worker");
    }
    whereabouts_ = &map_whereabouts(shared_);
}

Worker::~Worker() {
    munmap(whereabouts_, sizeof(Whereabouts));
    close(shared_);
}

std::variant<Reply, Outcome> Worker::ask(const Request &request) {
    if (options_.should_stop()) {
        throw Stopped();
    }
    if (!process_ || ++requests_ == requests_in_a_life) {
        std::vector<std::string> command{"/proc/self/exe", "fuzz", "worker", "--target", options_.target};
        if (options_.optimize) {
            command.emplace_back("--optimize");
        }
        process_.emplace(command, shared_);
        requests_ = 0;
    }
    whereabouts_->phase = Phase::starting;
    // Time is counted poll by poll, so that a suspended machine sees no hang when it wakes. A worker that
    // computes is charged only for its share of the processor, so that a busy machine sees none either.
    constexpr std::chrono::nanoseconds poll = std::chrono::milliseconds(100);
    std::chrono::nanoseconds idle{};
    std::chrono::nanoseconds used = process_->processor_time();
    uint64_t steps = whereabouts_->steps;
    const auto is_hung = [&] { return idle > options_.limit; };
    const std::optional<std::string> line = process_->ask(to_line(request), [&] {
        const std::chrono::nanoseconds before = std::exchange(used, process_->processor_time());
        const std::chrono::nanoseconds spent =
            used - before < poll / 20 ? poll : std::min(used - before, poll);
        idle = std::exchange(steps, whereabouts_->steps) == steps ? idle + spent : std::chrono::nanoseconds();
        return !is_hung() && !options_.should_stop();
    });
    if (line) {
        return reply_from(*line);
    }
    const Finished end = process_->end();
    process_.reset();
    // A batch system signals the workers too, and may reach them first.
    if (options_.should_stop() || end.status == 128 + SIGTERM) {
        throw Stopped();
    }
    const Phase phase = whereabouts_->phase;
    const std::string how =
        is_hung() ? fmt::format("no progress for {} s", options_.limit.count())
        : end.status > 128
            ? sigdescr_np(end.status - 128)
            : fmt::format("exit status {}", end.status);
    if (phase <= Phase::generating) {
        throw std::runtime_error(fmt::format(
            "a worker failed while {} ({}): {}", name_of(phase), how,
            end.err.substr(end.err.size() - std::min<size_t>(end.err.size(), 1000))));
    }
    const std::string said = end.status == 128 + SIGABRT || end.status < 128 ? ": " + last_line(end.err) : "";
    return Outcome{
        .symptom = is_hung() ? Symptom::hang : Symptom::crash,
        .gist = (is_hung() ? "hang while " : "crash while ") + name_of(phase),
        .detail = fmt::format("{} while {}{}", how, name_of(phase), said),
        .lowering_seconds = phase == Phase::lowering ? std::chrono::duration<double>(idle).count() : 0};
}

std::string Worker::devices() {
    std::string names = std::get<Reply>(ask({})).text;
    if (names.empty()) {
        throw std::invalid_argument(fmt::format(
            "this machine has no {} device that Halide can use; `boundsmith fuzz export` makes a bundle for "
            "one that has",
            options_.target));
    }
    return names;
}

Reply Worker::ask_about(Request request, const Case &tried) {
    request.cases = {to_text({tried})};
    const std::variant<Reply, Outcome> answer = ask(request);
    const auto *death = std::get_if<Outcome>(&answer);
    return death != nullptr ? Reply{{*death}, request.cases} : std::get<Reply>(answer);
}

std::string Worker::text_for(const Request &request) {
    const std::variant<Reply, Outcome> answer = ask(request);
    return std::holds_alternative<Reply>(answer) ? std::get<Reply>(answer).text : "";
}

std::vector<Outcome> Worker::judge(const std::vector<Case> &cases, const Setting &setting, Reply *seen) {
    if (cases.empty()) {
        return {};
    }
    Request request{.kind = Request::Kind::judge, .stock = setting.stock, .target = setting.target};
    std::transform(cases.begin(), cases.end(), std::back_inserter(request.cases), [](const Case &one) {
        return to_text({one});
    });
    const std::variant<Reply, Outcome> answer = ask(request);
    if (const auto *reply = std::get_if<Reply>(&answer)) {
        if (seen != nullptr) {
            add(*reply, *seen);
        }
        std::vector<Outcome> outcomes = reply->outcomes;
        if (outcomes.back().symptom == Symptom::device_fault) {
            retire();
            const std::vector<Outcome> rest =
                judge({cases.begin() + std::ssize(outcomes), cases.end()}, setting, seen);
            outcomes.insert(outcomes.end(), rest.begin(), rest.end());
        }
        return outcomes;
    }
    const bool has_hung = std::get<Outcome>(answer).symptom == Symptom::hang;
    if (cases.size() == 1) {
        // An earlier case may have damaged the process.
        if (!has_hung && requests_ > 0) {
            return judge(cases, setting, seen);
        }
        // LLVM sometimes dies on code that it has not optimized, which is no fault of Halide's.
        if (whereabouts_->phase == Phase::compiling && !options_.optimize) {
            return Worker(optimizing(options_)).judge(cases, setting, seen);
        }
        return {std::get<Outcome>(answer)};
    }
    // The case that it died in is tried alone. A batch is compiled as one, so there it is halved.
    const size_t suspect = whereabouts_->which;
    const std::set<size_t> cuts =
        whereabouts_->phase == Phase::compiling
            ? std::set{cases.size() / 2, cases.size()}
            : std::set{suspect, suspect + 1, cases.size()};
    std::vector<Outcome> outcomes;
    // Lowering takes one case at a time, and a hang is not worth waiting out twice.
    const bool is_placed = has_hung && whereabouts_->phase == Phase::lowering;
    for (const size_t cut : cuts) {
        if (is_placed && cut == suspect + 1) {
            outcomes.push_back(std::get<Outcome>(answer));
            continue;
        }
        const std::vector<Outcome> part =
            judge({cases.begin() + std::ssize(outcomes), cases.begin() + static_cast<ptrdiff_t>(cut)},
                  setting, seen);
        outcomes.insert(outcomes.end(), part.begin(), part.end());
    }
    return outcomes;
}

void Worker::try_expressions(Request request, Reply &seen) {
    while (!request.numbers.empty()) {
        const std::variant<Reply, Outcome> answer = ask(request);
        if (const auto *reply = std::get_if<Reply>(&answer)) {
            add(*reply, seen);
            seen.outcomes.insert(seen.outcomes.end(), reply->outcomes.begin(), reply->outcomes.end());
            seen.cases.insert(seen.cases.end(), reply->cases.begin(), reply->cases.end());
            return;
        }
        const auto fatal = request.numbers.begin() + static_cast<ptrdiff_t>(whereabouts_->which.load());
        {
            // RapidCheck's generators share state.
            static std::mutex generating;
            const std::scoped_lock lock(generating);
            seen.cases.push_back(to_text({expression_numbered(request.seed, *fatal, request.focus)}));
        }
        seen.outcomes.push_back(std::get<Outcome>(answer));
        seen.counts["expressions"]++;
        seen.counts["expressions checked"]++;
        Request before = request;
        before.numbers.assign(request.numbers.begin(), fatal);
        try_expressions(before, seen);
        request.numbers.erase(request.numbers.begin(), fatal + 1);
    }
}

} // namespace boundsmith::fuzz
