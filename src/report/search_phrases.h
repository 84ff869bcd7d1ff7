/* The `search` and `pareto` of the findings in words, the same in every kind of report. */
#pragma once

#include "base/json.h"

/* The one sentence that may speak of a gain. */
char *phrase_search_outcome(const cJSON *findings);
/* How many were tried, and what became of them. */
char *phrase_search_effort(const cJSON *search);
/* What the winner was reduced to, or NULL. */
char *phrase_reduction(const cJSON *search);
/* "gave the wrong output" */
const char *phrase_discard(const char *kind);
/* The line of a log that best says what went wrong. */
char *phrase_cause(const char *reason);
/* Why the figures beside the samples are no gains. */
const char *phrase_selection_bias(const cJSON *findings);
/* A variant's name, without the "flags=" that all of a search's have. */
const char *entrant_label(const cJSON *entrant);
/* Neighbours on a front may be a few bytes apart, so a small size is given to the byte. */
char *format_front_value(double value, const char *unit);
