// The main program of a bundle: runs each pipeline in a process of its own, and writes results.txt.
#ifndef BOUNDSMITH_BUNDLE_DRIVER_H
#define BOUNDSMITH_BUNDLE_DRIVER_H

#include "fuzz/oracle/devices.h"
#include "fuzz/oracle/harness.h"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

namespace harness {

inline constexpr const char *results_heading = "boundsmith results, format 1";

struct Bundled {
    uint64_t number;
    int (*call)(void **);
    std::vector<Trial> (*trials)();
};

// A GPU driver that has been loaded does not survive a fork, so this process never loads one.
inline int in_child(const std::function<int()> &work) {
    std::fflush(nullptr);
    if (fork() == 0) {
        alarm(120);
        const int status = work();
        std::fflush(nullptr);
        _exit(status);
    }
    int status = 0;
    wait(&status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

enum Fate : uint8_t { passed = 10, failed, not_run };

inline Fate run_bundled(const Bundled &one, const Pipeline &pipeline, FILE *results) {
    Fate fate = not_run;
    size_t index = 0;
    for (const Trial &trial : one.trials()) {
        const Result result = run(pipeline, trial);
        const std::string detail = result.detail.substr(0, result.detail.find('\n'));
        std::fprintf(results, "run %s %zu %d %s\n", std::to_string(one.number).c_str(), index++,
                     static_cast<int>(result.verdict), detail.c_str());
        std::fflush(results);
        if (result.verdict != Verdict::passed && result.verdict != Verdict::rejected) {
            std::printf("case %s: %s\n", std::to_string(one.number).c_str(), detail.c_str());
            return failed;
        }
        fate = result.verdict == Verdict::passed ? passed : fate;
    }
    return fate;
}

inline int check_bundle(const std::vector<Bundled> &all, const std::string &api, const std::string &source,
                        size_t alignment, const halide_device_interface_t *device) {
    const std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("results.txt");
    if (api != "host" && in_child([&] { return devices_of(api).empty() ? 1 : 0; }) != 0) {
        std::fprintf(stderr, "This machine has no %s device, so nothing was run.\n", api.c_str());
        return 2;
    }
    FILE *results = std::fopen(path.c_str(), "w");
    if (results == nullptr) {
        std::perror(path.c_str());
        return 2;
    }
    in_child([&] {
        const std::string names = api == "host" ? "this machine's CPU" : devices_of(api);
        std::printf("Running %zu pipelines on %s\n", all.size(), names.c_str());
        return std::fprintf(results, "%s\nsource %s\ndevice %s: %s\n", results_heading, source.c_str(),
                            api.c_str(), names.c_str());
    });
    std::array<size_t, 3> counts{};
    for (const Bundled &one : all) {
        int status = in_child([&] { return run_bundled(one, {one.call, alignment, device}, results); });
        if (status < passed || status > not_run) {
            std::fprintf(results, "died %s %d\n", std::to_string(one.number).c_str(), status);
            std::printf("case %s: died with status %d\n", std::to_string(one.number).c_str(), status);
            status = failed;
        }
        counts.at(static_cast<size_t>(status - passed))++;
    }
    if (std::fclose(results) != 0) {
        std::perror(path.c_str());
        return 2;
    }
    std::printf("%zu passed, %zu failed, %zu could not be run. The results are in %s\n", counts[0], counts[1],
                counts[2], path.c_str());
    return counts[1] > 0 ? 1 : counts[0] == 0 ? 3 : 0;
}

} // namespace harness

#endif
