// A campaign's state, in SQLite. Each call is one transaction, so any death leaves it whole.
#pragma once

#include "fuzz/campaign/finding.h"
#include "fuzz/oracle/coverage.h"

#include <memory>

namespace SQLite {
class Database;
} // namespace SQLite

namespace boundsmith::fuzz {

struct StoredFinding {
    Finding finding;
    // Of the campaign, when this cause was first seen.
    double seconds = 0;
};

// How far a campaign had come at one time.
struct Milestone {
    double seconds = 0;
    uint64_t cases = 0;
    // Rules, paths and features together.
    uint64_t reached = 0;
};

// Not for several threads at once.
class Store {
public:
    enum class Use : uint8_t { read, write };

    // Throws std::invalid_argument for a store that is damaged, newer or in use, and leaves it as it is.
    Store(const std::filesystem::path &folder, Use use);
    Store(const Store &) = delete;
    Store &operator=(const Store &) = delete;
    ~Store();

    static std::filesystem::path file_in(const std::filesystem::path &folder) {
        return folder / "campaign.sqlite";
    }

    // Empty if it is not set.
    std::string setting(const std::string &name) const;
    void set(const std::map<std::string, std::string> &settings);

    // Cases come in units. All those before the first open one are whole.
    uint64_t first_open_unit() const;
    uint64_t cases_done_in(uint64_t unit, uint64_t unit_size) const;
    struct Done {
        uint64_t unit;
        uint64_t cases;
        uint64_t unit_size;
        Counts counts;
        Owners owners;
    };
    void commit(const Done &done, double seconds);
    void note_time(double seconds);
    // The coverage keys that the units before this one reached, each with its operator.
    Owners reached_before(uint64_t unit) const;

    // In order of time. A merge adds none.
    std::vector<Milestone> timeline() const;

    // Counts are kept by the campaign or bundle that made them, so merging one twice counts it once.
    std::map<std::string, Counts> counts_by_source() const;
    Counts counts() const;
    void replace_counts(const std::string &source, const Counts &counts);

    void merge(const Store &other);

    std::vector<StoredFinding> findings() const;
    // Keeps it unless there is a better one of its cause and kind. One that stock passes is better than any
    // other.
    void keep(const Finding &finding, double seconds);
    // Replaces the finding that was kept for `before`, unless a shrunk one has been.
    void
    keep_shrunk(const Finding &finding, const Cause &before, const std::string &signature, double seconds);
    int times_shrunk(const std::string &signature) const;

private:
    void count_hits_by_cause();

    int lock_ = -1;
    std::unique_ptr<SQLite::Database> database_;
};

} // namespace boundsmith::fuzz
