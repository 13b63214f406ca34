#include "fuzz/campaign/serve.h"

#include "fuzz/campaign/messages.h"
#include "fuzz/cases/case_file.h"
#include "fuzz/generate/expressions.h"
#include "fuzz/oracle/all_sizes.h"
#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/claims.h"
#include "fuzz/oracle/compile_only.h"
#include "fuzz/oracle/devices.h"
#include "fuzz/oracle/expression_oracle.h"
#include "fuzz/oracle/verifier_oracle.h"
#include "fuzz/oracle/witness_run.h"
#include "src/interpose/front/steering.h"
#include "src/ir/halide_version.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace boundsmith::fuzz {
namespace {

class Server {
public:
    Server(std::string device, bool optimize)
        : device_(std::move(device)), target_(portable_target(device_)),
          is_quick_(!optimize && !target_.has_gpu_feature() && target_.arch == Halide::Target::X86) {
        if (is_quick_) {
            setenv("HL_LLVM_ARGS", quick_llvm_options(), 0);
        }
        if (steer_ == nullptr) {
            throw std::invalid_argument("a worker is for `boundsmith fuzz` to start");
        }
    }

    Reply answer(const Request &request) {
        announce(Phase::starting, 0);
        const bool is_watched =
            request.kind != Request::Kind::time_lowering && request.kind != Request::Kind::try_the_verifier;
        steer_(request.stock, is_watched ? &coverage_ : nullptr);
        const CompileTarget *elsewhere = compile_target_named(request.target);
        Reply reply;
        std::vector<Case> cases;
        std::transform(request.cases.begin(), request.cases.end(), std::back_inserter(cases),
                       [](const std::string &text) { return case_from_text(text).tried; });
        switch (request.kind) {
        case Request::Kind::hello:
            reply.text = devices();
            break;
        case Request::Kind::expressions:
            try_expressions(request, reply);
            break;
        case Request::Kind::judge:
        case Request::Kind::shrink_expression:
            if (auto *expression = std::get_if<ExpressionCase>(cases.data())) {
                judge(*expression, request.kind == Request::Kind::shrink_expression, reply);
            } else {
                judge(cases, reply, elsewhere);
            }
            break;
        case Request::Kind::time_lowering:
            announce(Phase::lowering, 0);
            timed_lowering(std::get<PipelineCase>(cases.at(0)), "timed",
                           elsewhere != nullptr ? Halide::Target(elsewhere->description) : target_,
                           reply.outcomes.emplace_back());
            break;
        case Request::Kind::all_sizes:
        case Request::Kind::explain:
        case Request::Kind::run_witness:
        case Request::Kind::try_the_verifier:
            study(cases, request, reply);
            break;
        default:
            reply.outcomes = {inspect(std::get<PipelineCase>(cases.at(0)), request)};
        }
        coverage_.take(reply.counts, reply.owners);
        return reply;
    }

private:
    void announce(Phase phase, size_t which) {
        whereabouts_.phase = phase;
        whereabouts_.which = which;
        whereabouts_.steps++;
    }

    std::string devices() {
        if (!target_.has_gpu_feature()) {
            return "this machine's CPU";
        }
        const std::string names = harness::devices_of(device_);
        if (names.empty()) {
            return "";
        }
        need_runtime();
        return Halide::host_supports_target_device(target_) ? names : "";
    }

    void try_expressions(const Request &request, Reply &reply) {
        for (size_t i = 0; i < request.numbers.size(); i++) {
            announce(Phase::generating, i);
            ExpressionCase tried = expression_numbered(request.seed, request.numbers[i], request.focus);
            announce(Phase::bounding, i);
            Outcome outcome = judge_expression(tried);
            reply.counts["expressions"]++;
            reply.counts["expressions checked"] += outcome.checks > 0 || outcome.is_finding() ? 1U : 0U;
            reply.counts["expression checks"] += outcome.checks;
            if (outcome.is_finding()) {
                narrow_to_cause(tried, outcome);
                reply.outcomes.push_back(outcome);
                reply.cases.push_back(to_text({tried}));
            }
        }
    }

    void judge(ExpressionCase &tried, bool shrinks, Reply &reply) {
        announce(Phase::bounding, 0);
        Outcome outcome = judge_expression(tried);
        if (shrinks && outcome.is_finding()) {
            narrow_to_cause(tried, outcome);
            shrink_expression(tried, outcome);
        }
        reply.outcomes = {outcome};
        reply.cases = {to_text({tried})};
    }

    void need_runtime() {
        if (!std::exchange(has_runtime_, true)) {
            prepare_runtime(target_);
        }
    }

    bool strays_when_stock_answers_after_folding(const PipelineCase &pipeline) {
        struct Handover : PassWatcher {
            decltype(&boundsmith_steer) steer = nullptr;

            void saw(const PassRun &run) override {
                if (run.pass == WatchedPass::storage_folding) {
                    steer(true, nullptr);
                }
            }
        } handover;
        handover.steer = steer_;
        Reply reply;
        watch_(&handover);
        judge({pipeline}, reply);
        watch_(nullptr);
        return reply.outcomes.at(0).symptom == Symptom::stray_access;
    }

