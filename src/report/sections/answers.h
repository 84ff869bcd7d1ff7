/* The answers to a plan's questions. */
#pragma once

#include "report/composer.h"

/* The one that a report has as its headline, or NULL. */
const StudyAnswer *leading_answer(const Composer *c);
/* That one as a sentence that stands alone, and then how its rivals fared ("" if it has none). */
const char *answer_headline(Composer *c, const StudyAnswer *answer);
const char *answer_rivals(Composer *c, const StudyAnswer *answer);

/* All of them in a terminal. In a report, the few that fit under the headline. */
void compose_answers(Composer *c);
/* The rest of a report's. */
void compose_more_answers(Composer *c);
