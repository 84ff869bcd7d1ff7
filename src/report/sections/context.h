/* What ran, where and why: a few lines in a terminal, and all of it in a report. */
#pragma once

#include "report/composer.h"

/* A terminal's first lines. */
void compose_subject(Composer *c);
void compose_description(Composer *c);
void compose_record_name(Composer *c);
/* A report's machine, versions and plans. */
void compose_context(Composer *c);
