/* Telling a report from a file of the user's, or from one that they have since edited. */
#pragma once

#include "base/error.h"

/* Ends a report with its checksum, in a comment that HTML, Markdown and SVG all hide. */
void report_seal(GString *report);
bool report_is_ours(const char *path);
