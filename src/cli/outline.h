/* What --dry_run prints. */
#pragma once

#include "run/pipeline.h"

void outline_print(GString *out, const Outline *outline, int width);
