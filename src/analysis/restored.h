/* Whether a replay ran on the recorded software, by what its runs were seen to use. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Sets `restore`, once a replay has its conclusions. */
void add_restore(Findings *findings, const Table *table, const Question *question);
