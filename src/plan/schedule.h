/* Each round runs every variant once, in an order that depends only on the seed and the round. */
#pragma once

#include <stdbool.h>

typedef struct {
    int number; /* from 0, counted apart for warm-ups */
    bool warmup;
} Round;

/* Fills order with a permutation of 0 to count - 1, and returns the round's value of {seed}. */
int schedule_round(int seed, Round round, int *order, int count);
