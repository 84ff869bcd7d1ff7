/* What the name of a metric that ckx does not know says of it beyond doubt. */
#pragma once

#include "stats/verdict.h"

/* "" if the name spells none. Use unit_of_metric and direction_of_metric, which fall back on these.
 */
const char *unit_from_name(const char *metric);
Direction direction_from_name(const char *metric);
/* Less time and more a second are better. Other units say nothing. */
Direction direction_from_unit(const char *unit);
/* As time_saved and errors do: their units say nothing of which way is better. */
bool metric_defies_unit(const char *metric);
bool is_time_unit(const char *unit);

/* Whether one of the name's words, in any letter case, is among these. */
bool metric_has_word(const char *metric, const char *const *words);
/* Whether it names time, speed or memory, as opposed to how good a result is. */
bool metric_is_resource(const char *metric);
