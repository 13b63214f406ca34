#include "verifier/check/recorded_run.h"

#include "src/interpose/front/tally.h"

#include <sstream>

namespace boundsmith {

RecordedCommand::RecordedCommand(std::vector<std::string> command) : command_(std::move(command)) {
    setenv(recorder_variable, folder_.path().c_str(), 1);
}

RecordedRun RecordedCommand::run(const Orders &orders, std::chrono::seconds limit, Streams streams) const {
    write_file(folder_.path() / orders_file, to_line(orders));
    write_file(folder_.path() / records_file, "");
    setenv(engine_variable, orders.stock ? "stock" : "verified", 1);
    setenv(chosen_engine_variable, orders.stock ? "stock" : "verified", 1);
    RecordedRun done{run_within(command_, limit, streams), {}};
    constexpr std::chrono::seconds grace(5);
    done.has_left_a_process = streams != Streams::captured && !wait_for_orphans(grace);
    std::set<uint64_t> seen;
    std::istringstream lines(read_file(folder_.path() / records_file));
    // A process that is killed may leave its last line unfinished.
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
        done.lines++;
        if (Record record = record_from(line); seen.insert(record.id).second) {
            done.records.push_back(std::move(record));
        }
    }
    return done;
}

} // namespace boundsmith
