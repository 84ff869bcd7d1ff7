/*
 * A bundle is a plan and all that is needed to run it elsewhere: the exact files of its program,
 * packages, datasets and the user's own soft entries, and the files that it includes. Contents are
 * stored as sources/SHA256, both in an experiment entry and in a folder made by bundle_write.
 *
 *     every recording  bundle_from_session, bundle_add_to_header, bundle_keep
 *     a replay         bundle_from_recording, bundle_open
 *     a target         here bundle_from_plan, or a replay's bundle, and bundle_write;
 *                      there bundle_read, bundle_open
 *
 * The description, which is bundle.json in such a folder, has:
 *
 *     plan        as given
 *     directory   the caller's folder
 *     files       {group: {name: SHA-256}}; a group is MODULE:ENTRY or one of those below
 *     executable  {group: [name]}
 *     uids        {MODULE:ENTRY: UID}
 *     large       {SHA-256: bytes} of the files that are too large for a record to keep
 *     withheld    {group: [name]}: keys and the like, which a run gets and a record only names
 *     references  {reference output: SHA-256}: what the program's outputs must be
 *     pins        {variant: {setting: value}}: the packages, command and dataset that it used
 *     git         the commit of the sources; see also bundle/revisions.h
 *     tools       the programs that its commands found on PATH
 *     expected    {variant: {sha256, every_round}}: the output that a replay must give
 *     inherited   {variable: its value, with placeholders}: secrets that its commands name
 *     replay_of   what is known of the original, if this is a replay
 */
#pragma once

#include "run/session.h"

/* Inputs that are carried along. A name is absolute, or relative to `directory`. */
#define BUNDLE_INCLUDED "included"
/* Other files that a command names. They are never carried, and the very large have no hash. */
#define BUNDLE_NAMED "named"
/* What `worktree` has of untracked files that are no sources. A record only names them. */
#define BUNDLE_UNTRACKED "untracked"
#define BUNDLE_COMMITTED "committed" /* only under `withheld`: private files of a revision */
/* Sources that a program takes from beside its entry, relative to its repo. */
#define BUNDLE_NEIGHBOURS "neighbours"
/* What `expected` names, each under its hash. */
#define BUNDLE_OUTPUTS "outputs"

#define BUNDLE_MAX_KEPT_BYTES ((off_t)4 << 20)

struct Bundle {
    cJSON *description;
    /* These may be filled in before bundle_open: */
    cJSON *bindings;  /* {a file's name: the local path that stands for it} */
    cJSON *overrides; /* {flat key: text}, laid over the settings of every variant */
    cJSON *only;      /* [variant's name]; empty for all */
    /* The rest is the bundle's own. */
    GHashTable *paths; /* {SHA-256: path}, for contents that are not in sources_dir */
    char *sources_dir;
    bool has_untrusted; /* an entry was taken from an imported repo */
    char *scratch;      /* a Scratch for contents that were made for the bundle, or NULL */
    cJSON *placed;      /* {original absolute path: where it is now}, once open */
    cJSON *missing;     /* {name: why}: included files that were found nowhere, once open */
    Store store;        /* `repo`, then the user's repos */
    Repo repo;
};

/* `header` is that of one of the entry's recordings, of any age. */
Bundle *bundle_from_recording(const Entry *experiment, const cJSON *header, GError **err);
Bundle *bundle_read(const char *dir, GError **err);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Large and withheld files are only named, unless `with_large`. Bound files are written, but no
 * bindings. */
bool bundle_write(const Bundle *bundle, const char *dir, bool with_large, GError **err);
/* Adds `sources` and `bundle` to a recording's header. */
void bundle_add_to_header(const Bundle *bundle, cJSON *header);
/* Copies the files into the entry, but for those that are large or withheld. */
bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err);

bool recording_is_from_bundle(const cJSON *header);

Bundle *bundle_new(const cJSON *plan, const char *directory);
const char *bundle_directory(const Bundle *bundle);
Plan *bundle_plan(const Bundle *bundle, GError **err);
cJSON *bundle_group(const Bundle *bundle, const char *group);
/* `sum` is the file's SHA-256. */
void bundle_add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum);
/* The file goes to runs and to targets, but not into a record. */
void bundle_withhold(Bundle *bundle, const char *group, const char *name);
bool bundle_withholds(const Bundle *bundle, const char *group, const char *name);
void bundle_tell_of_withheld(const Bundle *bundle);
/* Where the content with this hash is, or NULL. It is not checked. */
char *bundle_content(const Bundle *bundle, const char *sum);
/* Adds {name: {sha256, large, withheld}} for each file whose content is not at hand. */
void bundle_add_lacking(const Bundle *bundle, cJSON *lacking);
