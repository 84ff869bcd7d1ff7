/* A run's OpenCL calls as metrics: totals by call and by kernel. */
#pragma once

#include "base/json.h"

#define OPENCL_CALL_COUNT "opencl.calls"
#define OPENCL_CALL_PREFIX "opencl."
#define OPENCL_KERNEL_PREFIX "opencl.kernel."

/* From the tracer's files, which are trimmed first. */
bool opencl_collect(const char *dir, cJSON *metrics, GError **err);
/* From the list of dvdt-prof calls that CK keeps in a run. */
void opencl_read_dvdt(const cJSON *calls, cJSON *metrics);
