/* Tells a timeline which part of the run was timed. */
#include "cktimer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void cktimer_mark_timed(double from, double to)
{
    const char *dir = getenv("CKX_TRACE_DIR");
    char path[4096];
    struct timespec now;

    if (!dir || snprintf(path, sizeof path, "%s/timed.txt", dir) >= (int)sizeof path)
        return;
    clock_gettime(CLOCK_REALTIME, &now);

    double offset = (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - cktimer_now();
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    fprintf(file, "%.0f %.0f\n", (from + offset) * 1e6, (to + offset) * 1e6);
    fclose(file);
}
