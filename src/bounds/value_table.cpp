#include "src/bounds/value_table.h"

#include "src/ir/children.h"

#include <mutex>

namespace boundsmith {
namespace {

constexpr int room_for_notes = 8;

FuncValueBounds::key_type key_of(Note note, const std::string &func, size_t index) {
    return {func, -1 - static_cast<int>(note) - room_for_notes * static_cast<int>(index)};
}

} // namespace

// No name of a user's has a space in it.
const std::string &argument_name(size_t index) {
    static std::mutex mutex;
    static std::deque<std::string> names;
    const std::scoped_lock lock(mutex);
    while (names.size() <= index) {
        names.push_back("boundsmith argument " + std::to_string(names.size()));
    }
    return names[index];
}

const HalideInterval *
find_note(const FuncValueBounds &table, Note note, const std::string &func, size_t index) {
    const auto found = table.empty() ? table.end() : table.find(key_of(note, func, index));
    return found == table.end() ? nullptr : &found->second;
}

void add_note(FuncValueBounds &table, Note note, const std::string &func, size_t index,
              const HalideInterval &bounds) {
    table.insert_or_assign(key_of(note, func, index), bounds);
}

void note_doubts(FuncValueBounds &table, const std::string &func, size_t element, Sources doubts) {
    if (doubts != 0) {
        add_note(table, Note::doubts, func, element, HalideInterval::single_point(Expr(doubts)));
    }
}

FuncValueBounds only_doubts(const FuncValueBounds &table) {
    FuncValueBounds doubts;
    std::copy_if(table.begin(), table.end(), std::inserter(doubts, doubts.end()), [](const auto &entry) {
        return (-1 - entry.first.second) % room_for_notes == static_cast<int>(Note::doubts);
    });
    return doubts;
}

Sources doubts_noted(const FuncValueBounds &table, const Halide::Internal::Call &call) {
    const HalideInterval *note =
        find_note(table, Note::doubts, call.name, static_cast<size_t>(call.value_index));
    return note == nullptr ? 0 : Halide::Internal::as_const_uint(note->min).value_or(0);
}

bool repeats_an_argument(const HalideInterval &summary) {
    const auto repeats = [](const Expr &bound) {
        std::set<std::string_view> seen;
        return has_node<Halide::Internal::Variable>(bound, [&](const Halide::Internal::Variable &variable) {
            return !variable.param.defined() && !seen.insert(variable.name).second;
        });
    };
    return repeats(summary.min) || repeats(summary.max);
}

HalideInterval global_bounds(const FuncValueBounds &table, const Halide::Internal::Call &call) {
    const auto found = table.find({call.name, call.value_index});
    return found == table.end() ? HalideInterval::everything() : found->second;
}

} // namespace boundsmith
