// Splits text into tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace boundsmith::parser {

// Words such as `in` and `if` are plain names: pipelines use them for buffers.
enum class TokenKind { Name, Number, String, Symbol, Bound };

struct Token {
    TokenKind kind;
    std::string_view text;
    size_t position;

    bool is(const char *spelling) const { return text == spelling; }
};

class TokenStream {
public:
    // The tokens point into the text, which must outlive them.
    explicit TokenStream(std::string_view text);

    const Token &peek(size_t ahead = 0) const;
    const Token &take();
    void skip(size_t count) { next_ += count; }
    bool accept(const char *spelling);

    void expect(const char *spelling);
    const Token &expect_name(std::string_view wanted);
    void expect_bound(std::string_view wanted) const;
    [[noreturn]] void fail_expecting(std::string_view wanted) const;

private:
    std::vector<Token> tokens_;
    size_t next_ = 0;
};

// The bytes that a String token stands for.
std::string string_value(const Token &token);

// A name or number for a message, cut short if it is long.
std::string in_quotes(std::string_view text);

} // namespace boundsmith::parser
