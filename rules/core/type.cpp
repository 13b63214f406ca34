#include "rules/core/type.h"

namespace boundsmith {

std::string Type::name() const {
    if (is_opaque()) {
        return "opaque";
    }
    if (is_ideal()) {
        return is_float() ? "real" : "integer";
    }
    if (is_bool()) {
        return "bool";
    }
    if (is_float()) {
        return (kind == Kind::bfloat ? "bfloat" : "float") + std::to_string(bits);
    }
    return (is_signed() ? "int" : "uint") + std::to_string(bits);
}

Type Signature::subject() const {
    const Type first = operands_[0];
    // A select's first operand is its condition, and a mux's is its index.
    const bool is_choice = operands_[1] == result && (first.is_bool() || operands_[2] == result);
    return first.is_ideal() || is_choice ? result : first;
}

std::string Signature::name() const {
    std::string text;
    for (const Type operand : operands()) {
        text += (text.empty() ? "" : ", ") + operand.name();
    }
    return "(" + text + ") -> " + result.name();
}

} // namespace boundsmith
