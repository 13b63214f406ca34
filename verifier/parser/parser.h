// Reads expressions as Halide prints them, and as people type them.
#pragma once

#include <Halide.h>

#include <cstddef>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace boundsmith {

// The depth of the tree built, which Halide walks by recursion.
inline constexpr int max_nesting = 1000;
inline constexpr size_t max_text_bytes = size_t{1} << 20;
inline constexpr int max_lanes = 4096;

// The only exception that bad text causes. what() is one sentence, without the position.
class ParseError : public std::runtime_error {
public:
    ParseError(size_t position, const std::string &message) : runtime_error(message), position_(position) {}

    // A byte offset into the text given; the text's size when it ends too early.
    size_t position() const { return position_; }

private:
    size_t position_;
};

// The line that holds the position, safe for a terminal, then a caret line. No final newline.
std::string point_at(std::string_view text, size_t position);

// "column 7", or "line 2, column 7" when the text has several lines.
std::string describe_position(std::string_view text, size_t position);

// Also gives the element type of a buffer or Func whose loads or calls have no type prefix.
using VariableTypes = std::map<std::string, Halide::Type>;

// Builds the nodes as written, folding nothing. Only a let that hides another variable is renamed.
Halide::Expr parse_expr(std::string_view text, const VariableTypes &declared = {});
// Renames nothing. Halide's simplifier may never return on the result.
Halide::Expr parse_expr_as_written(std::string_view text, const VariableTypes &declared = {});

struct VariableRange {
    std::string name;
    Halide::Type type;
    Halide::Expr lo, hi; // Scalars of type.element_of(); undefined when infinite.
};

// NAME[:TYPE][=[LO,HI]], or NAME[:TYPE]=EXPR for a point, whose bounds are the same node.
VariableRange parse_variable(std::string_view text, const VariableTypes &declared = {});

// "uint8", "bool", "float32x4", "bfloat16" and so on.
std::optional<Halide::Type> parse_type(std::string_view text);

} // namespace boundsmith
