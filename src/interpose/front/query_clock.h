// Counts and times bounds queries, and lists fall-backs, for `run --stats`.
#pragma once

namespace boundsmith {

// Runs or stops this thread's clock for as long as it lives.
class QueryClock {
public:
    explicit QueryClock(bool is_running);
    QueryClock(const QueryClock &) = delete;
    QueryClock &operator=(const QueryClock &) = delete;
    ~QueryClock();

    bool was_running() const { return was_running_; }
    // Unless it is the engine or another query that asks.
    void count_a_query() const;

private:
    bool was_running_;
};

void tally_fall_back(const char *line);

} // namespace boundsmith
