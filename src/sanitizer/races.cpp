#include "src/sanitizer/races.h"

#include "src/add_image_checks/exact_values.h"
#include "src/ir/halide_version.h"
#include "src/ir/schedule_forms.h"

namespace boundsmith::sanitizer {
namespace {

using Halide::Int;

constexpr const char *read_at = ".read_at";
constexpr const char *written_at = ".written_at";
constexpr const char *clock = ".race_clock";

const ir::Definition &definition_of(const ir::Function &func, int stage) {
    return stage == 0 ? func.definition() : func.update(stage - 1);
}

bool may_race(const ir::For &loop, const FuncsByName &funcs) {
    const std::optional<Stage> stage = stage_of_loop(loop.name);
    if (!stage || !funcs.contains(stage->func) ||
        (loop.for_type != ir::ForType::Parallel && !ir::is_gpu(loop.for_type))) {
        return false;
    }
    const ir::Function &func = funcs.at(stage->func);
    return func.has_pure_definition() && !is_free_of_races(definition_of(func, stage->index));
}

bool has_a_racy_loop(const Stmt &stmt, const FuncsByName &funcs, const std::string &writing = "") {
    const auto writes = [&](const ir::Provide &write) { return func_name(write.name) == writing; };
    return has_statement<ir::For>(stmt, [&](const ir::For &loop) {
        return may_race(loop, funcs) && (writing.empty() || has_statement<ir::Provide>(loop.body, writes));
    });
}

class KernelMover : public ir::IRMutator {
public:
    explicit KernelMover(const FuncsByName &funcs) : funcs_(funcs) {}

private:
    using IRMutator::visit;

    Stmt visit(const ir::For *loop) override {
        if (!is_moving_ && !is_on_a_device(*loop)) {
            return IRMutator::visit(loop);
        }
        if (!is_moving_ && !has_a_racy_loop(loop, funcs_)) {
            return loop;
        }
        const ir::ScopedValue<bool> moving(is_moving_, true);
        const ir::ForType kind =
            may_race(*loop, funcs_) ? ir::ForType::Parallel
            : ir::is_gpu(loop->for_type)
                ? ir::ForType::Serial
                : loop->for_type;
        return on_the_host(*loop, kind, mutate(loop->body));
    }

    Stmt visit(const ir::Realize *storage) override {
        return ir::Realize::make(
            storage->name, storage->types, is_moving_ ? Halide::MemoryType::Auto : storage->memory_type,
            storage->bounds, storage->condition, mutate(storage->body));
    }

