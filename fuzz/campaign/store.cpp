#include "fuzz/campaign/store.h"

#include "verifier/support/files.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/Savepoint.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

namespace boundsmith::fuzz {
namespace {

constexpr int format = 1;
// "Bnds"
constexpr int application = 0x426E6473;

constexpr const char *schema = R"(
    CREATE TABLE settings(name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE units(unit INTEGER PRIMARY KEY, cases INTEGER NOT NULL);
    CREATE TABLE counts(source TEXT, name TEXT, value INTEGER NOT NULL, PRIMARY KEY(source, name));
    CREATE TABLE reached(name TEXT PRIMARY KEY, operator TEXT NOT NULL, unit INTEGER NOT NULL);
    CREATE TABLE findings(owner TEXT, topic TEXT, is_pipeline INTEGER, symptom INTEGER, detail TEXT, case_file TEXT,
                          size INTEGER, is_shrunk INTEGER, is_confirmed INTEGER, seconds REAL,
                          PRIMARY KEY(owner, topic, is_pipeline));
    CREATE TABLE signatures(signature TEXT PRIMARY KEY, cause TEXT NOT NULL, times INTEGER NOT NULL);
    CREATE TABLE timeline(seconds REAL PRIMARY KEY, cases INTEGER, reached INTEGER, causes INTEGER);
)";

template <class... Values>
SQLite::Statement prepared(const SQLite::Database &database, const char *sql, const Values &...values) {
    SQLite::Statement statement(database, sql);
    int index = 0;
    [[maybe_unused]] const auto bind = [&](const auto &value) {
        if constexpr (std::integral<std::remove_cvref_t<decltype(value)>>) {
            statement.bind(++index, static_cast<int64_t>(value));
        } else {
            statement.bind(++index, value);
        }
    };
    (bind(values), ...);
    return statement;
}

uint64_t count_in(const SQLite::Statement &row, int column) {
    return static_cast<uint64_t>(row.getColumn(column).getInt64());
}

bool is_pipeline(const Finding &finding) {
    return std::holds_alternative<PipelineCase>(finding.file.tried);
}

void check_or_create(SQLite::Database &database, Store::Use use) {
    const int version = database.execAndGet("PRAGMA user_version");
    const int tables = database.execAndGet("SELECT count(*) FROM sqlite_master");
    if (version == 0 && tables == 0 && use == Store::Use::write) {
        SQLite::Transaction whole(database);
        database.exec(fmt::format(
            "{} PRAGMA application_id = {}; PRAGMA user_version = {};", schema, application, format));
        whole.commit();
    } else if (database.execAndGet("PRAGMA application_id").getInt() != application) {
        throw std::invalid_argument("it is no campaign of Boundsmith's");
    } else if (version != format) {
        throw std::invalid_argument(
            fmt::format("it has format {}, and this release reads format {}", version, format));
    } else if (database.execAndGet("PRAGMA integrity_check").getString() != "ok") {
        throw std::invalid_argument("it is damaged");
    }
}

// In milliseconds, for another's lock.
constexpr int patience = 60'000;

std::unique_ptr<SQLite::Database> in_memory(SQLite::Database source) {
    auto copy = std::make_unique<SQLite::Database>(":memory:", SQLite::OPEN_READWRITE);
    const SQLite::Transaction reading(source);
    // This waits for a writer's lock, and the copy would not.
    source.execAndGet("PRAGMA schema_version");
    SQLite::Backup(*copy, source).executeStep();
    return copy;
}

// The campaign may be running, so nothing in its folder is written to.
std::unique_ptr<SQLite::Database> snapshot_of(const std::string &path) try {
    return in_memory({path, SQLite::OPEN_READONLY, patience});
} catch (const SQLite::Exception &error) {
    if (error.getExtendedErrorCode() != SQLITE_READONLY_ROLLBACK) {
        throw;
    }
    // What a killed writer left half done is rolled back in a copy.
    const TemporaryFolder folder;
    for (const std::string ending : {"", "-journal"}) {
        write_file(folder.path() / ("copy" + ending), read_file(path + ending));
    }
    return in_memory({(folder.path() / "copy").string(), SQLite::OPEN_READWRITE});
}

} // namespace

Store::Store(const std::filesystem::path &folder, Use use) {
    if (constexpr int with_any_conflict = 3'035'000; sqlite3_libversion_number() < with_any_conflict) {
        throw std::invalid_argument(
            fmt::format("a campaign needs SQLite 3.35 or later, and this is {}", sqlite3_libversion()));
    }
    const std::string path = file_in(folder);
    if (use == Use::write) {
        std::filesystem::create_directories(folder);
        lock_ = open((folder / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
        if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(lock_);
            throw std::invalid_argument("another campaign is running in " + folder.string());
        }
    }
    try {
        database_ =
            use == Use::write
                ? std::make_unique<SQLite::Database>(
                      path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, patience)
                : snapshot_of(path);
        check_or_create(*database_, use);
        findings();
    } catch (const std::exception &error) {
        close(lock_);
        throw std::invalid_argument(
            fmt::format("cannot use {}, which is left as it was: {}", path, error.what()));
    }
}

Store::~Store() {
    database_.reset();
    close(lock_);
}

std::string Store::setting(const std::string &name) const {
    SQLite::Statement row = prepared(*database_, "SELECT value FROM settings WHERE name = ?", name);
    return row.executeStep() ? row.getColumn(0).getString() : "";
}

void Store::set(const std::map<std::string, std::string> &settings) {
    SQLite::Savepoint whole(*database_, "settings");
    for (const auto &[name, value] : settings) {
        prepared(*database_, "REPLACE INTO settings VALUES(?, ?)", name, value).exec();
    }
    whole.release();
}

uint64_t Store::first_open_unit() const {
    return std::stoull("0" + setting("first open unit"));
}

uint64_t Store::cases_done_in(uint64_t unit, uint64_t unit_size) const {
    SQLite::Statement row = prepared(*database_, "SELECT cases FROM units WHERE unit = ?", unit);
    return unit < first_open_unit() ? unit_size : row.executeStep() ? count_in(row, 0) : 0;
}

void Store::note_time(double seconds) {
    prepared(*database_, "REPLACE INTO counts VALUES(?, 'milliseconds', ?)", setting("source"),
             static_cast<int64_t>(seconds * 1000))
        .exec();
}

void Store::commit(const Done &done, double seconds) {
    SQLite::Transaction whole(*database_);
    const std::string source = setting("source");
    for (const auto &[name, value] : done.counts) {
        prepared(
            *database_, "INSERT INTO counts VALUES(?, ?, ?) ON CONFLICT DO UPDATE SET value = value + ?3",
            source, name, value)
            .exec();
        if (name.starts_with("rule ") || name.starts_with("path ") || name.starts_with("feature ")) {
            const auto owner = done.owners.find(name);
            prepared(*database_,
                     "INSERT INTO reached VALUES(?, ?, ?) ON CONFLICT DO UPDATE SET operator = ?2, unit = ?3 "
                     "WHERE ?3 < unit",
                     name, owner != done.owners.end() ? owner->second : "", done.unit)
                .exec();
        }
    }
    count_hits_by_cause();
    note_time(seconds);
    prepared(*database_, "REPLACE INTO units VALUES(?, ?)", done.unit, done.cases).exec();
    uint64_t open = first_open_unit();
    while (
        prepared(*database_, "DELETE FROM units WHERE unit = ? AND cases = ?", open, done.unit_size).exec() ==
        1) {
        open++;
    }
    set({{"first open unit", std::to_string(open)}});
    // Each sample is a twentieth later than the last, so a week takes a few hundred.
    prepared(
        *database_,
        "INSERT INTO timeline SELECT ?1, (SELECT value FROM counts WHERE source = ?2 AND name = 'cases'),"
        " (SELECT count(*) FROM reached), (SELECT count(DISTINCT owner || '/' || topic) FROM findings)"
        " WHERE ?1 > (SELECT 1.05 * coalesce(max(seconds), 0) FROM timeline)",
        seconds, source)
        .exec();
    whole.commit();
}

Owners Store::reached_before(uint64_t unit) const {
    Owners reached;
    for (auto row = prepared(*database_, "SELECT name, operator FROM reached WHERE unit < ?", unit);
         row.executeStep();) {
        reached[row.getColumn(0).getString()] = row.getColumn(1).getString();
    }
    return reached;
}

std::vector<Milestone> Store::timeline() const {
    std::vector<Milestone> all;
    for (auto row = prepared(*database_, "SELECT seconds, cases, reached FROM timeline ORDER BY seconds");
         row.executeStep();) {
        all.push_back({row.getColumn(0).getDouble(), count_in(row, 1), count_in(row, 2)});
    }
    return all;
}

std::map<std::string, Counts> Store::counts_by_source() const {
    std::map<std::string, Counts> all;
    for (auto row = prepared(*database_, "SELECT source, name, value FROM counts"); row.executeStep();) {
        all[row.getColumn(0).getString()][row.getColumn(1).getString()] = count_in(row, 2);
    }
    return all;
}

Counts Store::counts() const {
    Counts total;
    for (auto row = prepared(*database_, "SELECT name, sum(value) FROM counts GROUP BY name");
         row.executeStep();) {
        total[row.getColumn(0).getString()] = count_in(row, 1);
    }
    return total;
}

void Store::replace_counts(const std::string &source, const Counts &counts) {
    SQLite::Transaction whole(*database_);
    prepared(*database_, "DELETE FROM counts WHERE source = ?", source).exec();
    for (const auto &[name, value] : counts) {
        prepared(*database_, "INSERT INTO counts VALUES(?, ?, ?)", source, name, value).exec();
    }
    whole.commit();
}

void Store::merge(const Store &other) {
    std::map<std::string, Counts> own = counts_by_source();
    for (auto &[source, counts] : other.counts_by_source()) {
        // It may be an older copy of what is here.
        if (source != setting("source") && counts["cases"] >= own[source]["cases"]) {
            replace_counts(source, counts);
        }
    }
    for (const auto &[finding, seconds] : other.findings()) {
        keep(finding, seconds);
    }
}

std::vector<StoredFinding> Store::findings() const {
    std::vector<StoredFinding> all;
    for (auto row = prepared(
             *database_,
             "SELECT owner, topic, case_file, symptom, detail, is_shrunk, is_confirmed, seconds FROM findings"
             " ORDER BY owner DESC, topic, is_pipeline");
         row.executeStep();) {
        const auto text = [&](int column) { return row.getColumn(column).getString(); };
        all.push_back(
            {{{text(0), text(1)},
              case_from_text(text(2)),
              {static_cast<Symptom>(count_in(row, 3)), "", text(4)},
              count_in(row, 5) == 1,
              count_in(row, 6) == 1},
             row.getColumn(7).getDouble()});
    }
    return all;
}

void Store::keep(const Finding &finding, double seconds) {
    CaseFile file = finding.file;
    file.cause = finding.cause.id();
    prepared(
        *database_,
        "INSERT INTO findings VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET symptom = ?4, detail = ?5, case_file = ?6, size = ?7, is_shrunk = ?8, is_confirmed = ?9"
        " WHERE (json_type(?6, '$.stock_passes') NOT NULL, ?9, ?8, -?7) >"
        " (json_type(case_file, '$.stock_passes') NOT NULL, is_confirmed, is_shrunk, -size)",
        finding.cause.owner, finding.cause.topic, is_pipeline(finding),
        static_cast<int>(finding.outcome.symptom), finding.outcome.detail, to_text(file), size_of(file.tried),
        finding.is_shrunk, finding.is_confirmed, seconds)
        .exec();
}

void Store::keep_shrunk(const Finding &finding, const Cause &before, const std::string &signature,
                        double seconds) {
    SQLite::Transaction whole(*database_);
    keep(finding, seconds);
    prepared(*database_,
             "DELETE FROM findings WHERE owner = ? AND topic = ? AND is_pipeline = ? AND NOT is_shrunk"
             " AND (? OR json_type(case_file, '$.stock_passes') IS NULL)",
             before.owner, before.topic, is_pipeline(finding), finding.file.stock_passes)
        .exec();
    prepared(*database_,
             "INSERT INTO signatures VALUES(?, ?, 1) ON CONFLICT DO UPDATE SET cause = ?2, times = times + 1",
             signature, finding.cause.id())
        .exec();
    count_hits_by_cause();
    whole.commit();
}

int Store::times_shrunk(const std::string &signature) const {
    SQLite::Statement row =
        prepared(*database_, "SELECT times FROM signatures WHERE signature = ?", signature);
    return row.executeStep() ? row.getColumn(0).getInt() : 0;
}

// Failures are counted by signature until it is known what cause that shrinks to.
void Store::count_hits_by_cause() {
    database_->exec(R"(
        INSERT INTO counts SELECT source, 'hits ' || cause, value FROM counts, signatures
            WHERE name = 'signature ' || signature ON CONFLICT DO UPDATE SET value = value + excluded.value;
        DELETE FROM counts WHERE name IN (SELECT 'signature ' || signature FROM signatures);
    )");
}

} // namespace boundsmith::fuzz
