#include "tools/cli/colour.h"

#include <fmt/color.h>
#include <unistd.h>

#include <iostream>
#include <map>

namespace boundsmith {
namespace {

bool has_colour(FILE *stream) {
    const auto setting = [](const char *name) {
        return std::string(std::getenv(name) == nullptr ? "" : std::getenv(name));
    };
    return isatty(fileno(stream)) != 0 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

std::string coloured(const std::string &text) {
    using enum fmt::terminal_color;
    static const std::map<std::string, fmt::terminal_color> verdicts{
        {"error", red},      {"warning", yellow}, {"FAIL", red},         {"Refuted", red},
        {"refuted", red},    {"unsound", red},    {"Undecided", yellow}, {"undecided", yellow},
        {"unknown", yellow}, {"vacuous", yellow}, {"ok", green},         {"holds", green},
        {"proved", green},   {"confirmed", green}};
    const auto is_in_a_name = [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    };
    std::string result;
    std::string last_word;
    for (auto at = text.begin(); at != text.end();) {
        const auto end = std::max(std::find_if_not(at, text.end(), is_in_a_name), at + 1);
        const std::string word(at, end);
        // "0 refuted" is no bad news.
        const bool is_verdict = verdicts.contains(word) && last_word != "0";
        result += is_verdict ? fmt::format(fmt::fg(verdicts.at(word)), "{}", word) : word;
        last_word = word == " " ? last_word : word;
        at = end;
    }
    return result;
}

} // namespace

void print_verdicts(FILE *stream, const std::string &text) {
    (stream == stdout ? std::cout : std::cerr) << (has_colour(stream) ? coloured(text) : text);
}

} // namespace boundsmith
