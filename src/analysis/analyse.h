/* From a table to its findings. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

Findings *analyse(const Table *table, const Question *question);
/* Whether more rounds would change no gate or claim or, with no gate, the first metric's verdicts.
 */
bool analysis_is_settled(const Table *table, const Question *question);
