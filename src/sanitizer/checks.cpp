#include "src/sanitizer/checks.h"

#include "src/ir/halide_version.h"
#include "src/sanitizer/mode.h"

namespace boundsmith::sanitizer {
namespace {

constexpr const char *check_call = "sanitizer_check";

} // namespace

std::optional<Check> as_check(const ir::Store &store) {
    Expr value = store.value;
    while (const auto *broadcast = value.as<ir::Broadcast>()) {
        value = broadcast->value;
    }
    const auto *call = value.as<ir::Call>();
    if (call == nullptr || call->name != check_call) {
        return std::nullopt;
    }
    return Check{static_cast<size_t>(ir::as_const_int(call->args[0]).value_or(-1)),
                 store.predicate,
                 {call->args.begin() + 1, call->args.end()}};
}

std::optional<Check> as_check(const Stmt &stmt) {
    const auto *store = stmt.as<ir::Store>();
    return store == nullptr ? std::nullopt : as_check(*store);
}

Stmt Checks::make(const Expr &failed, const Fault &fault, const Where &where) {
    Form form = is_terse_ ? Form() : ReportRoutine::form_of(record_of(fault, where, places));
    form.numbers.insert(form.numbers.begin(), static_cast<int>(texts_.size()));
    if (!is_terse_) {
        texts_.push_back(std::move(form.text));
    }
    const Expr value = ir::Call::make(Halide::Int(32), check_call, form.numbers, ir::Call::PureExtern);
    return make_store(check_call, value, 0, failed);
}

Expr Checks::report(size_t check, const std::vector<Expr> &numbers) {
    return is_terse_ ? terse_status : routine.call({texts_.at(check), numbers});
}

Expr Checks::report(size_t check, const Expr &pointer_to_numbers) {
    return is_terse_ ? terse_status : routine.call(texts_.at(check), pointer_to_numbers);
}

} // namespace boundsmith::sanitizer
