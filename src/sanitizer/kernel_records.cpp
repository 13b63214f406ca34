#include "src/sanitizer/kernel_records.h"

#include "src/ir/halide_version.h"
#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::Int;

constexpr std::string_view infix = ".fault_record_of_width_";
constexpr int slots = 16;

// It is 30 bits wide, so that it is never negative.
Expr checksum(const std::vector<Expr> &fields) {
    Expr sum = ir::make_zero(Halide::UInt(32));
    for (uint32_t i = 0; i < fields.size(); i++) {
        if (fields[i].defined()) {
            sum += Halide::reinterpret<uint32_t>(fields[i]) * Expr(0x9E3779B1U * (2 * i + 1));
        }
    }
    return Halide::cast<int32_t>(sum >> 2);
}

class Redirector : public ir::IRMutator {
public:
    explicit Redirector(const std::string &record) : record_(record) {}

private:
    using IRMutator::visit;

    Stmt visit(const ir::Store *store) override {
        return as_check(*store) ? make_store(record_, store->value, 0, store->predicate) : store;
    }

    const std::string &record_;
};

class Launches : public ir::IRMutator {
public:
    Launches(const std::string &func, Checks &checks) : func_(func), checks_(checks) {}

private:
    using IRMutator::visit;

    Stmt visit(const ir::For *loop) override {
        if (!is_on_a_device(*loop)) {
            return IRMutator::visit(loop);
        }
        std::set<size_t> numbers;
        size_t most_numbers = 0;
        has_statement<ir::Store>(loop, [&](const ir::Store &store) {
            if (const std::optional<Check> check = as_check(store)) {
                numbers.insert(check->number);
                most_numbers = std::max(most_numbers, check->numbers.size());
            }
            return false;
        });
        if (numbers.empty()) {
            return loop;
        }
        const KernelRecord record(func_, most_numbers);
        return record.around(mutated(Redirector(record.name()), Stmt(loop)), numbers, checks_);
    }

    const std::string &func_;
    Checks &checks_;
};

} // namespace

KernelRecord::KernelRecord(const std::string &func, size_t most_numbers)
    : width_(static_cast<int>(most_numbers) + 2) {
    name_ = func + std::string(infix) + std::to_string(width_) + ir::unique_name('_');
}

std::optional<KernelRecord> KernelRecord::named(const std::string &name) {
    const size_t at = name.find(infix);
    if (at == std::string::npos) {
        return std::nullopt;
    }
    return KernelRecord(name, std::stoi(name.substr(at + infix.size())));
}

Stmt KernelRecord::write(const Check &check) const {
    Steps steps;
    std::vector<Expr> fields(static_cast<size_t>(width_) - 1);
    std::ranges::transform(check.numbers, fields.begin(), [&](const Expr &number) {
        return steps.let(ir::unique_name('t'), number);
    });
    fields.back() = static_cast<int>(check.number) + 1;
    fields.push_back(steps.let(ir::unique_name('t'), checksum(fields)));
    const Expr start = (fields.back() >> 26) * width_;
    for (size_t i = 0; i < fields.size(); i++) {
        if (fields[i].defined()) {
            steps.add(set_cell(name_, start + static_cast<int>(i), fields[i]));
        }
    }
    const int is_taken = slots * width_;
    return ir::IfThenElse::make(
        cell(Int(32), name_, is_taken) == 0, steps.then(set_cell(name_, is_taken, 1)));
}

Stmt KernelRecord::read_back(const std::set<size_t> &numbers, Checks &checks) const {
    const std::string chosen = name_ + "_chosen";
    const Expr start = int_named(name_ + ".slot") * width_;
    const Expr field = int_named(name_ + ".field");
    const int which = width_ - 2;
    std::vector<Expr> fields;
    for (int i = 0; i <= which; i++) {
        fields.push_back(cell(Int(32), name_, start + i));
    }
    const Expr is_whole = checksum(fields) == cell(Int(32), name_, start + width_ - 1);
    const Stmt copy = serial_loop(
        name_ + ".field", 0, width_, set_cell(chosen, field, cell(Int(32), name_, start + field)));
    std::vector<Stmt> steps{
        set_cell(chosen, which, 0),
        serial_loop(name_ + ".slot", 0, slots,
                    ir::IfThenElse::make(
                        fields.back() != 0 && (is_whole || cell(Int(32), chosen, which) == 0), copy))};
    for (const size_t number : numbers) {
        steps.push_back(ir::AssertStmt::make(
            opaque(cell(Int(32), chosen, which) != static_cast<int>(number) + 1),
            checks.report(number, ir::Variable::make(Halide::type_of<const int32_t *>(), chosen))));
    }
    return on_the_stack(chosen, Int(32), width_, ir::Block::make(steps));
}

Stmt KernelRecord::around(const Stmt &launch, const std::set<size_t> &numbers, Checks &checks) const {
    // Halide's Vulkan allocator can leave a buffer short unless its size is a multiple of 64 bytes.
    const int size = slots * (width_ + 1);
    const Stmt clear = serial_loop(name_ + ".cell", 0, size, set_cell(name_, int_named(name_ + ".cell"), 0));
    const ir::BufferBuilder buffer{
        .host = ir::Variable::make(Halide::Handle(), name_),
        .type = Int(32),
        .dimensions = 1,
        .mins = {0},
        .extents = {size},
        .strides = {1}};
    const Stmt body = ir::Block::make({clear, launch, read_back(numbers, checks)});
    return ir::Allocate::make(name_, Int(32), Halide::MemoryType::Auto, {size}, ir::const_true(),
                              ir::LetStmt::make(name_ + ".buffer", buffer.build(), body));
}

Stmt with_kernel_records(const Stmt &stmt, const std::string &func, Checks &checks) {
    return mutated(Launches(func, checks), stmt);
}

} // namespace boundsmith::sanitizer
