#include "verifier/parser/lexer.h"

#include "verifier/parser/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace boundsmith::parser {
namespace {

using namespace std::string_view_literals;

// The last five arrive with text copied from a web page or an editor: three no-break spaces, a
// zero-width space and a byte-order mark.
constexpr std::array spaces = {
    " "sv,      "\t"sv,     "\n"sv,     "\r"sv,     "\f"sv,    "\v"sv,
    "\u00A0"sv, "\u2007"sv, "\u202F"sv, "\u200B"sv, "\uFEFF"sv};
constexpr std::array long_symbols = {"<<"sv, ">>"sv, "<="sv, ">="sv, "=="sv, "!="sv, "&&"sv, "||"sv};
constexpr std::string_view short_symbols = "+-*/%<>=!&|^~()[],:";
constexpr std::array number_words = {"inf"sv, "inff"sv, "infh"sv, "nan"sv, "nanf"sv, "nanh"sv};

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

bool is_word_character(char c) {
    return is_letter(c) || is_digit(c) || c == '.';
}

template <size_t N>
size_t prefix_length(std::string_view rest, const std::array<std::string_view, N> &candidates) {
    for (const std::string_view candidate : candidates) {
        if (rest.starts_with(candidate)) {
            return candidate.size();
        }
    }
    return 0;
}

size_t name_length(std::string_view rest) {
    size_t length = 0;
    while (length < rest.size()) {
        if (is_word_character(rest[length])) {
            length += 1;
        } else if (rest.substr(length).starts_with("::")) {
            length += 2;
        } else {
            break;
        }
    }
    return length;
}

// Takes in trailing letters too, so that `12abc` is one malformed number.
size_t number_length(std::string_view rest) {
    const bool hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
    size_t length = 1;
    for (; length < rest.size(); length++) {
        const bool after_e = !hexadecimal && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
        if (!is_word_character(rest[length]) && !(after_e && (rest[length] == '+' || rest[length] == '-'))) {
            break;
        }
    }
    return length;
}

size_t string_length(std::string_view rest, size_t position) {
    for (size_t i = 1; i < rest.size(); i += rest[i] == '\\' ? 2U : 1U) {
        if (rest[i] == '"') {
            return i + 1;
        }
    }
    throw ParseError(position, "this string has no closing quote");
}

Token first_token(std::string_view rest, size_t position) {
    const auto token = [&](TokenKind kind, size_t length) {
        return Token{kind, rest.substr(0, length), position};
    };
    const char first = rest[0];
    const char second = rest.size() > 1 ? rest[1] : '\0';
    if (is_digit(first) || (first == '.' && is_digit(second))) {
        return token(TokenKind::Number, number_length(rest));
    }
    if (is_letter(first) || (first == '.' && is_letter(second)) || rest.starts_with("::")) {
        const size_t length = name_length(rest);
        const bool is_number =
            std::count(number_words.begin(), number_words.end(), rest.substr(0, length)) != 0;
        return token(is_number ? TokenKind::Number : TokenKind::Name, length);
    }
    if (first == '"') {
        return token(TokenKind::String, string_length(rest, position));
    }
    if (const size_t length = prefix_length(rest, long_symbols)) {
        return token(TokenKind::Symbol, length);
    }
    if (short_symbols.find(first) != std::string_view::npos) {
        return token(TokenKind::Symbol, 1);
    }
    if (first == '?') {
        throw ParseError(position, "there is no '?' operator; write select(condition, a, b)");
    }
    if (first > ' ' && first <= '~') {
        throw ParseError(position, fmt::format("unexpected character '{}'", first));
    }
    throw ParseError(position, fmt::format("unexpected byte 0x{:02X}, which is not printable ASCII",
                                           static_cast<unsigned char>(first)));
}

} // namespace

TokenStream::TokenStream(std::string_view text) {
    if (text.size() > max_text_bytes) {
        throw ParseError(
            max_text_bytes, fmt::format("the text is longer than the limit of {} bytes", max_text_bytes));
    }
    for (size_t position = 0; position < text.size();) {
        const std::string_view rest = text.substr(position);
        if (const size_t length = prefix_length(rest, spaces)) {
            position += length;
        } else {
            position += tokens_.emplace_back(first_token(rest, position)).text.size();
        }
    }
    tokens_.push_back({TokenKind::Bound, "", text.size()});
}

const Token &TokenStream::peek(size_t ahead) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token &TokenStream::take() {
    const Token &token = peek();
    skip(1);
    return token;
}

bool TokenStream::accept(const char *spelling) {
    const bool found = peek().is(spelling);
    skip(found ? 1 : 0);
    return found;
}

void TokenStream::expect(const char *spelling) {
    if (!accept(spelling)) {
        fail_expecting(in_quotes(spelling));
    }
}

const Token &TokenStream::expect_name(std::string_view wanted) {
    if (peek().kind != TokenKind::Name || peek().is("true") || peek().is("false") ||
        peek().is("reinterpret")) {
        fail_expecting(wanted);
    }
    return take();
}

void TokenStream::expect_bound(std::string_view wanted) const {
    if (peek().kind != TokenKind::Bound) {
        fail_expecting(wanted);
    }
}

void TokenStream::fail_expecting(std::string_view wanted) const {
    const Token &token = peek();
    const std::string found =
        token.kind == TokenKind::Bound ? "the text ends"
        : token.kind == TokenKind::String
            ? "found a string"
            : "found " + in_quotes(token.text);
    throw ParseError(token.position, fmt::format("expected {}, but {}", wanted, found));
}

std::string string_value(const Token &token) {
    constexpr std::string_view escape_letters = "\"\\trn", escaped_bytes = "\"\\\t\r\n";
    const std::string_view body = token.text.substr(1, token.text.size() - 2);
    std::string value;
    for (size_t i = 0; i < body.size(); i++) {
        if (body[i] != '\\') {
            value += body[i];
        } else if (const size_t which = escape_letters.find(body[i + 1]); which != std::string_view::npos) {
            value += escaped_bytes[which];
            i += 1;
        } else {
            const std::string_view digits = body.substr(i + 2, 2);
            unsigned char byte = 0;
            const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
            if (body[i + 1] != 'x' || end - digits.data() != 2) {
                throw ParseError(token.position + 1 + i,
                                 R"(unknown escape; a string may use \", \\, \t, \r, \n and \xHH)");
            }
            value += static_cast<char>(byte);
            i += 3;
        }
    }
    return value;
}

std::string in_quotes(std::string_view text) {
    constexpr size_t longest = 60;
    return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

} // namespace boundsmith::parser
