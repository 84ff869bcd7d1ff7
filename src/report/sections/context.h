/* What ran, where and why: a few lines in a terminal, and all of it in a report. */
#pragma once

#include "report/composer.h"

/* "program:caffe, time_cpu", or the command: what all variants have in common. */
const char *subject_of(Composer *c, guint most_settings);
/* "Xeon, 2 of 8 CPUs, Debian 12", or NULL. */
const char *machine_of(Composer *c, const RecordingSummary *recording);

/* A terminal's first lines. */
void compose_subject(Composer *c);
void compose_description(Composer *c);
void compose_record_name(Composer *c);
/* A report's machine, versions and plans. */
void compose_context(Composer *c);
