/* An experiment entry on disk. Each recording only adds files. */
#pragma once

#include "record/checksums.h"
#include "record/recording.h"
#include "store/entry.h"
#include "table/table.h"

typedef struct {
    const char *repo, *name; /* NULL: local; a name made from `topic` and the time */
    const char *topic;
    const char *const *tags;
} Destination;

/* Refuses now what would fail after the runs. */
bool destination_check(const Store *store, const Destination *destination, GError **err);

/* The description of a new entry. */
cJSON *experiment_new_meta(const Store *store, const Destination *destination);

/* Fails if the description cannot be read, or is of a newer format. */
bool experiment_check_format(Entry *experiment, GError **err);
bool experiment_has_results(const Entry *experiment);
/* Fails if another ckx is recording into the entry. */
bool experiment_check_idle(const Entry *experiment, GError **err);
/* The folders of the entry's recordings, oldest first. */
GPtrArray *experiment_recordings(const Entry *experiment);
/* Whether two of those folders are one, or shards of one plan. */
bool recordings_share_invocation(const char *dir, const char *other);
/* Adds one recording to a table as it is, pooling nothing. */
bool recording_read(Table *table, const char *cid, const char *dir, GError **err);
/*
 * `which` is a recording's number from 1, its id, "last", "ck" for CK's points, or "all". NULL is
 * all but the stages by which a search chose its winner.
 */
Table *experiment_read(Entry *experiment, const char *which, GError **err);
/* Without the recordings and CK points whose ids and UIDs are in the set. */
Table *experiment_read_except(Entry *experiment, const char *which, GHashTable *left_out,
                              GError **err);
/* The UIDs of the points, whether ckx or CK wrote them, sorted. */
GPtrArray *experiment_points(const Entry *experiment);
