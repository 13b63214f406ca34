#include "src/sanitizer/storage.h"

#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

ir::Function laid_out_as(const ir::Function &func) {
    ir::Function twin("a twin");
    twin.define(func.args(), {0});
    twin.schedule().storage_dims() = func.schedule().storage_dims();
    for (ir::StorageDim &dimension : twin.schedule().storage_dims()) {
        dimension.bound = Expr();
    }
    twin.schedule().ring_buffer() = func.schedule().ring_buffer();
    return twin;
}

// The innermost first.
Stmt loops_over(const Box &box, const std::vector<size_t> &order,
                const std::function<Stmt(const std::vector<Expr> &)> &body) {
    std::vector<Expr> point;
    point.reserve(box.size());
    for (size_t i = 0; i < box.size(); i++) {
        point.push_back(int_named(ir::unique_name('t')));
    }
    Stmt loops = body(point);
    for (const size_t i : order) {
        loops =
            serial_loop(point[i].as<ir::Variable>()->name, box[i].min, box[i].max - box[i].min + 1, loops);
    }
    return loops;
}

std::vector<size_t> counting_to(size_t count) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

} // namespace

Access Storage::access(const Site &site) const {
    return {name, site.coordinates, valid, computed, is_allocation, is_folded};
}

Expr Storage::is_outside(const Site &site) const {
    Expr any = exists.defined() ? !exists : ir::const_false();
    for (size_t i = 0; i < held.size(); i++) {
        any = any || is_out_of_range(site.place[i], held[i]);
    }
    return any;
}

Site Storage::site_at(const std::vector<Expr> &coordinates) const {
    Site site{coordinates, coordinates};
    for (const auto &[dimension, factor] : folds) {
        site.place[dimension] = coordinates[dimension] % factor;
    }
    return site;
}

std::string buffer_name(const ir::Function &func, int element) {
    return func.outputs() > 1 ? func.name() + "." + std::to_string(element) : func.name();
}

std::string func_name(const std::string &buffer) {
    return buffer.substr(0, buffer.find('.'));
}

Stmt for_each_point(const Box &box, const std::function<Stmt(const std::vector<Expr> &)> &body) {
    return loops_over(box, counting_to(box.size()), body);
}

Stmt Twins::realize(const Storage &storage, const std::string &suffix, Halide::Type type,
                    Halide::MemoryType memory, const Stmt &body) {
    const std::string name = storage.name + suffix;
    if (!funcs.contains(name)) {
        funcs.emplace(name, laid_out_as(storage.func));
    }
    Halide::Region bounds;
    for (const ir::Interval &range : storage.held.bounds) {
        bounds.emplace_back(range.min, ir::simplify(range.max - range.min + 1));
    }
    const Expr exists = storage.exists.defined() ? storage.exists : ir::const_true();
    return ir::Realize::make(name, {type}, memory, bounds, exists, body);
}

Stmt Twins::fill(const Storage &storage, const std::string &suffix, const Box &places, const Expr &value) {
    std::vector<size_t> order = counting_to(places.size());
    const std::vector<std::string> &names = storage.func.args();
    std::ranges::transform(
        storage.func.schedule().storage_dims(), order.begin(), [&](const ir::StorageDim &one) {
            return static_cast<size_t>(std::ranges::find(names, one.var) - names.begin());
        });
    const Stmt loops = loops_over(places, order, [&](const std::vector<Expr> &place) {
        return write(storage, suffix, {place, {}}, value, {});
    });
    return storage.exists.defined() ? ir::IfThenElse::make(storage.exists, loops) : loops;
}

Expr Twins::read(const Storage &storage, const std::string &suffix, Halide::Type type, const Site &site) {
    return ir::Call::make(type, storage.name + suffix, site.place, ir::Call::Halide);
}

Stmt Twins::write(const Storage &storage, const std::string &suffix, const Site &site, const Expr &value,
                  const Expr &predicate) {
    return ir::Provide::make(
        storage.name + suffix, {value}, site.place, predicate.defined() ? predicate : ir::const_true());
}

} // namespace boundsmith::sanitizer
