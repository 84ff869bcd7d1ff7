/* Runs too rare to be in a sample, which no interval from that sample allows for. */
#pragma once

#include <stddef.h>

/* These hold a run that comes once in 20 at least 95% of the time, and are whole blocks of four. */
#define ROUNDS_TO_SEE_RARE_RUNS 60

/* The whole number k for which so many runs hold one that comes once in k, 95% of the time. */
int rarest_run_seen(size_t runs);
