#include "src/sanitizer/report_routine.h"

#include "src/sanitizer/ir_forms.h"
#include "src/sanitizer/mode.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::Int;
using Halide::UInt;

// A gap is a carriage return, its kind, and the position of its number in two letters. Halide's C backend
// can print no other control character before a letter.
constexpr char gap_mark = '\r';
constexpr int gap_length = 4;
constexpr size_t letters = 26;
enum GapKind : char { integer = 'i', real = 'f', origin_in_words = 'w', origin_in_fields = 'r' };
constexpr int longest_filling = 1024;

const Halide::Type text_type = Halide::type_of<const char *>();

Expr call_c(Halide::Type result, const char *name, const std::vector<Expr> &arguments) {
    return ir::Call::make(result, name, arguments, ir::Call::Extern);
}

Expr letter(const std::string &text, const Expr &at) {
    return Halide::cast<int32_t>(cell(UInt(8), text, at));
}

// Generated C needs the cast.
Expr as_text(const std::string &bytes) {
    return ir::Cast::make(text_type, ir::Variable::make(Halide::type_of<uint8_t *>(), bytes));
}

// One write to a file that is open for appending is never mixed with another thread's.
Stmt appended_to_the_file(const Expr &text, const Expr &length) {
    constexpr int linux_write_append_cloexec = 0x80401;
    const Expr path = ir::Variable::make(Halide::type_of<char *>(), "path");
    const Expr file = int_named("file");
    const Stmt written = ir::Block::make(
        ir::Evaluate::make(call_c(Int(64), "write", {file, text, Halide::cast<uint64_t>(length)})),
        ir::Evaluate::make(call_c(Int(32), "close", {file})));
    const Stmt opened = ir::LetStmt::make(
        "file", call_c(Int(32), "open", {path, linux_write_append_cloexec}),
        ir::IfThenElse::make(file >= 0, written));
    return ir::LetStmt::make("path", call_c(path.type(), "getenv", {Expr(faults_variable)}),
                             ir::IfThenElse::make(Halide::reinterpret(UInt(64), path) != 0, opened));
}

} // namespace

ReportRoutine::ReportRoutine(const std::string &pipeline, const Halide::Target &target)
    : name_(ir::c_print_name(ir::unique_name(pipeline + "_report_fault"), false)),
      has_a_file_(target.os == Halide::Target::Linux && target.bits == 64) {}

size_t ReportRoutine::origin_number(const Stage &stage, const std::string &buffer) {
    return origins_.try_emplace({stage, buffer}, origins_.size() + 1).first->second;
}

Form ReportRoutine::form_of(const Text &text) {
    Form form;
    const auto add_gap = [&](GapKind kind, const Expr &number) {
        const auto is_it = [&](const Expr &other) { return ir::equal(other, number); };
        const auto at = static_cast<size_t>(std::ranges::find_if(form.numbers, is_it) - form.numbers.begin());
        if (at == letters * letters) {
            form.text += '0';
            return;
        }
        if (at == form.numbers.size()) {
            form.numbers.push_back(number);
        }
        form.text +=
            {gap_mark, kind, static_cast<char>('A' + at / letters), static_cast<char>('A' + at % letters)};
    };
    for (const Text::Piece &piece : text.pieces) {
        if (const auto *words = std::get_if<std::string>(&piece)) {
            form.text += *words;
        } else if (const auto *origin = std::get_if<OriginOf>(&piece)) {
            add_gap(origin->is_for_the_record ? origin_in_fields : origin_in_words,
                    Halide::cast<int32_t>(origin->taint));
        } else if (const Expr &number = std::get<Expr>(piece); number.type().is_float()) {
            add_gap(real, Halide::reinterpret<int32_t>(Halide::cast<float>(number)));
        } else if (const std::optional<int64_t> known = ir::as_const_int(number)) {
            form.text += std::to_string(*known);
        } else {
            add_gap(integer, Halide::cast<int32_t>(number));
        }
    }
    return form;
}

Expr ReportRoutine::call(const std::string &text, const Expr &numbers) {
    longest_ = std::max(longest_, text.size());
    const Expr context =
        ir::Call::make(Halide::type_of<void *>(), ir::Call::get_user_context, {}, ir::Call::PureIntrinsic);
    return ir::Call::make(
        Int(32), name_, {context, Expr(text), static_cast<int>(text.size()), numbers}, ir::Call::Extern);
}

