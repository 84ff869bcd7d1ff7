/* What a metric's name says of it beyond doubt. */
#pragma once

#include "stats/verdict.h"

/* "" if the name spells none. */
const char *unit_of_name(const char *metric);
Direction direction_of_name(const char *metric);
/* Less time and more a second are better. Other units say nothing. */
Direction direction_of_unit(const char *unit);
/* As time_saved and errors do: their units say nothing of which way is better. */
bool name_defies_unit(const char *metric);
bool unit_is_time(const char *unit);

/* Whether one of the name's words, in any letter case, is among these. */
bool name_has_word(const char *metric, const char *const *words);
/* Whether it names time, speed or memory, as opposed to how good a result is. */
bool name_is_of_resource(const char *metric);
