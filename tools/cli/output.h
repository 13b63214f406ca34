// The pieces of output that commands share.
#pragma once

#include "verifier/eval/counterexample.h"

#include <nlohmann/json_fwd.hpp>

namespace boundsmith {

using Json = nlohmann::ordered_json;

// Numbers are strings, since JSON readers lose the low bits of a 64-bit one. A missing bound is null.
Json to_json(const Counterexample::Bounds &bounds);
Json to_json(const std::optional<Counterexample> &example);
void print_json(const Json &result);

// Indented, on several lines.
std::string describe(const Counterexample &example);

// "i8", "u32" and so on.
std::string short_name(Type type);

// A line for each name, and a column for each type that is used.
class TypeTable {
public:
    void set(const std::string &name, Type type, std::string cell);
    std::string to_string(std::string_view heading) const;

private:
    std::map<size_t, Type> columns_;
    std::map<std::string, std::map<size_t, std::string>> rows_;
};

// "1 rule", "2 rules".
std::string counted(size_t count, std::string_view noun);

// Words with commas between them, in indented lines of a readable width.
std::string word_list(const std::vector<std::string> &words, size_t indent);

} // namespace boundsmith