    std::string explain(const PipelineCase &pipeline) {
        if (is_broken_by_sliding(pipeline, target_, watch_)) {
            return "sliding window";
        }
        const AllSizes found = prove_for_all_sizes(pipeline, target_, watch_);
        if (found.takes_floats_for_reals) {
            return std::string(found.verdict == "proved" ? assumptions::floats_as_reals.name : "");
        }
        return stays_inside_until_folded(pipeline, target_, watch_) &&
                       strays_when_stock_answers_after_folding(pipeline)
                   ? "passes after storage_folding"
                   : "";
    }

    // Whatever cannot be lowered or judged gets an empty reply.
    void study(std::vector<Case> &cases, const Request &request, Reply &reply) try {
        announce(Phase::lowering, 0);
        if (request.kind == Request::Kind::run_witness) {
            need_runtime();
            reply.text = to_text(run_at_witness(request.path, request.name, target_));
        } else if (auto &pipeline = std::get<PipelineCase>(cases.at(0));
                   request.kind == Request::Kind::explain) {
            reply.text = explain(pipeline);
        } else if (request.kind == Request::Kind::try_the_verifier) {
            need_runtime();
            reply.text = to_text(
                try_the_verifier(pipeline, request.seed, target_, watch_, [&](Phase phase, size_t which) {
                    announce(phase, which);
                }));
        } else {
            const AllSizes found = prove_for_all_sizes(pipeline, target_, watch_);
            pipeline.runs = found.runs;
            reply.text = found.verdict;
            reply.cases = found.runs.empty() ? std::vector<std::string>() : std::vector{to_text({pipeline})};
        }
    } catch (const Halide::Error &) {
        reply = {};
    } catch (const std::runtime_error &) {
        reply = {};
    }

    void judge(const std::vector<Case> &cases, Reply &reply, const CompileTarget *elsewhere = nullptr) {
        std::vector<PipelineCase> pipelines;
        std::transform(cases.begin(), cases.end(), std::back_inserter(pipelines), [](const Case &one) {
            return std::get<PipelineCase>(one);
        });
        const Announce tell = [&](Phase phase, size_t which) { announce(phase, which); };
        if (elsewhere != nullptr) {
            reply.outcomes =
                compile_pipelines(pipelines, Halide::Target(elsewhere->description), is_quick_, tell);
            return;
        }
        need_runtime();
        reply.outcomes = judge_pipelines(pipelines, target_, is_quick_, tell);
    }

    Outcome inspect(const PipelineCase &pipeline, const Request &request) try {
        announce(Phase::lowering, 0);
        const BuiltPipeline built(pipeline);
        if (request.kind == Request::Kind::compile) {
            built.lower(request.name, portable_target(device_).with_feature(Halide::Target::NoRuntime))
                .compile({{Halide::OutputFileType::object, request.path}});
            return {};
        }
        Reference reference(pipeline);
        reference.trial_of(pipeline.runs.front());
        return check_every_part(pipeline, built, reference);
    } catch (const Unjudgeable &) {
        return {Symptom::not_run};
    } catch (...) {
        return outcome_of_exception();
    }

    std::string device_;
    Halide::Target target_;
    bool is_quick_;
    bool has_runtime_ = false;
    decltype(&boundsmith_steer) steer_ =
        reinterpret_cast<decltype(steer_)>(dlsym(RTLD_DEFAULT, "boundsmith_steer"));
    decltype(&boundsmith_watch) watch_ =
        reinterpret_cast<decltype(watch_)>(dlsym(RTLD_DEFAULT, "boundsmith_watch"));
    Whereabouts &whereabouts_ = map_whereabouts(3);
    Coverage coverage_;
};

} // namespace

void serve(const std::string &target, bool optimize) {
    // The sanitizer's own map is far larger.
#ifndef __SANITIZE_ADDRESS__
    constexpr rlim_t most_memory = rlim_t{4} << 30;
    const rlimit memory{most_memory, most_memory};
    setrlimit(RLIMIT_DATA, &memory);
#endif
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    // It must not outlive its parent. PR_SET_PDEATHSIG would end it with the thread that started it.
    std::thread([] {
        pollfd requests{.fd = STDIN_FILENO, .events = POLLRDHUP};
        if (TEMP_FAILURE_RETRY(poll(&requests, 1, -1)) > 0) {
            std::_Exit(EXIT_FAILURE);
        }
    }).detach();
    // Every kernel is new, so a driver's cache would only fill the disk.
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    // Whatever a library prints must stay out of the replies.
    FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::ios::sync_with_stdio(false);
    Server server(target, optimize);
    for (std::string line; std::getline(std::cin, line);) {
        std::fputs((to_line(server.answer(request_from(line))) + '\n').c_str(), replies);
        std::fflush(replies);
    }
}

} // namespace boundsmith::fuzz
