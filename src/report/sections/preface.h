/* What a report is of, for a reader who has only the page. */
#pragma once

#include "report/composer.h"

/* Above the headline: the plan's description, or else the question that its factors ask. */
void compose_preface(Composer *c);
/* Under the findings: what was measured, where, and with which versions. */
void compose_setting(Composer *c);
