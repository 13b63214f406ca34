#include "verifier/parser/type_syntax.h"

#include "src/ir/halide_version.h"
#include "verifier/parser/parser.h"

#include <fmt/format.h>

#include <charconv>
#include <mutex>
#include <sstream>
#include <utility>

namespace boundsmith::parser {
namespace {

using Halide::Type;
using HandleInfo = halide_handle_cplusplus_type;

bool remove_prefix(std::string_view &text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// Zero, which no width or lane count may be, when the number is too large.
std::optional<uint16_t> remove_number(std::string_view &text) {
    uint16_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return error == std::errc::invalid_argument ? std::nullopt : std::optional(number);
}

struct TypeSpelling {
    halide_type_code_t code;
    int bits;
    int lanes;

    std::optional<Type> supported() const {
        if (bits > 128 || lanes < 1 || lanes > max_lanes || !is_supported(Type(code, bits, lanes))) {
            return std::nullopt;
        }
        return Type(code, bits, lanes);
    }
};

std::optional<TypeSpelling> read_spelling(std::string_view text) {
    if (text == "bool") {
        return TypeSpelling{Type::UInt, 1, 1};
    }
    for (const auto &[word, code] :
         {std::pair{"int", halide_type_int}, std::pair{"uint", halide_type_uint},
          std::pair{"float", halide_type_float}, std::pair{"bfloat", halide_type_bfloat}}) {
        if (remove_prefix(text, word)) {
            const auto bits = remove_number(text);
            const auto lanes = remove_prefix(text, "x") ? remove_number(text) : std::optional<uint16_t>(1);
            return bits && lanes && text.empty()
                       ? std::optional(TypeSpelling{code, *bits, *lanes})
                       : std::nullopt;
        }
    }
    return std::nullopt;
}

// A Type only points at its C++ description, so each description has to live for good.
Type intern_handle(const halide_cplusplus_type_name &pointee, const std::vector<uint8_t> &modifiers) {
    static std::mutex mutex;
    static std::map<std::pair<halide_cplusplus_type_name, std::vector<uint8_t>>, HandleInfo> interned;
    const std::scoped_lock lock(mutex);
    const auto entry = interned.try_emplace({pointee, modifiers}, HandleInfo(pointee, {}, {}, modifiers));
    return pointer_to(&entry.first->second);
}

uint8_t modifier_named_by(const Token &token) {
    return token.is("*")          ? HandleInfo::Pointer
           : token.is("const")    ? HandleInfo::Const
           : token.is("volatile") ? HandleInfo::Volatile
           : token.is("restrict")
               ? HandleInfo::Restrict
               : 0;
}

struct HandleSpelling {
    Type type;
    size_t token_count;
};

std::optional<HandleSpelling> peek_handle(const TokenStream &tokens, size_t start) {
    if (!tokens.peek(start).is("(")) {
        return std::nullopt;
    }
    const bool is_struct = tokens.peek(start + 1).is("struct");
    size_t next = start + (is_struct ? 2 : 1);
    const Token &pointee = tokens.peek(next++);
    if (pointee.kind != TokenKind::Name) {
        return std::nullopt;
    }
    std::vector<uint8_t> modifiers;
    uint8_t pending = 0;
    while (const uint8_t modifier = modifier_named_by(tokens.peek(next))) {
        next++;
        pending |= modifier;
        if (modifier == HandleInfo::Pointer) {
            modifiers.push_back(std::exchange(pending, uint8_t{0}));
        }
    }
    if (pending != 0 || !tokens.peek(next++).is(")")) {
        return std::nullopt;
    }
    if (pointee.is("void") && modifiers == std::vector<uint8_t>{HandleInfo::Pointer}) {
        return HandleSpelling{Halide::Handle(), next - start};
    }
    if (!modifiers.empty()) {
        const auto kind = is_struct ? halide_cplusplus_type_name::Struct : halide_cplusplus_type_name::Simple;
        return HandleSpelling{intern_handle({kind, std::string(pointee.text)}, modifiers), next - start};
    }
    // Function pointers are printed without a star.
    if (pointee.is("halide_task_t")) {
        return HandleSpelling{Halide::type_of<halide_task_t>(), next - start};
    }
    if (pointee.is("halide_loop_task_t")) {
        return HandleSpelling{Halide::type_of<halide_loop_task_t>(), next - start};
    }
    return std::nullopt;
}

} // namespace

std::string type_name(Type type) {
    std::ostringstream stream;
    stream << type;
    return stream.str();
}

bool is_supported(Type type) {
    const int bits = type.bits();
    if (type.is_bfloat()) {
        return bits == 16;
    }
    return bits == 16 || bits == 32 || bits == 64 || type.is_bool() ||
           (type.is_int_or_uint() && (bits == 8 || bits == 128));
}

int checked_lanes(int64_t lanes, size_t position) {
    if (lanes < 1 || lanes > max_lanes) {
        throw ParseError(position, fmt::format("the number of lanes must be from 1 to {}", max_lanes));
    }
    return static_cast<int>(lanes);
}

std::optional<Type> type_named_by(const Token &token) {
    const auto spelling = read_spelling(token.text);
    if (spelling) {
        checked_lanes(spelling->lanes, token.position);
        if (const auto type = spelling->supported()) {
            return type;
        }
    }
    if (spelling || token.is("int") || token.is("float") || token.is("double")) {
        throw ParseError(
            token.position,
            fmt::format("{} is not a type; use bool, int8 to int64, uint8 to uint64, float16 to "
                        "float64 or bfloat16",
                        in_quotes(token.text)));
    }
    return std::nullopt;
}

std::optional<Type> accept_handle_type(TokenStream &tokens) {
    const auto handle = peek_handle(tokens, 0);
    if (!handle) {
        return std::nullopt;
    }
    tokens.skip(handle->token_count);
    return handle->type;
}

std::optional<Type> accept_type_prefix(TokenStream &tokens) {
    if (!tokens.peek().is("(")) {
        return std::nullopt;
    }
    if (const auto handle = peek_handle(tokens, 1); handle && tokens.peek(1 + handle->token_count).is(")")) {
        tokens.skip(handle->token_count + 2);
        return handle->type;
    }
    if (const auto type = tokens.peek(2).is(")") ? type_named_by(tokens.peek(1)) : std::nullopt) {
        tokens.skip(3);
        return type;
    }
    return accept_handle_type(tokens);
}

} // namespace boundsmith::parser

std::optional<Halide::Type> boundsmith::parse_type(std::string_view text) {
    const auto spelling = parser::read_spelling(text);
    return spelling && spelling->bits <= 64 ? spelling->supported() : std::nullopt;
}
