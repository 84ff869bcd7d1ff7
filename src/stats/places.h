/* Functions are aligned to 16 bytes, so code has four places in a cache line. */
#pragma once

#define LINE_BYTES 64
#define PLACES 4

/* Layouts count from 1, and take the places in turn. */
static inline int place_of(int layout)
{
    return (layout - 1) % PLACES;
}
