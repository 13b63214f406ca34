// The check that every build starts with.
#include "verifier/support/files.h"
#include "verifier/support/process.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

Finished check_layers(const fs::path &tree) {
    const std::string script = BOUNDSMITH_TESTS "/../cmake/Layers.cmake";
    return run_program({"env", "-C", tree, BOUNDSMITH_CMAKE, "-P", script});
}

TEST(Layers, AllowThisTree) {
    const Finished checked = check_layers(BOUNDSMITH_TESTS "/..");
    EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST(Layers, RefuseWhatPointsBackHoweverItIsWritten) {
    const std::vector<std::array<std::string, 3>> planted{
        {"rules/a.cpp", "#include \"src/ir/text.h\"", "higher layer"},
        {"src/ir/a.h", "#include \"verifier/smt/solver.h\"", "higher layer"},
        {"verifier/check/a.cpp", "  #  include \"fuzz/cases/case.h\" // why; not", "higher layer"},
        {"fuzz/cases/a.cpp", "#include <tools/cli/output.h>", "higher layer"},
        {"src/bounds/a.cpp", "#include \"src/boxes/footprints.h\"", "higher layer"},
        {"fuzz/cases/a.cpp", "#include \"../../tools/cli/output.h\"", "not a path from the root"},
        {"tools/cli/a.cpp", "#include \"test/tools/program.h\"", "not a path from the root"},
        {"tools/cli/a.cpp", "#include HEADER", "names no file"},
        {"src/bounds/a.cpp", "#include <z3++.h>", "may need only Halide"},
        {"src/elsewhere/a.cpp", "", "in no layer"},
        {"verifier/eval/a.cpp", "int major = HALIDE_VERSION_MAJOR;", "depends on Halide's version"}};
    for (const auto &[file, line, reason] : planted) {
        const TemporaryFolder tree;
        for (const fs::path &made : {tree.path() / "tools/cli/output.h", tree.path() / file}) {
            fs::create_directories(made.parent_path());
            write_file(made, "#include <vector>\n");
        }
        ASSERT_EQ(check_layers(tree.path()).status != 0, reason == "in no layer");
        write_file(tree.path() / file, "#include <vector>\n" + line + "\n");
        const Finished checked = check_layers(tree.path());
        EXPECT_NE(checked.status, 0) << line;
        EXPECT_THAT(checked.err, testing::AllOf(testing::HasSubstr(file), testing::HasSubstr(reason)));
    }
}

// A copy of the engine's tree, configured as a user's project would.
TEST(Layers, StopTheBuild) {
    const TemporaryFolder tree;
    for (const char *part : {"CMakeLists.txt", "cmake", "rules", "src"}) {
        fs::copy(fs::path(BOUNDSMITH_TESTS "/..") / part, tree.path() / part, fs::copy_options::recursive);
    }
    write_file(tree.path() / "rules/planted.h", "#include \"src/ir/text.h\"\n");
    const fs::path build = tree.path() / "build";
    const Finished configured = run_program(
        {BOUNDSMITH_CMAKE, "-S", tree.path(), "-B", build, "-G", "Ninja", "-DBOUNDSMITH_WORKBENCH=OFF",
         "-DHalide_ROOT=" + fs::path(BOUNDSMITH_HALIDE).parent_path().parent_path().string()});
    ASSERT_EQ(configured.status, 0) << configured.err;
    const Finished built = run_program({BOUNDSMITH_CMAKE, "--build", build, "-j", "1"});
    EXPECT_NE(built.status, 0);
    EXPECT_THAT(built.out, testing::HasSubstr("rules/planted.h includes src/ir/text.h"));
}

} // namespace
} // namespace boundsmith
