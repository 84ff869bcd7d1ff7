/* What became of an experiment's findings when it was replayed. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* What a replay keeps as `replay_of` in its header. */
Original *summarise_original(const Table *table, const Question *question);
/* If the table is a replay, sets `replay_of`, `differences` and `conclusions`. */
void add_conclusions(Findings *findings, const Table *table);
