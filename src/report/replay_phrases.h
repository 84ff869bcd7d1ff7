/* Claims and a replay's conclusions in words, the same in every kind of report. */
#pragma once

#include "base/json.h"

/* "Held: the ratio of wall_time, [B] over [A], should be under 0.5 and is 0.13 (0.11 to 0.15)." */
char *phrase_claim(const cJSON *claim);
/* "Of 3 findings, 2 held and 1 was reversed." */
char *phrase_conclusions(const cJSON *findings);
/* "Replay of local:experiment:x, recorded on 2026-03-01." */
char *phrase_original(const cJSON *findings);
/* "B over A", with the other factors' levels, and the metric if several were compared. */
char *phrase_finding(const cJSON *findings, const cJSON *comparison);
/* "0.80 (0.76 to 0.84)" */
char *phrase_ratio(const cJSON *comparison);
/* One side of a difference. Hashes are shortened. */
char *phrase_fact(const cJSON *difference, const char *side);
/* The conclusions, or the claims, with the most troubling first. */
GPtrArray *worst_outcomes_first(const cJSON *list);

#define OUTPUTS_AS_RECORDED "The outputs were checked against the recorded ones."
