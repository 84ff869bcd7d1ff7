/* Like is followed only beside like: a track is divided by machine, settings and reference. */
#pragma once

#include "history/observations.h"

/* GArrays of Observation, in the order of their first. Rows of one step of a log become one. */
GPtrArray *track_stretches(const Track *track);
/* The weightiest difference between the first observations of two stretches. */
Accompaniment stretches_differ_by(const Observation *a, const Observation *b);
/* What tells a stretch from the others, in a few words. */
char *stretch_label(const GPtrArray *stretches, guint index);

/*
 * Lists what differed between two observations of a stretch, and returns the weightiest. What
 * changes most nights, as a CI runner's name does, explains no single step: it is only listed.
 */
Accompaniment stretch_differences(const GArray *stretch, size_t from, size_t to,
                                  GPtrArray **differences);
/* Adds a FactDifference for each. */
void list_differences(const Occasion *a, const Occasion *b, GPtrArray **differences);
