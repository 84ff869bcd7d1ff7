/* The findings in a few lines, for a pull request. */
#pragma once

#include "report/composer.h"

/* As write_tight_markdown lays it out, with room for a file's checksum. */
#define BRIEF_LINES 20

/* `report` is the whole of it, which gives the title and the headline. `changed_by` is an option
 * that bears on the gate, if one was given. */
Document *compose_brief(const Findings *findings, Detail detail, const Document *report,
                        const char *changed_by);
