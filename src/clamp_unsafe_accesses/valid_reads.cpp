#include "src/clamp_unsafe_accesses/valid_reads.h"

#include "src/clamp_unsafe_accesses/bounded_read.h"
#include "src/ir/schedule_forms.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Each of these runs its parts one after another, or runs iterations that share no site.
bool is_known(const ir::Stmt &stmt) {
    using enum ir::IRNodeType;
    constexpr std::array known{
        Block,   LetStmt,  For,        IfThenElse, Realize,       ProducerConsumer,
        Provide, Evaluate, AssertStmt, Prefetch,   HoistedStorage};
    return std::find(known.begin(), known.end(), stmt.node_type()) != known.end();
}

} // namespace

void ValidReads::enter(const ir::Stmt &stmt) {
    const auto *stage = stmt.as<ir::ProducerConsumer>();
    if (const auto *storage = stmt.as<ir::Realize>()) {
        realized_.insert(storage->name);
        if (slides(funcs_.at(storage->name))) {
            sliding_.insert(storage->name);
        }
    } else if (stage != nullptr && stage->is_producer) {
        const ir::Function &func = funcs_.at(stage->name);
        producers_.push_back({stage->name, keeps_to_its_region(func, !realized_.contains(stage->name)),
                              leads_its_inner_funcs(func)});
        if (seen_.insert(stage->name).second && holds_its_definition(func)) {
            complete_.insert(stage->name);
            ideal_.insert(stage->name);
        }
    } else if (stage != nullptr) {
        ready_at_[stage->name] = producers_.size();
    } else if (const auto *loop = stmt.as<ir::For>(); loop != nullptr && !producers_.empty()) {
        if (producers_.back().open_loops++ == 0) {
            begin_stage(loop->name);
        }
    } else if (!is_known(stmt)) {
        unknown_statements_++;
        note_undef();
    }
}

// The loops of a stage are named f.s1.x. Outside them, as with an empty name, every stage counts.
void ValidReads::begin_stage(const std::string &loop) {
    Producer &producer = producers_.back();
    const ir::Function &func = funcs_.at(producer.name);
    std::optional<size_t> stage;
    for (size_t i = 0; func.has_pure_definition() && i <= func.updates().size(); i++) {
        stage = loop.starts_with(producer.name + ".s" + std::to_string(i) + ".") ? i : stage;
    }
    producer.keeps_to_its_region = keeps_to_its_region(func, !realized_.contains(producer.name), stage);
}

void ValidReads::leave(const ir::Stmt &stmt) {
    const auto *stage = stmt.as<ir::ProducerConsumer>();
    if (const auto *storage = stmt.as<ir::Realize>()) {
        sliding_.erase(storage->name);
    } else if (stage != nullptr && stage->is_producer) {
        producers_.pop_back();
    } else if (stage != nullptr) {
        ready_at_.erase(stage->name);
    } else if (stmt.as<ir::For>() != nullptr && !producers_.empty()) {
        if (--producers_.back().open_loops == 0) {
            begin_stage("");
        }
    } else if (!is_known(stmt)) {
        unknown_statements_--;
    }
}

// Sliding rewinds a loop to fill its window, and all that comes before the window's consumer runs then too.
bool ValidReads::runs_in_order() const {
    const auto is_ready = [&](const std::string &func) { return ready_at_.contains(func); };
    return unknown_statements_ == 0 && std::all_of(sliding_.begin(), sliding_.end(), is_ready);
}

// A Func inside a producer's loops is computed for the points that those loops really visit. One outside
// them is computed only for the points that the producer was asked for.
bool ValidReads::keeps_to_region_of(const std::string &func) const {
    // An extern stage is held to the region that it was asked for outside all loops.
    const size_t around = funcs_.at(func).has_extern_definition() ? 0 : ready_at_.at(func);
    return std::all_of(producers_.begin(), producers_.end(), std::mem_fn(&Producer::leads_its_inner_funcs)) &&
           std::all_of(producers_.begin() + static_cast<ptrdiff_t>(around), producers_.end(),
                       std::mem_fn(&Producer::keeps_to_its_region));
}

bool ValidReads::is_producing(const std::string &func) const {
    return !ready_at_.contains(func) &&
           std::any_of(producers_.begin(), producers_.end(), [&](const Producer &producer) {
               return producer.name == func;
           });
}

void ValidReads::note_undef() {
    for (const Producer &producer : producers_) {
        complete_.erase(producer.name);
    }
}

ValidReads::Verdict ValidReads::judge(const ir::Call &read, bool may_be_unused) {
    const bool is_computed =
        ready_at_.contains(read.name) && runs_in_order() && !may_be_unused && keeps_to_region_of(read.name) &&
        complete_.contains(read.name);
    const bool is_ideal = is_computed && ideal_.contains(read.name);
    for (const Producer &producer : is_ideal ? std::span<const Producer>() : producers_) {
        ideal_.erase(producer.name);
    }
    const bool leans =
        find_note(table_, Note::leans_on_reads, read.name, static_cast<size_t>(read.value_index)) != nullptr;
    // An exact value is the definition itself, whatever is doubted of its range.
    const bool is_proved =
        (doubts_noted(table_, read) & (sources::hope | sources::users_word)) == 0 || is_exact(table_, read);
    return {is_computed, is_computed && is_proved && (is_ideal || !leans)};
}

} // namespace boundsmith
