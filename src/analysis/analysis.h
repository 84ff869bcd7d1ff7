/*
 * From a table to findings, as the JSON that --out=json prints and that every renderer reads:
 * see docs/scripting.md.
 */
#pragma once

#include "analysis/question.h"
#include "stats/interval.h"

/* A key of the context that older records lack, so that its absence is no difference. */
#define ALLOWED_CPUS "allowed cpus"

static inline Sample sample_of(const GArray *values)
{
    return (Sample){(const double *)(void *)values->data, values->len};
}
