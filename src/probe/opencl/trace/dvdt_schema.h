/* The calls that dvdt-prof records, and their fields. */
#pragma once

#include "probe/opencl/trace/call.h"

typedef struct {
    const char *name;
    TraceFieldType type;
} DvdtField;

/* Ends with a field that has no name. Null for a call that dvdt-prof does not record. */
const DvdtField *dvdt_call_fields(const char *call);
