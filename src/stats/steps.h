/* Where a series changes its level, told from noise that wanders and has outliers. */
#pragma once

#include <glib.h>

#include "stats/interval.h"

typedef struct {
    size_t at;               /* the first value of the new level */
    size_t earliest, latest; /* where else that may be */
    Interval jump;
} Step;

typedef struct {
    GArray *steps;  /* of Step, in order */
    double *levels; /* at each value */
    bool *outliers; /* likewise: those that stand apart from both sides, and were set aside */
    double noise;   /* the standard deviation about the levels */
    double jitter;  /* the part of that which is new at each value */
    double visible; /* the jump that would most likely be found, halfway along the longest level */
} Segmentation;

/*
 * Values are on a scale where a thousandth is too little to matter, such as logarithms. False steps
 * are kept rare over a family of so many series; under 1, weaker steps are let through.
 */
Segmentation find_steps(Sample series, double family);
void segmentation_clear(Segmentation *segmentation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segmentation, segmentation_clear)
