// What each kind of fault says. The numbers in it are expressions, since they are known only at run time.
#pragma once

#include "src/ir/places.h"

#include <variant>

namespace boundsmith::sanitizer {

namespace ir = Halide::Internal;
using ir::Box;
using ir::Stmt;

// The load that a garbage value came from, by its number.
struct OriginOf {
    Expr taint;
    bool is_for_the_record = false;
};

class Text {
public:
    using Piece = std::variant<std::string, Expr, OriginOf>;

    Text &operator<<(const char *words) { return add(std::string(words)); }
    // It may be a user's, so it loses any character that would break up a record.
    Text &operator<<(std::string name);
    Text &operator<<(const Expr &number) { return add(number); }
    Text &operator<<(const OriginOf &origin) { return add(origin); }
    Text &operator<<(const Text &more);

    std::vector<Piece> pieces;

private:
    Text &add(Piece piece);
};

struct Stage {
    // Empty in the code that works out regions, outside every Func.
    std::string func;
    // The pure definition is 0, and the first update is 1.
    int index = 0;

    auto operator<=>(const Stage &) const = default;
};

struct Where {
    Stage stage;
    // From the outermost in.
    std::vector<std::string> loops;
};

struct Access {
    std::string buffer;
    std::vector<Expr> site;
    Box valid;
    // Empty if it is not known.
    Box computed;
    bool is_allocation = false;
    bool is_folded = false;
};

// Where an uncomputed value matters.
enum class Sink : uint8_t { output, index, extern_stage, condition };

struct Fault {
    const char *kind;
    // It follows the name of the stage.
    Text sentence;
    Access access;
    Text more_fields{};
};

Fault read_outside(const Access &access);
Fault write_outside(const Access &access);
// For a load in the very stage where it matters.
Fault uncomputed_load(const Access &load, const Stage &stage, Sink sink, const std::string &target);
// For a value that may have come by way of other Funcs.
Fault uncomputed_value(const Access &target, Sink sink, const Expr &taint);
Fault false_promise(const Access &access, const Expr &value, const ir::Interval &promised, bool is_users);
Fault float_that_does_not_fit(const Access &access, const Expr &value, Halide::Type type);
Fault overflow_in_an_index(const Access &access);
Fault overflow_in_bounds(const std::string &buffer);
Fault race(const Access &access, const std::string &loop, bool is_write, bool other_is_write);
Fault hoisted_storage_too_small(const std::string &buffer, const Expr &needed, const Expr &held);

// One line: the message for a person, and then a field NAME=VALUE after each tab.
Text record_of(const Fault &fault, const Where &where, const Places &places);
// What an OriginOf stands for.
std::string origin_text(const Stage &stage, const std::string &buffer, bool is_for_the_record);

} // namespace boundsmith::sanitizer
