// The library that remembers where each Func was defined and scheduled.
#include "src/interpose/front/marking.h"
#include "verifier/locator/call_site.h"

#include <mutex>

namespace boundsmith {
namespace {

struct Pending {
    Mark mark;
    // Until the mark's place is asked for.
    std::optional<CallSite> site;
};

struct Registry {
    std::mutex mutex;
    std::map<std::string, std::vector<Pending>> by_func;
};

// A program may use Halide as it exits.
Registry &registry() {
    static auto *const one = new Registry();
    return *one;
}

void add(const std::string &func, size_t stage, const std::string &what) {
    CallSite site = CallSite::here();
    const std::scoped_lock lock(registry().mutex);
    std::vector<Pending> &marks = registry().by_func[func];
    // A name can be used again, and a directive can be given many times.
    std::erase_if(marks, [&](const Pending &older) {
        return (what == definition_mark && stage == 0 && older.mark.what == definition_mark) ||
               (older.mark.stage == stage && older.mark.what == what);
    });
    marks.push_back({{func, stage, what}, std::move(site)});
}

} // namespace
} // namespace boundsmith

void boundsmith_mark_function(const Halide::Internal::Function *function, const char *what) {
    const bool is_an_update = std::string_view(what) == "define_update";
    boundsmith::add(
        function->name(), is_an_update ? function->updates().size() + 1 : 0, boundsmith::definition_mark);
}

void boundsmith_mark_func(const Halide::Func *func, const char *what) {
    boundsmith::add(func->name(), 0, what);
}

void boundsmith_mark_stage(const Halide::Stage *stage, const char *what) {
    constexpr std::string_view before_the_number = ".update(";
    const std::string name = stage->name();
    const size_t end = name.rfind(before_the_number);
    boundsmith::add(
        name.substr(0, end),
        end == std::string::npos ? 0 : std::stoul(name.substr(end + before_the_number.size())) + 1, what);
}

void boundsmith_marks(const std::string &func, std::vector<boundsmith::Mark> &marks) {
    const std::scoped_lock lock(boundsmith::registry().mutex);
    for (auto &[mark, site] : boundsmith::registry().by_func[func]) {
        if (site) {
            mark.place = site->place();
            site.reset();
        }
        marks.push_back(mark);
    }
}
