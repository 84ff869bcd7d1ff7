/* A number as a harness states it, brought to seconds, bytes or so many a second. */
#pragma once

#include "stats/verdict.h"

typedef struct {
    double value;
    const char *unit; /* a constant, or the text that figure_in was given */
    Direction better;
} Figure;

#define NANOSECOND 1e-9
#define MICROSECOND 1e-6

static inline Figure figure_seconds(double value)
{
    return (Figure){value, "s", DIRECTION_LOWER};
}

static inline Figure figure_rate(double value)
{
    return (Figure){value, "1/s", DIRECTION_HIGHER};
}

static inline Figure figure_bytes(double value)
{
    return (Figure){value, "B", DIRECTION_LOWER};
}

static inline Figure figure_count(double value)
{
    return (Figure){value, "", DIRECTION_LOWER};
}

/* Takes such as ms, ns/op, B/op, ops/min and MiB/s. Any other unit is kept, with no direction. */
Figure figure_in(double value, const char *unit);
/* What a case's main figure is called: execution_time, throughput or memory, or else `other`. */
const char *figure_metric(Figure figure, const char *other);
