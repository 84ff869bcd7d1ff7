/* Telling Chrome's trace events from other JSON, without reading all of a file that may be huge. */
#pragma once

#include "base/error.h"

/* How much of a file's start is enough to go by. */
#define TRACE_HEAD_BYTES 65536

bool text_starts_chrome_trace(const char *text, size_t length);
