/* Numbers as people read them: three figures, and a unit that suits their size. */
#pragma once

#include <stdbool.h>

typedef struct {
    double factor;
    const char *unit;
} Scale;

/* The unit in which a value of this size reads best: 0.0021 s is in ms. */
Scale scale_for(double value, const char *unit);
char *format_quantity(double value, const char *unit);
/* "1.21 to 1.34 ms", with enough figures to tell the ends apart; "-" if there is no interval. */
char *format_range(double low, double high, const char *unit);
/* Three figures, or more where the ratio would otherwise look like 1. */
char *format_ratio(double ratio);
/* "95%", "99.17%" */
char *format_confidence(double confidence);
