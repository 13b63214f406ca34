#include "fuzz/campaign/messages.h"

#include <nlohmann/json.hpp>
#include <sys/mman.h>

namespace boundsmith::fuzz {

// NOLINTBEGIN(misc-use-internal-linkage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rejection, run, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, symptom, gist, detail, assumption, run, checks, passed_runs,
                                   rejections, lowering_seconds, is_for_wrapping)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kind, stock, cases, seed, numbers, focus, path, name, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, outcomes, cases, counts, owners, text)
// NOLINTEND(misc-use-internal-linkage)

std::string to_line(const Request &request) {
    return nlohmann::json(request).dump();
}

std::string to_line(const Reply &reply) {
    return nlohmann::json(reply).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Request request_from(const std::string &line) {
    return nlohmann::json::parse(line);
}

Reply reply_from(const std::string &line) {
    return nlohmann::json::parse(line);
}

Whereabouts &map_whereabouts(int descriptor) {
    void *mapped = mmap(nullptr, sizeof(Whereabouts), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (mapped == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "cannot share memory with a worker");
    }
    return *static_cast<Whereabouts *>(mapped);
}

} // namespace boundsmith::fuzz
