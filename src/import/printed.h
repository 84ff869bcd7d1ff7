/* A number as a program printed it, with its sign, separators, exponent and unit. */
#pragma once

#include "base/error.h"

#define PRINTED_UNIT_BYTES 32

typedef struct {
    double value;                      /* as printed; not finite for nan and inf */
    double scale;                      /* what turns it into `unit` */
    char unit[PRINTED_UNIT_BYTES];     /* with no prefix, such as s, B or B/s; "" if it has none */
    char spelling[PRINTED_UNIT_BYTES]; /* as printed */
} Printed;

/*
 * Reads the whole of the number that text[from] up to text[to] is, or is a part of. A character of
 * `fences` ends a number even between digits. The text ends with a NUL.
 */
bool printed_read(const char *text, size_t from, size_t to, const char *fences, Printed *number,
                  GError **err);
/* The same for a unit alone, such as ms or MiB/s. One that is not known stands for itself. */
void printed_unit(const char *spelling, Printed *number);
/* The length of a word for what is not finite, such as nan or Infinity, at the start; or 0. */
size_t printed_non_finite(const char *text);
