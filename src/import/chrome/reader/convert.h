/* From Chrome traces to the events that ckx keeps: chosen, paired, and put in order. */
#pragma once

#include "base/error.h"

/* `path` is a trace or a folder of them. */
bool convert_traces(const char *path, const char *into, GError **err);
