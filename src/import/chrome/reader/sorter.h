/* Puts any number of events in order of time, in bounded memory. The rest waits on disk. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* They are ordered by start, then by end from the latest, then by `order`. */
typedef struct {
    int64_t start_ns, end_ns;
    int32_t order;
    uint32_t track, name;
    uint32_t is_end; /* of an event that is given in two halves */
} Slice;

typedef struct Sorter Sorter;

/* It holds so many slices in memory, and the others in a file in `dir` that has no name. */
Sorter *sorter_new(const char *dir, guint held);
void sorter_free(Sorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_free)

bool sorter_add(Sorter *sorter, const Slice *slice, GError **err);

typedef bool SliceVisitor(const Slice *slice, void *data, GError **err);
/* Once, after the last is added. */
bool sorter_each(Sorter *sorter, SliceVisitor *visit, void *data, GError **err);
