#include "run/tracing.h"

#include "base/fs.h"

bool tracing_check(GError **err)
{
    return probe_check_machine(probes[0], err);
}
