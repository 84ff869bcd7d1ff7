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
 *     git         the commit of the sources; see also run/revisions/revisions.h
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

/*
 * Nothing is detected, built or run, so this works where the dependencies are missing. It takes
 * every package, and every soft entry that is not built in, which could meet one of them.
 */
Bundle *bundle_from_plan(const Store *store, const Plan *plan, const char *caller_dir, bool consent,
                         GError **err);
/* Lets bundle_from_session tell the included files that a build made from those it touched. */
void bundle_note_before_builds(Session *session);
/* Takes only what the session's dependencies were resolved to. */
Bundle *bundle_from_session(Session *session, GError **err);
/* `header` is that of one of the entry's recordings, of any age. */
Bundle *bundle_from_recording(const Entry *experiment, const cJSON *header, GError **err);
Bundle *bundle_read(const char *dir, GError **err);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/*
 * For a bundle that will be sent away: checks the bindings, and binds each file that it lacks to a
 * copy on this machine, if there is one. An absolute path that is only named is left to the target.
 */
bool bundle_bind_local_files(Bundle *bundle, GError **err);
/* Large and withheld files are only named, unless `with_large`. Bound files are written, but no
 * bindings. */
bool bundle_write(const Bundle *bundle, const char *dir, bool with_large, GError **err);
/*
 * For a bundle from a recording: takes the secrets that its overrides supply, and gives
 * placeholders to those that the overrides or an older record have.
 */
bool bundle_conceal(Bundle *bundle, GError **err);
/* A list of its plan and of every placeholder that it may run with, for secrets_take_supplied. */
cJSON *bundle_placeholders(const Bundle *bundle);
/* {name: value}, for a target. Fails if one that its variants set has not been supplied. */
cJSON *bundle_secrets(const Bundle *bundle, GError **err);
/* Adds `sources` and `bundle` to a recording's header. */
void bundle_add_to_header(const Bundle *bundle, cJSON *header);
/* Copies the files into the entry, but for those that are large or withheld. */
bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err);

/*
 * Lays the bundle out in the work folder of recording `id` (NULL: a new one), checking every hash,
 * and opens a session on it. Its entries hide those of the same names, and its commands start in a
 * folder that stands for the caller's. A file that is only named is looked for at its binding, in
 * the current folder, where it first was, and in the entry of the same name.
 *
 * The bundle's code will run: getting consent is the caller's job. The bundle must outlive the
 * session, and has one session at a time.
 */
Session *bundle_open(Bundle *bundle, const Store *store, SessionOptions options, const char *id,
                     GError **err);
/* As bundle_open, for an unfinished recording that was made from a bundle. The session owns it. */
Session *bundle_resume(const Entry *experiment, const cJSON *header, SessionOptions options,
                       const char *id, GError **err);
bool recording_is_from_bundle(const cJSON *header);
/* Writes plan.json, repo/ and files/ to a new folder, for reading. */
bool bundle_unpack(Bundle *bundle, const Store *store, const char *dir, GError **err);

/* For session_new: points the variants at the bundle's files and packages. */
bool bundle_adapt_variants(const Bundle *bundle, Session *session, GError **err);
/* Blocks the workloads that lack an input or a command here. */
void bundle_mark_unavailable(const Bundle *bundle, Session *session);
/* Whether any of the plan's variants is left out or blocked. */
bool bundle_is_partial(const Bundle *bundle, const Session *session);
/* Takes the failure. In a bundle's session, a missing dependency only blocks the workload. */
bool bundle_excuses(const Session *session, Workload *workload, GError *failure, GError **err);
/* A variant's settings as the plan and the overrides gave them, before they were adapted. */
const cJSON *bundle_asked_settings(Session *session, const Variant *variant);
