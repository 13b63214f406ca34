// The search for a wrong answer about one operator at one type.
#pragma once

#include "verifier/audit/audit.h"
#include "verifier/audit/questions.h"

namespace boundsmith {

using RowQuestions = std::vector<Question>;

// By operator, then by type. With no stock, they are for the engine's other analyses.
std::vector<RowQuestions> rows_to_audit(const Stock *stock, const Selection &selection);

AuditRow audit_row(const RowQuestions &questions, AnswerCache &cache, unsigned resources);

} // namespace boundsmith
