#include "src/sanitizer/faults.h"

#include "rules/core/syntax.h"

namespace boundsmith::sanitizer {
namespace {

std::string printable(std::string name) {
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
    return name;
}

std::string name_of(const Stage &stage) {
    if (stage.func.empty()) {
        return "the pipeline";
    }
    return stage.index == 0 ? stage.func : stage.func + ".update(" + std::to_string(stage.index - 1) + ")";
}

Text listed(const std::vector<Expr> &numbers, const char *between) {
    Text text;
    for (const Expr &number : numbers) {
        text << (text.pieces.empty() ? "" : between) << number;
    }
    return text;
}

Text site_of(const Access &access) {
    return Text() << access.buffer << "(" << listed(access.site, ", ") << ")";
}

Text ranges(const Box &box) {
    Text text;
    for (const ir::Interval &range : box.bounds) {
        text << (text.pieces.empty() ? "[" : " x [") << range.min << ", " << range.max << "]";
    }
    return text;
}

Text field(const char *name, const Box &box) {
    std::vector<Expr> bounds;
    for (const ir::Interval &range : box.bounds) {
        bounds.insert(bounds.end(), {range.min, range.max});
    }
    return box.empty() ? Text() : Text() << "\t" << name << "=" << listed(bounds, ",");
}

Fault outside(const char *kind, const char *verb, const Access &access) {
    const char *holder = access.is_allocation ? ", outside its allocation " : ", outside its buffer ";
    return {kind, Text() << verb << site_of(access) << holder << ranges(access.valid), access};
}

Culprit culprit_of(const Fault &fault, const Stage &stage) {
    const std::string &buffer = fault.access.buffer;
    const size_t dot = buffer.find_last_not_of("0123456789");
    // The elements of a tuple have a buffer each.
    const std::string func = dot != std::string::npos && buffer[dot] == '.' ? buffer.substr(0, dot) : buffer;
    const std::string_view kind = fault.kind;
    if (kind == "storage too small") {
        return {func, 0, {"hoist_storage"}};
    }
    return {stage.func, static_cast<size_t>(stage.index),
            kind == "race" ? std::vector<std::string>{"set_dim_type"} : std::vector<std::string>(), func};
}

Text sink_field(Sink sink) {
    constexpr std::array names{"output", "index", "extern stage", "condition"};
    return Text() << "\treaches=" << names.at(static_cast<size_t>(sink));
}

const char *reaches(Sink sink) {
    constexpr std::array words{
        "the output ", "an index of ", "an extern stage by way of ", "the condition on a store to "};
    return words.at(static_cast<size_t>(sink));
}

} // namespace

Text &Text::add(Piece piece) {
    pieces.push_back(std::move(piece));
    return *this;
}

Text &Text::operator<<(std::string name) {
    return add(printable(std::move(name)));
}

Text &Text::operator<<(const Text &more) {
    pieces.insert(pieces.end(), more.pieces.begin(), more.pieces.end());
    return *this;
}

Fault read_outside(const Access &access) {
    return outside("read outside", "reads ", access);
}

Fault write_outside(const Access &access) {
    return outside("write outside", "writes ", access);
}

Fault uncomputed_load(const Access &load, const Stage &stage, Sink sink, const std::string &target) {
    Text sentence;
    sentence << "reads " << site_of(load) << ", which was never computed"
             << (load.is_folded ? " or was overwritten in its fold" : "") << ", and the value reaches "
             << reaches(sink) << target;
    Text fields = sink_field(sink);
    fields.pieces.emplace_back(origin_text(stage, load.buffer, true));
    return {"uncomputed value", sentence, load, fields};
}

Fault uncomputed_value(const Access &target, Sink sink, const Expr &taint) {
    Text sentence;
    sentence << "lets an uncomputed value reach " << reaches(sink)
             << (target.site.empty() ? Text() << target.buffer : site_of(target)) << ". It came from "
             << OriginOf{taint};
    return {"uncomputed value", sentence, target, sink_field(sink) << OriginOf{taint, true}};
}

Fault false_promise(const Access &access, const Expr &value, const ir::Interval &promised, bool is_users) {
    Text sentence;
    sentence << "accesses " << site_of(access) << " on a false promise: "
             << (is_users ? "unsafe_promise_clamped" : "the compiler") << " says that " << value << " is ";
    if (promised.is_bounded()) {
        sentence << "in " << ranges(Box({promised}));
    } else if (promised.has_lower_bound()) {
        sentence << "at least " << promised.min;
    } else {
        sentence << "at most " << promised.max;
    }
    return {"false promise", sentence, access, Text() << "\tvalue=" << value};
}

Fault float_that_does_not_fit(const Access &access, const Expr &value, Halide::Type type) {
    Text sentence;
    sentence << "makes an index for " << access.buffer << " of the float " << value << ", which does not fit "
             << from_halide(type).name();
    return {"float does not fit", sentence, access, Text() << "\tvalue=" << value};
}

Fault overflow_in_an_index(const Access &access) {
    return {"overflow", Text() << "overflows int32 in an index for " << site_of(access), access};
}

Fault overflow_in_bounds(const std::string &buffer) {
    return {"overflow", Text() << "overflows int32 in the bounds of " << buffer, {buffer}};
}

Fault race(const Access &access, const std::string &loop, bool is_write, bool other_is_write) {
    Text sentence;
    sentence << "has a race: it " << (is_write ? "writes " : "reads ") << site_of(access)
             << ", and another iteration of " << loop
             << (!other_is_write ? " reads it"
                 : is_write      ? " writes a different value there"
                                 : " writes it");
    return {"race", sentence, access, Text() << "\tracing_loop=" << loop};
}

Fault hoisted_storage_too_small(const std::string &buffer, const Expr &needed, const Expr &held) {
    Text sentence;
    sentence << "needs " << needed << " elements for " << buffer << ", but its hoisted storage has " << held;
    return {"storage too small", sentence, {buffer}};
}

Text record_of(const Fault &fault, const Where &where, const Places &places) {
    const Access &access = fault.access;
    Text message;
    message << name_of(where.stage) << " " << fault.sentence;
    Text fields;
    fields << "\tformat=1\tkind=" << fault.kind << "\tbuffer=" << access.buffer;
    if (!where.stage.func.empty()) {
        fields << "\tfunc=" << where.stage.func << "\tstage=" << std::to_string(where.stage.index);
    }
    if (!access.site.empty()) {
        fields << "\tsite=" << listed(access.site, ",");
    }
    fields << field("valid", access.valid) << field("computed", access.computed) << fault.more_fields;
    for (const std::string &loop : where.loops) {
        const Expr value = ir::Variable::make(Halide::Int(32), loop);
        message << (&loop == where.loops.data() ? ". Loops: " : ", ") << loop << " = " << value;
        fields << "\tloop=" << loop << "=" << value;
    }
    if (const SourceLine place = places.find(culprit_of(fault, where.stage)); !place.file.empty()) {
        message << ". At " << place.file << ":" << std::to_string(place.line);
        fields << "\tfile=" << place.file << "\tline=" << std::to_string(place.line);
    }
    return message << fields << "\n";
}

std::string origin_text(const Stage &stage, const std::string &buffer, bool is_for_the_record) {
    return is_for_the_record
               ? "\torigin_func=" + printable(stage.func) + "\torigin_stage=" + std::to_string(stage.index) +
                     "\torigin_buffer=" + printable(buffer)
               : printable("the load of " + buffer + " in " + name_of(stage));
}

} // namespace boundsmith::sanitizer
