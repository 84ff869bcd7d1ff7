/* A comparison in words. */
#pragma once

#include "report/composer.h"

/* "faster", "worse", "equivalent", "no ratio"... */
const char *verdict_word(const Composer *c, const char *metric, Verdict verdict);
/* Only a report knows. */
bool has_invalid_side(const Composer *c, const Comparison *comparison);
/* The verdict's word, or in a report "invalid" or "unavailable" if that is why there is none. */
const char *verdict_in_row(const Composer *c, const Comparison *comparison);
/* A sentence that follows another, on a ratio's confidence that is not 95%; else "". */
const char *why_wider(Composer *c, double confidence);
/* "0.76 to 0.84", or "-" */
const char *ratio_range(Composer *c, Interval ratio);
/* "0.80 (0.76 to 0.84)", or "no ratio" */
const char *ratio_text(Composer *c, Interval ratio);
/* "B is faster than A: it takes 0.80× the time (95% interval 0.76 to 0.84)." */
const char *verdict_between(Composer *c, const Comparison *comparison, const char *baseline,
                            const char *candidate);
/* The same, with the sides named by their levels. */
const char *verdict_sentence(Composer *c, const Comparison *comparison);
const char *baseline_phrase(Composer *c, const Comparison *comparison);
/* With the levels of the other factors. */
const char *candidate_phrase(Composer *c, const Comparison *comparison);
/* "about 9 more rounds would settle it", or NULL. */
const char *rounds_needed(Composer *c, const Comparison *comparison);
/* "over 8 layouts; layout alone moves this program by up to 11%" */
const char *layouts_covered(Composer *c, int layouts, double effect);
/* A sentence, for a comparison that has `could_miss_one_in`. */
const char *runs_missed(Composer *c, const Comparison *comparison);
/* "conv2 +12 ms (41%), ...", or NULL. */
const char *largest_parts(Composer *c, const Comparison *comparison);
/* Those two, as sentences that follow the verdict. */
void add_verdict_notes(Composer *c, const Comparison *comparison);
