#include "verifier/check/proof_cache.h"

#include "verifier/recorder/places_json.h"
#include "verifier/support/files.h"

#include <fmt/ranges.h>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json &out, const std::optional<T> &value) { out = value ? json(*value) : json(); }
    static void from_json(const json &in, std::optional<T> &value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
};

namespace boundsmith {

// NOLINTBEGIN(misc-use-internal-linkage)
void to_json(nlohmann::json &out, const Num &number) {
    out = number.is_real() ? nlohmann::json(number.real()) : nlohmann::json(number.to_string());
}

void from_json(const nlohmann::json &in, Num &number) {
    number = in.is_string() ? Num(Wide::parse(in.get<std::string>()).value_or(0)) : Num(in.get<double>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, lo, hi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GoalCount, goals, proved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OverflowRange, func, param, safe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallerCondition, name, kind, what, is_accepted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PipelineWitness::Content, input, site, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PipelineWitness, symbols, contents, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(
    PipelineFault, is_refuted, what, func, pass, reason, witness, confirmed, harm, culprit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PipelineProof, name, accesses, proved, refuted, topics, faults, conditions,
                                   assumptions, overflows, needs_modest_coordinates, limits)
// NOLINTEND(misc-use-internal-linkage)

StoredProof::StoredProof(const std::filesystem::path &folder, const std::string &lowering,
                         const PipelineOptions &options) {
    namespace fs = std::filesystem;
    const fs::path program = "/proc/self/exe";
    const std::string asked = fmt::format(
        "{} {} {} {}\n{}\n{}\n{}", fs::file_size(program),
        fs::last_write_time(program).time_since_epoch().count(), solver_version(), options.solver.resources,
        fmt::join(options.accepted, "\n"), fmt::join(options.supported.describe(), "\n"), lowering);
    file_ = folder.empty() ? folder : folder / "proofs" / digest_of(asked);
}

std::optional<PipelineProof> StoredProof::read() const try {
    return nlohmann::json::from_cbor(read_file(file_)).get<PipelineProof>();
} catch (const std::exception &) {
    return std::nullopt;
}

void StoredProof::write(const PipelineProof &proof) const try {
    if (!file_.empty()) {
        std::filesystem::create_directories(file_.parent_path());
        const std::vector<uint8_t> bytes = nlohmann::json::to_cbor(proof);
        write_file(file_, {bytes.begin(), bytes.end()});
    }
} catch (const std::system_error &) { // NOLINT(bugprone-empty-catch)
}

} // namespace boundsmith
