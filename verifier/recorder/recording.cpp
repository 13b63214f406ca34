#include "verifier/recorder/recording.h"

#include "src/interpose/front/tally.h"
#include "verifier/recorder/places_json.h"
#include "verifier/statements/saved_pipeline.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <mutex>

namespace boundsmith {
namespace {

std::string in_folder(const char *file) {
    static const std::string folder = std::getenv(recorder_variable);
    return folder + "/" + file;
}

} // namespace

const Orders &orders() {
    static const Orders read = [] {
        std::ifstream file(in_folder(orders_file));
        // The pytest plugin gives none.
        return file ? orders_from({std::istreambuf_iterator<char>(file), {}})
                    : Orders{Orders::Depth::lowerings,
                             Halide::Internal::get_env_variable(engine_variable) == "stock"};
    }();
    return read;
}

// One write to a file that all processes append to. It is opened each time, as a program may close any.
void keep(Record record) {
    if (record.place.file.empty()) {
        record.place =
            unit.places.find({record.index_funcs.empty() ? record.func : record.index_funcs.front()});
    }
    boundsmith_count_a_record();
    const std::string line = to_line(record);
    const int file = open(in_folder(records_file).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0 && write(file, line.data(), line.size()) != std::ssize(line)) {
        std::perror("boundsmith: cannot record a query");
        _exit(2);
    }
    close(file);
}

// The lowering gets its name last, so that a process which is killed leaves no half of one.
void keep(const Lowering &lowering, const std::string &function,
          const std::vector<Halide::Internal::Function> &outputs,
          const std::vector<Halide::Internal::Stmt> &requirements) {
    boundsmith_count_a_record();
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    const std::string stem = in_folder("") + std::to_string(now) + "-" + std::to_string(gettid());
    std::error_code shown_by_the_count;
    try {
        save_pipeline(outputs, requirements, stem + pipeline_extension);
    } catch (const Halide::Error &) {
        std::filesystem::remove(stem + pipeline_extension, shown_by_the_count);
    }
    try {
        save(lowering, stem);
    } catch (const Halide::Error &) {
        // An empty file is reported, and the program goes on.
        const std::ofstream emptied(stem);
    }
    const nlohmann::json about{
        {"output", lowering.name}, {"function", function}, {"places", lowering.places}};
    std::ofstream described(stem + places_extension, std::ios::binary);
    nlohmann::json::to_cbor(about, described);
    if (!described.flush()) {
        return;
    }
    std::filesystem::rename(stem, stem + lowering_extension, shown_by_the_count);
}

bool is_first_sight(uint64_t id) {
    static std::mutex mutex;
    static auto *const seen = new std::set<uint64_t>();
    const std::scoped_lock lock(mutex);
    return seen->insert(id).second;
}

// Temporaries are numbered as they come, since either engine may use up more names than the other.
uint64_t hash_of(const std::string &text) {
    std::map<std::string_view, size_t> temporaries;
    std::string plain;
    for (size_t i = 0; i < text.size();) {
        const auto is_word = [&](size_t at) {
            return at < text.size() &&
                   (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
        };
        size_t bound = i + 1;
        while (is_word(i) && is_word(bound)) {
            bound++;
        }
        const std::string_view word(&text[i], bound - i);
        const bool is_temporary =
            word.size() > 1 && word[0] == 't' && word.find_first_not_of("0123456789", 1) == std::string::npos;
        plain += is_temporary
                     ? "t" + std::to_string(temporaries.try_emplace(word, temporaries.size()).first->second)
                     : word;
        i = bound;
    }
    return std::hash<std::string>()(plain);
}

Culprit stage_in(const std::string &text) {
    for (size_t at = text.find(".s"); at != std::string::npos; at = text.find(".s", at + 1)) {
        if (at > 0 && std::isdigit(static_cast<unsigned char>(text[at + 2])) != 0) {
            const size_t start = text.find_last_of(" \n()[],*/!-", at) + 1;
            return {text.substr(start, at - start), std::strtoul(&text[at + 2], nullptr, 10)};
        }
    }
    return {};
}

bool is_explained(const Record &record) {
    return orders().depth == Orders::Depth::check ||
           (orders().depth == Orders::Depth::explain &&
            (orders().explained.contains(record.id) || orders().explained.contains(record.unit)));
}

bool is_for_stock(uint64_t id) {
    return orders().stock != orders().exceptions.contains(id);
}

} // namespace boundsmith
