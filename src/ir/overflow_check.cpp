#include "src/ir/overflow_check.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;

constexpr std::string_view before_the_buffer = "boundsmith: the bounds of ";
constexpr std::string_view after_the_buffer = " overflow int32 with these arguments.";

} // namespace

ir::Stmt overflow_check(const Expr &fits, const std::string &buffer) {
    const Expr error = ir::Call::make(
        Halide::Int(32), "halide_error_requirement_failed",
        {Expr("the region of " + buffer + " fits int32"),
         Expr(std::string(before_the_buffer).append(buffer).append(after_the_buffer))},
        ir::Call::Extern);
    return ir::AssertStmt::make(fits, error);
}

std::optional<std::string> region_checked_by(const ir::AssertStmt &assertion) {
    const auto *error = assertion.message.as<ir::Call>();
    const auto *text =
        error == nullptr || error->args.size() != 2 ? nullptr : error->args[1].as<ir::StringImm>();
    if (text == nullptr || !text->value.starts_with(before_the_buffer) ||
        !text->value.ends_with(after_the_buffer)) {
        return std::nullopt;
    }
    return text->value.substr(0, text->value.size() - after_the_buffer.size())
        .substr(before_the_buffer.size());
}

} // namespace boundsmith
