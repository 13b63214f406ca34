// Runs a user's command with a recorder in each of its processes.
#pragma once

#include "verifier/recorder/record.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

namespace boundsmith {

struct RecordedRun {
    Ending ending;
    // In the order in which they came, each once.
    std::vector<Record> records;
    // With those that came twice.
    size_t lines = 0;
    // It is looked for only if the command's streams are not captured.
    bool has_left_a_process = false;
};

class RecordedCommand {
public:
    // This process's environment must preload the front library.
    explicit RecordedCommand(std::vector<std::string> command);

    RecordedRun run(const Orders &orders, std::chrono::seconds limit, Streams streams) const;

    const std::filesystem::path &folder() const { return folder_.path(); }

private:
    std::vector<std::string> command_;
    TemporaryFolder folder_;
};

} // namespace boundsmith