    const FuncsByName &funcs_;
    bool is_moving_ = false;
};

Expr bits_of(const Expr &value) {
    const Halide::Type type = value.type();
    return type.is_float() || type.is_handle()
               ? Halide::reinterpret(Halide::UInt(type.bits()), value)
               : value;
}

} // namespace

std::optional<Stage> stage_of_loop(const std::string &name) {
    const size_t dot = name.find('.');
    if (dot == std::string::npos || name.compare(dot, 2, ".s") != 0 || std::isdigit(name[dot + 2]) == 0) {
        return std::nullopt;
    }
    return Stage{name.substr(0, dot), std::stoi(name.substr(dot + 2))};
}

Stmt with_racy_kernels_on_the_host(const Stmt &stmt, const FuncsByName &funcs) {
    return mutated(KernelMover(funcs), stmt);
}

Stmt RaceWatch::around_producer(const ir::ProducerConsumer &producer, const std::vector<Storage> &buffers,
                                const std::function<Stmt()> &body) {
    if (!has_a_racy_loop(producer.body, funcs_, producer.name)) {
        return body();
    }
    open_[producer.name];
    Stmt whole = ir::Block::make(set_cell(producer.name + clock, 0, 0), body());
    open_.erase(producer.name);
    for (const Storage &storage : buffers) {
        for (const char *twin : {read_at, written_at}) {
            whole = twins_.realize(storage, twin, Int(32), Halide::MemoryType::Auto,
                                   ir::Block::make(Twins::fill(storage, twin, storage.held, 0), whole));
        }
    }
    return on_the_stack(producer.name + clock, Int(32), 1, whole);
}

Stmt RaceWatch::watched_loop(const ir::For &loop, const std::function<Stmt()> &body) {
    const std::optional<Stage> stage = stage_of_loop(loop.name);
    if (open_.empty() || !stage || !may_race(loop, funcs_)) {
        return {};
    }
    const bool minds_reads =
        stage->index > 0 || funcs_.at(stage->func).definition().schedule().allow_race_conditions();
    Steps before;
    Steps each_time;
    std::vector<std::vector<Loop> *> entered;
    for (auto &[func, loops] : open_) {
        const auto writes = [&func](const ir::Provide &write) { return func_name(write.name) == func; };
        if (has_statement<ir::Provide>(loop.body, writes)) {
            const Expr time = cell(Int(32), func + clock, 0);
            const Expr now = each_time.let(ir::unique_name('t'), time + 1);
            each_time.add(set_cell(func + clock, 0, now));
            loops.push_back({loop.name, before.let(ir::unique_name('t'), time), now, minds_reads});
            entered.push_back(&loops);
        }
    }
    const Stmt inside = each_time.then(body());
    for (std::vector<Loop> *loops : entered) {
        loops->pop_back();
    }
    return before.then(on_the_host(loop, ir::ForType::Serial, inside));
}

bool RaceWatch::watches(const Storage &storage) const {
    const auto found = open_.find(func_name(storage.name));
    return storage.func.get_contents().defined() && found != open_.end() && !found->second.empty();
}

Expr RaceWatch::check_against(const char *twin, const Storage &storage, const Site &site, const Expr &when,
                              const Expr &conflicts, bool is_write, const Where &where, Steps &steps) {
    const Expr time =
        steps.let(ir::unique_name('t'), only_if(when, Twins::read(storage, twin, Int(32), site)));
    Expr is_anothers = ir::const_false();
    for (const Loop &loop : open_.at(func_name(storage.name))) {
        const Expr is_earlier = loop.start < time && time < loop.now;
        is_anothers = is_anothers || is_earlier;
        if (!ir::is_const_zero(conflicts)) {
            const Fault fault = race(storage.access(site), loop.name, is_write, twin == written_at);
            steps.add(checks_.make(is_earlier && conflicts, fault, where));
        }
    }
    return is_anothers;
}

void RaceWatch::stamp(const char *twin, const Storage &storage, const Site &site, const Expr &when,
                      Steps &steps) const {
    steps.add(Twins::write(storage, twin, site, open_.at(func_name(storage.name)).back().now, when));
}

// Another iteration's time is kept, since all that follows in this loop conflicts with it too.
void RaceWatch::read(const Storage &storage, const Site &site, const Expr &when, const Where &where,
                     Steps &steps) {
    if (open_.at(func_name(storage.name)).back().minds_reads) {
        check_against(written_at, storage, site, when, ir::const_true(), false, where, steps);
        const Expr is_taken =
            check_against(read_at, storage, site, when, ir::const_false(), false, where, steps);
        stamp(read_at, storage, site, both_hold(when, !is_taken), steps);
    }
}

void RaceWatch::write(const Storage &storage, const Site &site, const Expr &value, const Expr &when,
                      const Where &where, Steps &steps) {
    const Expr held = only_if(when, Twins::read(storage, "", value.type(), site));
    check_against(read_at, storage, site, when, ir::const_true(), true, where, steps);
    const Expr is_taken =
        check_against(written_at, storage, site, when, bits_of(held) != bits_of(value), true, where, steps);
    stamp(written_at, storage, site, both_hold(when, !is_taken), steps);
}

} // namespace boundsmith::sanitizer
