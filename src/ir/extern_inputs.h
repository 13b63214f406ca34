#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

inline std::set<std::string> read_by_extern_stages(const FuncsByName &funcs) {
    std::set<std::string> names;
    for (const auto &[name, func] : funcs) {
        for (const Halide::ExternFuncArgument &argument : func.extern_arguments()) {
            if (argument.is_func()) {
                names.insert(Halide::Internal::Function(argument.func).name());
            }
        }
    }
    return names;
}

} // namespace boundsmith
