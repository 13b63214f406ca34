#include "verifier/audit/audit.h"

#include "verifier/audit/row_audit.h"

namespace boundsmith {

std::vector<AuditRow> audit(const AuditOptions &options, AnswerCache &cache) {
    const std::vector<RowQuestions> questions = rows_to_audit(options.stock, options.selection);
    std::vector<AuditRow> rows(questions.size());
    std::atomic<size_t> done = 0;
    in_parallel(rows.size(), options.jobs, [&](size_t i) {
        rows[i] = audit_row(questions[i], cache, options.resources);
        if (options.progress) {
            options.progress(++done, rows.size());
        }
    });
    std::erase_if(rows, [](const AuditRow &row) { return row.is_absent; });
    if (rows.empty()) {
        throw std::invalid_argument(
            "Halide " + options.stock->version() + " has no " + questions.front().front().name);
    }
    return rows;
}

} // namespace boundsmith
