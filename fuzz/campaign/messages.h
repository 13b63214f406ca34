// What a campaign and its workers say to each other. Both are the same build, so it has no version.
#pragma once

#include "fuzz/generate/draw.h"
#include "fuzz/oracle/coverage.h"
#include "fuzz/oracle/pipeline_oracle.h"

#include <atomic>

namespace boundsmith::fuzz {

struct Request {
    enum class Kind : uint8_t {
        // The reply's text names the devices, and is empty if there is none.
        hello,
        // Generates and judges the numbered expressions. The reply has those that fail.
        expressions,
        // Judges one expression, or any number of pipelines.
        judge,
        shrink_expression,
        // Looks for a wrong interval in a pipeline, at its first run.
        blame,
        // Compiles a pipeline to the object file `path`, as the function `name`.
        compile,
        // Proves a pipeline's accesses. The reply's text is the verdict, and its case has a run for each
        // witness.
        all_sizes,
        // The reply's text names a pass of Halide's, or an assumption, that explains a failure at the first
        // run.
        explain,
        // Runs the serialized pipeline `path` at the witness `name`. The reply's text says what went astray.
        run_witness,
        // Only lowers a pipeline, with nothing watching the engine.
        time_lowering,
        // Proves a pipeline with the fault that `seed` plants, if it is not zero, and checks the verdict by
        // runs.
        try_the_verifier,
    };
    Kind kind = Kind::hello;
    bool stock = false;
    std::vector<std::string> cases;
    uint64_t seed = 0;
    std::vector<uint64_t> numbers;
    Focus focus;
    std::string path;
    std::string name;
    // One to compile for, and not run on. Any other stands for the worker's own.
    std::string target;
};

struct Reply {
    std::vector<Outcome> outcomes;
    std::vector<std::string> cases;
    Counts counts;
    Owners owners;
    std::string text;
};

std::string to_line(const Request &request);
std::string to_line(const Reply &reply);
Request request_from(const std::string &line);
Reply reply_from(const std::string &line);

// In memory that both map, so it outlives a worker.
struct Whereabouts {
    std::atomic<Phase> phase;
    std::atomic<size_t> which;
    std::atomic<uint64_t> steps;
};

Whereabouts &map_whereabouts(int descriptor);

} // namespace boundsmith::fuzz
