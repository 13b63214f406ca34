// Runs the built program as a user would, each test with a folder and a cache of its own.
#pragma once

#include "tools/report/schema.h"
#include "verifier/support/process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <filesystem>

namespace boundsmith {

class ProgramTest : public testing::Test {
protected:
    ProgramTest() { std::filesystem::create_directories(folder); }
    ~ProgramTest() override { std::filesystem::remove_all(folder); }

    Finished run(const std::vector<std::string> &arguments) const {
        std::vector<std::string> command{"env", "BOUNDSMITH_CACHE=" + (folder / "cache").string()};
        command.insert(command.end(), environment.begin(), environment.end());
        command.push_back(program);
        command.insert(command.end(), arguments.begin(), arguments.end());
        return run_program(command);
    }

    nlohmann::json run_json(std::vector<std::string> arguments, int expected_status) const {
        arguments.insert(arguments.begin() + 1, "--json");
        const Finished finished = run(arguments);
        EXPECT_EQ(finished.status, expected_status) << finished.out.substr(0, 3000) << finished.err;
        nlohmann::json result = nlohmann::json::parse(finished.out);
        expect_as_published(result, arguments.front());
        return result;
    }

    // The result fits its command's schema, which names every key.
    static void expect_as_published(const nlohmann::json &result, std::string kind) {
        for (const char *other : {"changes", "splits", "versions", "pipelines", "sanitize"}) {
            kind = result.contains(other) && kind != "fuzz" ? other : kind;
        }
        for (const nlohmann::json &change :
             nlohmann::json::diff(report::cut_to_schema(result, kind), result)) {
            EXPECT_TRUE(change["op"] != "add" || change["value"].is_null())
                << kind << " lacks " << change["path"];
        }
    }

    void expect_bad_input(const std::vector<std::string> &arguments, const std::string &message) const {
        const Finished finished = run(arguments);
        EXPECT_EQ(finished.status, 2);
        EXPECT_EQ(finished.out, "");
        EXPECT_THAT(
            finished.err, testing::AllOf(testing::StartsWith("boundsmith: "), testing::HasSubstr(message)));
    }

    std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("boundsmith test " + std::to_string(getpid()));
    std::string program = BOUNDSMITH_PROGRAM;
    std::vector<std::string> environment;
};

} // namespace boundsmith