Expr ReportRoutine::call(const Form &form) {
    const std::vector<Expr> numbers = form.numbers.empty() ? std::vector<Expr>{0} : form.numbers;
    return call(form.text, ir::Call::make(Halide::type_of<const int32_t *>(), ir::Call::make_struct, numbers,
                                          ir::Call::Intrinsic));
}

Expr ReportRoutine::filling_of_a_gap(const Expr &kind, const Expr &number) const {
    const auto printed = [](const Expr &value) {
        return ir::Call::make(text_type, ir::Call::stringify, {value}, ir::Call::PureIntrinsic);
    };
    Expr filling = Halide::select(
        kind == static_cast<int>(real), printed(Halide::reinterpret<float>(number)), printed(number));
    for (const auto &[origin, its_number] : origins_) {
        for (const GapKind gap : {origin_in_words, origin_in_fields}) {
            filling = Halide::select(
                kind == static_cast<int>(gap) && number == static_cast<int>(its_number),
                Expr(origin_text(origin.first, origin.second, gap == origin_in_fields)), filling);
        }
    }
    return filling;
}

Stmt ReportRoutine::body() const {
    // The cells of `state`.
    enum : uint8_t { filled, next, has_more, cells };
    const auto state = [](int which) { return cell(Int(32), "state", which); };
    const int room = 4 * static_cast<int>(longest_) + 2 * longest_filling;
    const auto append = [&](const Expr &character) {
        return ir::Block::make(set_cell("line", state(filled), Halide::cast<uint8_t>(character)),
                               set_cell("state", filled, Halide::min(state(filled) + 1, room - 1)));
    };
    const Expr i = int_named("i");
    const Expr j = int_named("j");
    const Expr position =
        (letter("form", i + 2) - 'A') * static_cast<int>(letters) + (letter("form", i + 3) - 'A');
    const Stmt copy_filling = serial_loop(
        "j", 0, longest_filling,
        ir::IfThenElse::make(
            state(has_more) != 0,
            ir::IfThenElse::make(
                letter("filling", j) == 0, set_cell("state", has_more, 0), append(letter("filling", j)))));
    const Stmt fill_gap = ir::Block::make(
        {set_cell("state", has_more, 1), set_cell("state", next, i + gap_length),
         ir::LetStmt::make(
             "number", cell(Int(32), "numbers", position),
             ir::LetStmt::make(
                 "filling", filling_of_a_gap(letter("form", i + 1), int_named("number")), copy_filling))});
    const Stmt fill_in = serial_loop(
        "i", 0, int_named("length"),
        ir::IfThenElse::make(
            i >= state(next),
            ir::IfThenElse::make(
                letter("form", i) == static_cast<int>(gap_mark), fill_gap, append(letter("form", i)))));
    const Expr k = int_named("k");
    const Stmt end_at_the_fields = serial_loop(
        "k", 0, state(filled),
        ir::IfThenElse::make(
            letter("line", k) == static_cast<int>('\t'), set_cell("line", k, ir::make_zero(UInt(8)))));
    const Expr error =
        call_c(Int(32), "halide_error_requirement_failed", {Expr("sanitizer"), as_text("line")});
    const Stmt steps = ir::Block::make(
        {set_cell("state", filled, 0), set_cell("state", next, 0), fill_in,
         set_cell("line", state(filled), ir::make_zero(UInt(8))),
         has_a_file_ ? appended_to_the_file(as_text("line"), state(filled)) : ir::Evaluate::make(0),
         end_at_the_fields, ir::AssertStmt::make(opaque(ir::const_false()), error)});
    return on_the_stack("line", UInt(8), room, on_the_stack("state", Int(32), cells, steps));
}

void ReportRoutine::add_to(Halide::Module &module) const {
    if (longest_ == 0) {
        return;
    }
    const auto argument = [](const char *name, Halide::Type type) {
        return ir::LoweredArgument(name, Halide::Argument::InputScalar, type, 0, {});
    };
    const std::vector arguments{
        argument("__user_context", Halide::type_of<void *>()), argument("form", text_type),
        argument("length", Int(32)), argument("numbers", Halide::type_of<const int32_t *>())};
    // Generated C has no declarations, so it must come before its callers.
    module.functions().emplace(
        module.functions().begin(), name_, arguments, body(), Halide::LinkageType::Internal,
        Halide::NameMangling::C);
}

} // namespace boundsmith::sanitizer
