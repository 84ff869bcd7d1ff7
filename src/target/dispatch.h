/*
 * A dispatch is a plan that has been divided into shards and sent out. Until its results have been
 * presented it has a folder in the home's dispatches/, outside the entry, since nothing in it means
 * anything on another machine:
 *
 *     dispatch.json     the Dispatch
 *     experiment, name  the UID and the CID of the entry that the shards come home to
 *     expected          the UID that it will have if it is new, from before it appears
 *     bundle/           what the workers build and run
 *     N/                shard N's recording, if it is made on this file system
 *     logs/             Slurm's output
 */
#pragma once

#include "base/fs.h"
#include "store/entry.h"
#include "target/order.h"
#include "target/target.h"

typedef struct {
    int protocol;
    char *id;
    RecordingHeader *header; /* what all its recordings have in common */
    GPtrArray *shards, *targets;
    cJSON *plan;
    char *directory, *ssh_config;
    int jobs;
    bool force, once;

    GStrv sbatch; /* more words for it */
    Maybe whole_nodes;
    char *cluster; /* "" for the usual one; NULL until sbatch has chosen among several */

    char *dir, *bundle_dir;
    Fd lock; /* -1 unless this process drives it */
} Dispatch;
extern const StructType dispatch_type;

/* It has an id, but no folder yet. */
Dispatch *dispatch_new(void);
/* Makes and locks the folder. */
bool dispatch_make_folder(Dispatch *dispatch, GError **err);
/* Writes dispatch.json. */
bool dispatch_save(const Dispatch *dispatch, GError **err);
bool dispatch_expect(const Dispatch *dispatch, const char *uid, GError **err);
bool dispatch_attach(const Dispatch *dispatch, Entry *experiment, GError **err);
Dispatch *dispatch_read(const char *dir, GError **err);
void dispatch_free(Dispatch *dispatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, dispatch_free)

/* The folders of the entry's dispatches, oldest first. */
GPtrArray *dispatch_dirs(const Entry *experiment);
/* The entry of the newest dispatch, if its id is above `later_than`; else NULL. */
Entry *dispatch_latest_experiment(const Store *store, const char *later_than);
/* Fails if another ckx drives it, or has moved or removed its entry. */
bool dispatch_try_lock(Dispatch *dispatch, const Entry *experiment, GError **err);
/* Removes those whose ckx was killed before they had an entry, once `end` has ended their tasks. */
typedef bool DispatchEnder(const Dispatch *dispatch, int *count, GError **err);
void dispatch_remove_ownerless(const Store *store, DispatchEnder *end);

const Target *dispatch_target(const Dispatch *dispatch, guint shard);
Order *dispatch_order(const Dispatch *dispatch, guint shard);
/* As bundle_secrets. They are never in the dispatch's folder. */
cJSON *dispatch_secrets(const Dispatch *dispatch, GError **err);
/* The worker's folder, for a shard that is not made over SSH. */
char *dispatch_place(const Dispatch *dispatch, guint shard);
/* The folder of the shard's recording, in that place or in the entry. */
char *dispatch_recording_dir(const Dispatch *dispatch, guint shard, const char *place);
bool dispatch_is_home(const Dispatch *dispatch, guint shard, const Entry *experiment);

/* Copies what is new in the shard's place into the entry. The caller holds the lock. */
bool dispatch_gather(const Dispatch *dispatch, guint shard, const Entry *experiment, GError **err);
/* The same for every dispatch of the entry that nobody drives. Failures are warnings. */
void dispatch_gather_all(Entry *experiment);
/* The same for every entry, before a command that takes entries' files as they are. */
void dispatch_gather_home(const Store *store);
/* Whether a shard of the entry's has yet to come home whole. */
bool dispatch_is_awaited(Entry *experiment);
