/* Findings in words, the same in every kind of report. */
#pragma once

#include "base/json.h"

const char *findings_unit(const cJSON *findings, const char *metric);
bool findings_higher_is_better(const cJSON *findings, const char *metric);
/* Whether more of the metric means slower. */
bool findings_is_time(const cJSON *findings, const char *metric);
bool findings_know_direction(const cJSON *findings, const char *metric);
/* "loss at the end of each run (lower is better)" */
char *phrase_metric(const cJSON *findings, const char *metric, const char *name);
/* Whether a mean's interval reaches below zero, where no time or size is. It is then not shown. */
bool has_too_few_runs(const cJSON *summary, const char *unit);
#define TOO_FEW_RUNS "too few runs"
/* Whether two fits or exponents are of one metric along one factor. */
bool trends_share_table(const cJSON *a, const cJSON *b);
/* How many bytes of whole words all the factor's levels begin with; 0 if too few to drop. */
size_t findings_shared_prefix(const cJSON *findings, const char *factor);
/* Whether all the comparisons have one value under this key. */
bool comparisons_share(const GPtrArray *comparisons, const char *key);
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
/* What must be said beside these verdicts: why some have no ratio, and what the others rest on. */
cJSON *phrase_caveats(const GPtrArray *comparisons, bool with_reasons);
/* What an open question needs, or NULL. */
char *phrase_more_rounds(const cJSON *comparison);
/* "conv2 +12 ms (41%), ..." or NULL. */
char *phrase_parts(const cJSON *comparison, int most);
/* "3 runs", "9 runs, 1 failed" */
char *phrase_runs(const cJSON *variant);
char *phrase_gate(const cJSON *findings);
/* Of a recording that has a `machine`. */
char *phrase_machine(const cJSON *recording);
/* "OpenCL device pthread-skylake (a CPU, not a GPU)" */
char *phrase_device(const cJSON *device);
/* A variant's `revision` or a recording's `git`: "3f2a9c01de Fix the loop". NULL if it has none. */
char *phrase_commit(const cJSON *note);
