/* gc: frees what can be made again. */
#pragma once

#include "base/fields.h"
#include "base/fs.h"
#include "store/entry.h"

/* Keeps gc off the caches until it is closed. Whatever starts other programs holds it. */
Fd gc_hold_off(void);

typedef struct {
    const char *kind;
    char *path;
    gint64 bytes;
} Freed;

typedef struct {
    GPtrArray *freed;
    GPtrArray *kept; /* the paths that unfinished recordings need */
    gint64 bytes;
    bool busy; /* a running ckx kept it off the caches */
} GcResult;
DECLARE_STRUCT(GcResult, gc_result)

/* Fills the result even if something cannot be removed. */
bool gc_collect(const Store *store, bool dry_run, GcResult *result, GError **err);
