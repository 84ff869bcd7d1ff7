/* What --dry_run shows. Commands are never wrapped, so that they can be copied. */
#pragma once

#include "report/terminal.h"

/* What --dry_run shows. */
void print_outline(GString *out, const cJSON *outline, int width);
