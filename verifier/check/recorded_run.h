// Runs a user's command with a referee in each of its processes.
#pragma once

#include "verifier/recorder/record.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

namespace boundsmith {

struct RefereedRun {
    Ending ending;
    // In the order in which they came, each once.
    std::vector<Record> records;
};

class Referee {
public:
    // This process's environment must preload the front library.
    explicit Referee(std::vector<std::string> command);

    RefereedRun run(const Orders &orders, std::chrono::seconds limit, Streams streams) const;

    const std::filesystem::path &folder() const { return folder_.path(); }

private:
    std::vector<std::string> command_;
    TemporaryFolder folder_;
};

} // namespace boundsmith
