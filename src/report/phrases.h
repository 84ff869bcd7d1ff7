/* Findings in words, the same in every kind of report. */
#pragma once

#include "base/json.h"

const char *findings_unit(const cJSON *findings, const char *metric);
/* Whether the results come from CK or another tool. */
bool findings_are_imported(const cJSON *findings);
/* Sorts a GPtrArray of the findings' variants by rank. */
int variants_best_first(const void *left, const void *right);
/* A factor without its env. or deps. prefix, and a level that shows even when empty. */
const char *factor_label(const char *factor);
const char *level_label(const char *level);
/* "program:caffe, time_cpu", or the command: what all variants have in common. */
char *phrase_subject(const cJSON *findings);
/* "faster", "worse", "equivalent", "inconclusive"... */
const char *phrase_verdict(const cJSON *findings, const cJSON *comparison);
/* "B is faster than A: it takes 0.80× the time (95% interval 0.76 to 0.84)." */
char *phrase_comparison(const cJSON *findings, const cJSON *comparison, const char *baseline,
                        const char *candidate);
/* What an open question needs, or NULL. */
char *phrase_more_rounds(const cJSON *comparison);
/* "conv2 +12 ms (41%), ..." or NULL. */
char *phrase_parts(const cJSON *comparison, int most);
/* "3 runs", "9 runs, 1 failed" */
char *phrase_runs(const cJSON *variant);
char *phrase_gate(const cJSON *findings);
char *phrase_machine(const cJSON *machine);
/* "pthread-skylake (a CPU)" */
char *phrase_device(const cJSON *device);
/* A variant's `revision` or a recording's `git`: "3f2a9c01de Fix the loop". NULL if it has none. */
char *phrase_commit(const cJSON *note);
