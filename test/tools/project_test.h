// A team's folder, with its sources and settings, in which the program is run.
#pragma once

#include "test/tools/program.h"
#include "verifier/support/files.h"

namespace boundsmith {

class ProjectTest : public ProgramTest {
protected:
    ProjectTest() { std::filesystem::current_path(folder); }
    ~ProjectTest() override { std::filesystem::current_path(before_); }

    // Saves a program whose own text starts on line 3, and which compiles `out`.
    void save(const std::string &lines) const {
        write_file(folder / script,
                   "import halide as hl\n"
                   "x, y = hl.Var('x'), hl.Var('y'); a, b, out = (hl.Func(n) for n in ('a', 'b', 'out'))\n" +
                       lines + "\nout.compile_to_module(out.infer_arguments(), 'pipeline')\n");
    }

    std::vector<std::string> checking(std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {"check", "--pipeline"});
        options.insert(options.end(), {"--", BOUNDSMITH_PYTHON, folder / script});
        return options;
    }

    nlohmann::json findings_with(int status, const std::vector<std::string> &options = {}) const {
        return run_json(checking(options), status).at("findings");
    }

    // On the second line, `out` reads outside `a` unless x stays within 1000 of zero.
    const std::string false_promise =
        "a[x] = x\n"
        "out[x] = a[hl.unsafe_promise_clamped(x, -1000, 1000)]\n"
        "a.compute_root()\n";
    std::string script = "blur.py";

private:
    std::filesystem::path before_ = std::filesystem::current_path();
};

} // namespace boundsmith
