/* Comparing what two runs printed. */
#pragma once

#include <stdbool.h>

typedef struct {
    /* By how much numbers may differ: this fraction, or this much below 1. Above 0, so may blanks.
     */
    double fraction;
    bool exact_integers; /* rounding does not change a count or a checksum */
} Tolerance;

/* Where the outputs first differ, or why they cannot be read; NULL if they agree. */
char *output_difference(const char *expected_path, const char *actual_path, Tolerance tolerance);
/* Whether it has nan or inf, and no number with a fraction. */
bool output_is_all_nan(const char *path);
