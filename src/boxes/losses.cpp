#include "src/boxes/losses.h"

#include "src/bounds/func_definition.h"
#include "src/ir/places.h"
#include "src/ir/text.h"

#include <iostream>
#include <sstream>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

std::string brief(const Expr &expr) {
    constexpr size_t most_nodes = 60;
    if (!is_no_larger_than(expr, most_nodes)) {
        const auto *call = expr.as<ir::Call>();
        return call != nullptr ? call->name + "(...)" : "a long expression";
    }
    std::ostringstream text;
    text << to_string(expr);
    return text.str();
}

// Where a pure Func's own definition loses a bound, when its arguments are bounded.
Expr lost_inside(const ir::Call &call, const FuncValueBounds &func_bounds) {
    const ir::Function func(call.func);
    const IntervalScope region = any_region_of(func.args());
    return {
        Walker(region, func_bounds).bound(func.values().at(static_cast<size_t>(call.value_index))).lost_at};
}

std::string about_func(const ir::Call &call, const FuncValueBounds &func_bounds) {
    const std::string directive = "boundsmith::set_value_bounds(" + call.name + ", boundsmith::ValueBounds::";
    if (find_note(func_bounds, Note::cut, call.name, static_cast<size_t>(call.value_index)) != nullptr) {
        return "The bounds of " + call.name + " in terms of its arguments are over the size budget of " +
               std::to_string(settings().value_budget) + " nodes.\n  Fix: " + directive +
               "transparent), a larger --value-budget, or clamp(..., lo, hi).";
    }
    if (call.func.defined() && value_bounds_of(ir::Function(call.func)) == ValueBounds::opaque) {
        return call.name + " is opaque, so its bounds ignore its arguments.\n  Fix: " + directive +
               "automatic), or clamp(..., lo, hi).";
    }
    return "Nothing bounds the values of " + call.name + ".\n  Fix: clamp(..., lo, hi) around the read.";
}

std::string cause_at(const Expr &node, const FuncValueBounds &func_bounds) {
    std::ostringstream text;
    const auto *call = node.as<ir::Call>();
    const auto *cast = node.as<ir::Cast>();
    const Type type = from_halide(node.type());
    if (call != nullptr && call->call_type == ir::Call::Halide) {
        text << about_func(*call, func_bounds);
    } else if (cast != nullptr && type.is_integer() && cast->value.type().is_int_or_uint()) {
        text << "This cast from " << cast->value.type() << " to " << cast->type
             << " wraps if the value does not fit.\n"
             << "  Fix: saturating_cast in its place, or clamp(..., lo, hi) around it.";
        text << (type.overflow_is_undefined() ? " If the value always fits, --casts assume-fit." : "");
    } else if (type.is_opaque()) {
        text << "There are no rules for " << node.type()
             << ".\n  Fix: clamp(..., lo, hi) after converting it.";
    } else if (as_operation(node)) {
        text << (type.wraps() ? "This may wrap." : "This may overflow, or has no limit on these operands.")
             << "\n  Fix: clamp(..., lo, hi) around it or around its operands.";
    } else {
        text << "Its value is not known when compiling.\n  Fix: clamp(..., lo, hi) around it.";
    }
    return text.str();
}

bool is_about(std::string_view error, const Loss &loss) {
    const auto says = [&](const std::string &phrase) { return error.find(phrase) != std::string_view::npos; };
    return says("function " + loss.accessed + " in an unbounded way in dimension " +
                std::to_string(loss.dimension)) ||
           says(" " + loss.accessed + " is accessed over an unbounded") ||
           says("Buffer " + loss.accessed + " may be accessed in an unbounded") ||
           (says("Buffer " + loss.accessed + ".") && says("unbounded"));
}

} // namespace

std::string explanation(const Loss &loss, const FuncValueBounds &func_bounds) {
    std::ostringstream text;
    text << "boundsmith: " << loss.accessed << " is accessed"
         << (loss.producer.empty() ? "" : " by " + loss.producer) << " at " << brief(loss.index)
         << " in dimension " << loss.dimension << ".\n";
    if (!loss.lost_at.defined()) {
        text << "  Its bounds are too far apart for a buffer.\n  Fix: clamp(..., lo, hi) around it.\n";
        return text.str();
    }
    Expr node = loss.lost_at;
    std::string owner;
    for (const auto *call = node.as<ir::Call>(); call != nullptr && call->call_type == ir::Call::Halide;
         call = node.as<ir::Call>()) {
        const bool is_followed = call->func.defined() && ir::Function(call->func).is_pure();
        const Expr inner = is_followed ? lost_inside(*call, func_bounds) : Expr();
        if (!inner.defined()) {
            break;
        }
        // An ImageParam reads its buffer through a Func that the user never wrote.
        const bool is_users = !call->name.ends_with("_im");
        owner = is_users ? ", in the definition of " + call->name : owner;
        node = inner;
    }
    text << "  The bound is lost at " << brief(node) << owner << ".\n  " << cause_at(node, func_bounds)
         << '\n';
    return text.str();
}

Losses &Losses::of_this_thread() {
    thread_local Losses losses;
    return losses;
}

void Losses::record(Loss loss, const FuncValueBounds &func_bounds) {
    if (settings().explain) {
        std::cerr << explanation(loss, func_bounds);
    } else if (is_listening_) {
        recorded_.push_back(std::move(loss));
    }
}

void Losses::explaining(const FuncValueBounds &func_bounds, const FuncsByName &funcs,
                        const std::function<void()> &pass) {
    const ir::ScopedValue<bool> listening(is_listening_, true);
    const ir::ScopedValue<std::vector<Loss>> fresh(recorded_, {});
    try {
        pass();
    } catch (const Halide::Error &error) {
        const auto loss = std::find_if(recorded_.rbegin(), recorded_.rend(), [&](const Loss &one) {
            return is_about(error.what(), one);
        });
        if (loss == recorded_.rend()) {
            throw;
        }
        throw Halide::CompileError(
            error.what() + explanation(*loss, func_bounds) + where(funcs, {.accessed = loss->accessed}));
    }
}

} // namespace boundsmith
