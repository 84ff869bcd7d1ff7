/* Finds the calls in a dvdt-prof file, and holds only one of them in memory at a time. */
#ifndef CKX_TRACE_DVDT_READ_H
#define CKX_TRACE_DVDT_READ_H

#include "trace/call.h"

bool trace_dvdt_read(const char *path, TraceSink *sink, GError **err);

#endif
