#include "src/bounds/environment.h"

namespace boundsmith {
namespace {

bool is_in_scope(const Binding &binding, const Binding *scope) {
    while (scope != nullptr && scope->run_start > binding.position) {
        scope = scope->before_run;
    }
    return scope != nullptr && binding.position <= scope->position;
}

} // namespace

Binding &Environment::bind(std::string_view name, Place &place) {
    const Binding *outer = place.scope;
    const bool extends_run = outer != nullptr && outer->position == size();
    Binding &binding = stack_.emplace_back();
    binding.name = name;
    binding.place = place;
    binding.position = size();
    binding.serial = next_serial();
    binding.run_start = extends_run ? outer->run_start : binding.position;
    binding.before_run = extends_run ? outer->before_run : outer;
    place.scope = &binding;
    return binding;
}

Binding &Environment::bind(std::string_view name, const Expr &value, Place &place) {
    Binding &binding = bind(name, place);
    binding.value = &value;
    return binding;
}

Binding *Environment::find(const std::string &name, const Binding *scope) {
    if (scope != nullptr) {
        for (; indexed_ < size(); indexed_++) {
            Binding &binding = stack_[indexed_];
            binding.hides = std::exchange(latest_[binding.name], &binding);
        }
        const auto latest = latest_.find(name);
        for (Binding *binding = latest == latest_.end() ? nullptr : latest->second; binding != nullptr;
             binding = binding->hides) {
            if (is_in_scope(*binding, scope)) {
                return binding;
            }
        }
    }
    const HalideInterval *entry = callers_.find(name);
    if (entry == nullptr) {
        return nullptr;
    }
    Binding &binding = from_callers_[entry];
    binding.serial = binding.serial == 0 ? next_serial() : binding.serial;
    return &binding;
}

void Environment::shrink(uint32_t size) {
    for (; indexed_ > size; indexed_--) {
        const Binding &binding = stack_[indexed_ - 1];
        if (binding.hides == nullptr) {
            latest_.erase(binding.name);
        } else {
            latest_[binding.name] = binding.hides;
        }
    }
    stack_.resize(size);
}

} // namespace boundsmith
