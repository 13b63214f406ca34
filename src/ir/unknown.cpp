#include "src/ir/unknown.h"

#include "rules/core/operator.h"
#include "src/ir/children.h"
#include "src/ir/halide_version.h"

#include <sstream>
#include <unordered_set>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr auto without_a_rule = std::to_array<std::string_view>(
    {// The walker bounds these by their operands.
     "likely", "likely_if_innermost", "memoize_expr", "mux", "require", "return_second", "scatter_gather",
     strict_cast, strict_float_tag,
     // These give some value of their type, and change nothing.
     "bool_to_mask", "bundle", "cast_mask", "cuda_bypass_registers", "dynamic_shuffle",
     "extract_mask_element", "get_runtime_streaming_vscale", "get_runtime_vscale", "get_user_context",
     "if_then_else_mask", "random", "require_mask", "select_mask", "signed_integer_overflow",
     "size_of_halide_buffer_t", "strict_fma", "stringify", "target_arch_is", "target_bits",
     "target_has_feature", "target_natural_vector_size", "target_os_is", "undef", "unreachable",
     // These mark a place for a later pass.
     "add_image_checks_marker", "declare_allocation", "declare_box_required_at_root", "declare_box_touched",
     "declare_stage", "profiling_enable_instance_marker", "skip_stages_marker", "sliding_window_marker",
     "specialization_branch_marker",
     // These work on the compiler's own memory, on a texture or on a device, all of which proofs trust.
     "alloca", "call_cached_indirect_function", "cuda_await_copies", "debug_to_file", "gpu_thread_barrier",
     "hvx_gather", "hvx_scatter", "hvx_scatter_acc", "hvx_scatter_release", "image_load", "image_store",
     "load_typed_struct_member", "make_struct", "offset_pointer", "prefetch", "register_destructor",
     "rewrite_buffer", "stream_store_fence"});

std::unordered_set<std::string_view> known_intrinsics() {
    std::unordered_set<std::string_view> known(without_a_rule.begin(), without_a_rule.end());
    for (const Operator *op : Operator::all()) {
        if (op->definition.syntax.form == Syntax::Form::intrinsic) {
            known.insert(op->definition.syntax.name);
        }
    }
    return known;
}

// Not every Halide has names for its kinds of node, but each can print one.
template <class Node>
std::string as_printed(const char *sort, const Node &node) {
    constexpr size_t most_letters = 40;
    std::stringstream whole;
    whole << node;
    std::string line;
    std::getline(whole, line);
    line.resize(std::min(line.size(), most_letters));
    std::ostringstream name;
    name << "the " << sort << " '" << line << "' (kind " << static_cast<int>(node.node_type()) << ')';
    return name.str();
}

class Search : public ir::IRGraphVisitor {
public:
    std::string found;

    void include(const Expr &node) override { look_at(node); }
    void include(const ir::Stmt &node) override { look_at(node); }

private:
    template <class Node>
    void look_at(const Node &node) {
        if (found.empty()) {
            is_known(node) ? IRGraphVisitor::include(node) : static_cast<void>(found = name_of_unknown(node));
        }
    }
};

} // namespace

std::span<const std::string_view> intrinsics_without_a_rule() {
    return without_a_rule;
}

bool is_known(const Expr &node) {
    static const std::unordered_set<std::string_view> intrinsics = known_intrinsics();
    const auto *call = node.as<ir::Call>();
    return call != nullptr ? !call->is_intrinsic() || intrinsics.contains(call->name)
                           : is_known_expression(node.node_type());
}

bool is_known(const ir::Stmt &node) {
    return is_known_statement(node.node_type());
}

std::string name_of_unknown(const Expr &node) {
    const auto *call = node.as<ir::Call>();
    return call != nullptr ? "the intrinsic " + call->name : as_printed("expression", node);
}

std::string name_of_unknown(const ir::Stmt &node) {
    return as_printed("statement", node);
}

std::string first_unknown_in(const ir::Stmt &stmt) {
    Search search;
    search.include(stmt);
    return search.found;
}

} // namespace boundsmith
