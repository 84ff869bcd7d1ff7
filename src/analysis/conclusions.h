/* What became of an experiment's findings when it was replayed. */
#pragma once

#include "analysis/analysis.h"

/*
 * What a replay keeps of the original as `replay_of` in its header, so that it can be judged again
 * without it: the machine and software, the means and the comparisons.
 */
cJSON *describe_original(const Table *original, const Question *question);

/* If the table is a replay, adds `replay_of`, `differences` and `conclusions` to its findings. */
void add_conclusions(cJSON *findings, const Table *table);
/* The first conclusion that was reversed or vanished, or NULL. */
const cJSON *overturned_conclusion(const cJSON *findings);
/* Whether this replays a record that compared variants, and could judge none of its findings. */
bool replay_judged_nothing(const cJSON *findings);
