/* gc: frees what can be made again. */
#pragma once

#include "base/fs.h"
#include "store/entry.h"

/* Keeps gc off the caches until it is closed. Whatever starts other programs holds it. */
Fd gc_hold_off(void);

/*
 * Fills the result: `freed`, a list of {kind, path, bytes}; their sum, `bytes`; `kept`, the paths
 * that unfinished recordings need; and `busy`, if a running ckx kept it off the caches.
 */
bool gc_collect(const Store *store, bool dry_run, cJSON *result, GError **err);
