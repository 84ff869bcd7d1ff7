/*
 * An entry's recordings, each reduced to one figure for every variant and metric. They are read
 * one at a time, so time and memory grow only with their number.
 */
#pragma once

#include "analysis/findings/history.h"
#include "store/entry.h"

/* What one variant of one recording ran, and where. Its text is interned, so equal is identical. */
typedef struct {
    int recording; /* from 0 */
    const char *id, *date;
    const char *commit, *subject; /* NULL if it has none */
    const char *level;            /* of `rev`; or NULL */
    bool dirty;
    const char *hardware, *machine, *settings;
    const cJSON *facts; /* {label: value}, apart from the project's own code */
    int position;       /* see history/order.h */
} Occasion;

typedef struct {
    const Occasion *occasion;
    const char *method; /* its unit and clock */
    double value;
    double step;               /* of a log; else NaN */
    const Occasion *reference; /* that the value is a ratio to; or NULL */
} Observation;

/* One variant's metric, over all revisions. */
typedef struct {
    const char *variant, *metric, *unit;
    cJSON *factors;
    Direction better;
    GArray *observations;
    int gaps, latest_gap; /* how many recordings lack whole evidence, and the last that does */
    char *why_gap;
} Track;

typedef struct {
    GPtrArray *tracks, *occasions;
    int recordings, damaged;
    const char *step_name; /* NULL unless they are the rows of logs */
    const char *directory; /* in which the latest was made; or NULL */
    double margin;         /* a fraction */

    GStringChunk *strings;
    GHashTable *tracks_by_key, *facts_by_digest;
} Observations;

/* `options` are those of a command: --metric, --where and the like. */
Observations *observations_read(Entry *experiment, const cJSON *options, GError **err);
void observations_free(Observations *observations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observations, observations_free)

static inline Observation *observation_at(const GArray *observations, size_t index)
{
    return &g_array_index(observations, Observation, index);
}
