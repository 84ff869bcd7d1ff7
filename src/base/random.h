/* SplitMix64. A seed is part of a record, so the sequence must never change. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((random_next(state) >> 32) * limit >> 32);
}

/* Fills order with a permutation of 0 to count - 1. */
static inline void random_order(uint64_t *state, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        int other = (int)random_below(state, (uint32_t)i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}
