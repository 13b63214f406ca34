#include "tools/cli/output.h"

#include "verifier/prove/prover.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace boundsmith {
namespace {

Json text_or_null(const std::optional<Num> &number) {
    return number ? Json(number->to_string()) : Json();
}

} // namespace

std::string short_name(Type type) {
    if (type.is_ideal()) {
        return type.is_float() ? "real" : "int";
    }
    return type.is_bool() ? type.name() : type.name().front() + std::to_string(type.bits);
}

Json to_json(const Counterexample::Bounds &bounds) {
    return {{"min", text_or_null(bounds.lo)}, {"max", text_or_null(bounds.hi)}};
}

Json to_json(const std::optional<Counterexample> &example) {
    if (!example) {
        return {};
    }
    Json operands = Json::array();
    for (const Counterexample::Operand &operand : example->operands) {
        operands.push_back(
            {{"name", operand.name},
             {"type", operand.type.name()},
             {"value", operand.value.to_string()},
             {"interval", to_json(operand.bounds)},
             {"note", operand.note}});
    }
    return {{"expression", example->expression},
            {"failure", example->failure},
            {"operands", operands},
            {"claimed", example->claimed ? to_json(*example->claimed) : Json()},
            {"value", text_or_null(example->value)},
            {"executed", example->executed}};
}

void print_json(const Json &result) {
    std::cout << result.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string describe(const Counterexample &example) {
    std::string text = fmt::format("    {}: {}\n", example.expression, example.failure);
    for (const Counterexample::Operand &operand : example.operands) {
        const bool has_bounds = operand.bounds.lo || operand.bounds.hi;
        text += fmt::format(
            "    {:<8} = {} as {}{}{}\n", operand.name, operand.value.to_string(), operand.type.name(),
            has_bounds ? ", in " + to_string(operand.bounds) : "",
            operand.note.empty() ? "" : " (" + operand.note + ")");
    }
    if (example.claimed) {
        text += fmt::format("    claimed    {}{}\n", to_string(*example.claimed),
                            example.claimed_as.empty() ? "" : ", from " + example.claimed_as);
    }
    if (example.value) {
        text += fmt::format("    real value {} ({})\n", example.value->to_string(),
                            example.executed ? "executed by Halide's JIT" : "from the stated meaning");
    }
    return text;
}

void TypeTable::set(const std::string &name, Type type, std::string cell) {
    columns_.emplace(column_of(type), type);
    rows_[name][column_of(type)] = std::move(cell);
}

std::string TypeTable::to_string(std::string_view heading) const {
    size_t width = heading.size();
    for (const auto &[name, cells] : rows_) {
        width = std::max(width, name.size());
    }
    std::string text = fmt::format("{:<{}}", heading, width);
    for (const auto &[column, type] : columns_) {
        text += fmt::format(" {:>4}", short_name(type));
    }
    for (const auto &[name, cells] : rows_) {
        text += fmt::format("\n{:<{}}", name, width);
        for (const auto &[column, type] : columns_) {
            text += fmt::format(" {:>4}", cells.contains(column) ? cells.at(column) : ".");
        }
    }
    return text + '\n';
}

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string word_list(const std::vector<std::string> &words, size_t indent) {
    constexpr size_t width = 100;
    std::string text;
    std::string line;
    for (size_t i = 0; i < words.size(); i++) {
        if (!line.empty() && line.size() + words[i].size() + 2 > width) {
            text += std::exchange(line, "") + '\n';
        }
        line +=
            (line.empty() ? std::string(indent, ' ') : " ") + words[i] + (i + 1 < words.size() ? "," : "");
    }
    return text + line + '\n';
}

} // namespace boundsmith
