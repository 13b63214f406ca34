// Shows the user where in the text an error lies.
#include "verifier/parser/parser.h"

#include <fmt/format.h>

#include <algorithm>

namespace boundsmith {
namespace {

constexpr size_t window_width = 100;
constexpr std::string_view ellipsis = "...";

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

// One printable ASCII cell per character, so the caret lines up and no escape reaches the terminal.
std::string cells(std::string_view bytes) {
    std::string result;
    bool in_sequence = false;
    for (const char byte : bytes) {
        if (in_sequence && continues_character(byte)) {
            continue;
        }
        in_sequence = static_cast<unsigned char>(byte) >= 0xC0;
        const bool printable = byte >= ' ' && byte <= '~';
        result += printable ? byte : byte == '\t' || byte == '\r' ? ' ' : '?';
    }
    return result;
}

struct Location {
    size_t line_index;
    size_t column_index;
    std::string line;
};

std::string_view without_final_newlines(std::string_view text) {
    return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

Location locate(std::string_view text, size_t position) {
    text = without_final_newlines(text);
    const std::string_view before = text.substr(0, position);
    size_t start = before.rfind('\n') + 1;
    if (start == 0 && before.starts_with("\xEF\xBB\xBF")) {
        start = 3; // Editors do not show a byte-order mark.
    }
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    return {static_cast<size_t>(std::count(before.begin(), before.end(), '\n')),
            cells(before.substr(start)).size(), cells(without_final_newlines(line))};
}

} // namespace

std::string point_at(std::string_view text, size_t position) {
    const auto [line_index, column, line] = locate(text, position);
    size_t first = 0;
    if (line.size() > window_width && column > window_width / 2) {
        first = std::min(column - window_width / 2, line.size() - window_width);
    }
    const std::string_view lead = first > 0 ? ellipsis : "";
    const std::string_view trail = first + window_width < line.size() ? ellipsis : "";
    return fmt::format("{}{}{}\n{}^", lead, line.substr(first, window_width), trail,
                       std::string(lead.size() + column - first, ' '));
}

std::string describe_position(std::string_view text, size_t position) {
    const Location location = locate(text, position);
    if (without_final_newlines(text).find('\n') == std::string_view::npos) {
        return fmt::format("column {}", location.column_index + 1);
    }
    return fmt::format("line {}, column {}", location.line_index + 1, location.column_index + 1);
}

} // namespace boundsmith
