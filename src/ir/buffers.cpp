#include "src/ir/buffers.h"

namespace boundsmith {

namespace ir = Halide::Internal;

ir::Box box_of_buffer(const std::string &name, size_t dimensions, const Halide::Buffer<> &image,
                      const Halide::Parameter &param) {
    ir::Box box;
    for (size_t i = 0; i < dimensions; i++) {
        const auto field = [&](const char *which) {
            return ir::Variable::make(Halide::Int(32), name + which + std::to_string(i), image, param, {});
        };
        box.push_back({field(".min."), field(".min.") + field(".extent.") - 1});
    }
    return box;
}

ir::Box box_of_allocation(const ir::Realize &storage) {
    ir::Box box;
    for (const Halide::Range &range : storage.bounds) {
        box.push_back({range.min, range.min + range.extent - 1});
    }
    return box;
}

Expr is_inside(const std::vector<Expr> &site, const ir::Box &box) {
    Expr all = ir::const_true();
    for (size_t i = 0; i < site.size(); i++) {
        all = all && box[i].min <= site[i] && site[i] <= box[i].max;
    }
    return all;
}

} // namespace boundsmith
