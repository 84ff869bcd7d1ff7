/*
 * A bundle is a plan and all that is needed to run it elsewhere: the exact files of its program,
 * packages, datasets and the user's own soft entries, and the files that it includes. Contents are
 * stored as sources/SHA256, both in an experiment entry and in a folder made by bundle_write.
 *
 *     every recording  bundle/gather.h, bundle_to_header, bundle_keep
 *     a replay         bundle_from_header, bundle_lay_out
 *     a target         here bundle_from_plan, or a replay's bundle, and bundle_write;
 *                      there bundle_read, bundle_lay_out
 */
#pragma once

#include <sys/types.h>

#include "base/fields.h"
#include "deps/download.h"
#include "plan/variant.h"
#include "store/entry.h"
#include "table/description.h"
#include "table/restoration.h"

/* A group of files is an entry, as MODULE:ENTRY, or one of these. */

/* Inputs that are carried along. A name is absolute, or relative to `directory`. */
#define BUNDLE_INCLUDED "included"
/* Files of the project that runs or builds were seen to use: see bundle/used.h. */
#define BUNDLE_USED "used"
/* Other files that a command names, or that were seen to be read. They are never carried, and the
 * very large have no hash. */
#define BUNDLE_NAMED "named"
/* What `worktree` has of untracked files that are no sources. A record only names them. */
#define BUNDLE_UNTRACKED "untracked"
#define BUNDLE_COMMITTED "committed" /* only under `withheld`: private files of a revision */
/* Sources that a program takes from beside its entry, relative to its repo. */
#define BUNDLE_NEIGHBOURS "neighbours"
/* What `expected` names, each under its hash. */
#define BUNDLE_OUTPUTS "outputs"
/* The revisions' files: the pieces of one git pack, in order. */
#define BUNDLE_REVISIONS "revisions"
/* Those of `downloads` that have a checksum. */
#define BUNDLE_DOWNLOADS "downloads"

/* Of a run's output, and of a piece of the revisions. */
#define BUNDLE_MAX_KEPT_BYTES ((off_t)4 << 20)
/* Of a file that comes with an entry or a variable, which nobody asked a record to keep. */
#define BUNDLE_MAX_UNASKED_BYTES DOWNLOAD_MAX_KEPT_BYTES

/* What a replay of a variant must print. */
typedef struct {
    char *variant, *sha256;
    bool every_round; /* otherwise only the first, since the others have other seeds */
} ExpectedOutput;
DECLARE_STRUCT(ExpectedOutput, expected_output)

typedef struct {
    cJSON *plan;         /* as given */
    char *directory;     /* the caller's folder */
    cJSON *files;        /* {group: {name: SHA-256}}, or NULL */
    cJSON *executable;   /* {group: [name]} */
    cJSON *uids;         /* {MODULE:ENTRY: UID} */
    cJSON *large;        /* {SHA-256: bytes} of the files that are too large for a record to keep */
    cJSON *withheld;     /* {group: [name]}: keys and such, which a run gets and a record names */
    cJSON *references;   /* {reference output: SHA-256}, or NULL */
    cJSON *pins;         /* {variant: {setting: value}}: the packages, command and dataset it had */
    GitState *git;       /* the commit of the sources, or NULL */
    GPtrArray *tools;    /* the programs that its commands found on PATH */
    GPtrArray *folders;  /* of the project, that runs or builds wrote into */
    GPtrArray *needed;   /* those of the named files that a run was seen to read */
    GPtrArray *expected; /* ExpectedOutput */
    GPtrArray *downloads; /* Download: what its packages fetch */
    cJSON *inherited;     /* {variable: value with placeholders}: secrets that its commands name */
    cJSON *replay_of;     /* what is known of the original, or NULL */
    Restoration *restore; /* the software that the original used, or NULL */
    cJSON *overrides;     /* {flat key: text}, laid over the settings of every variant */
    cJSON *only;          /* [variant's name]; empty for all */
    cJSON *extra;

    /* These are not stored. */
    cJSON *bindings;   /* {a file's name: the local path that stands for it} */
    GHashTable *paths; /* {SHA-256: path}, for contents that are not in sources_dir */
    char *sources_dir;
    bool was_sent;       /* sources_dir is no record's, but came from bundle_write */
    char *scratch;       /* a Scratch for contents that were made for the bundle, or NULL */
    bool has_untrusted;  /* an entry was taken from an imported repo */
    bool modes_unlisted; /* the contents themselves tell which files are executable */

    /* Once it is laid out: */
    cJSON *placed;  /* {original absolute path: where it is now} */
    cJSON *missing; /* {name: why}: included files that were found nowhere */
    Store store;    /* `repo`, then the user's repos */
    Repo repo;
} Bundle;

extern const StructType bundle_type;

Bundle *bundle_new(const cJSON *plan, const char *directory);
/* Sets the members that the JSON has. A map of another type counts as empty. */
void bundle_take_json(Bundle *bundle, const cJSON *json);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

Plan *bundle_plan(const Bundle *bundle, GError **err);
/* Takes the document. */
void bundle_set_plan(Bundle *bundle, cJSON *document);
/* Those that it will run, with its overrides. */
GPtrArray *bundle_variants(const Bundle *bundle, const Plan *plan, GError **err);

/* {name: SHA-256}, or NULL. */
cJSON *bundle_group(const Bundle *bundle, const char *group);
/* The same, made if it is missing. */
cJSON *bundle_make_group(Bundle *bundle, const char *group);
/* `sum` is the file's SHA-256. */
void bundle_add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum);
/* For an input that --include did not name, so that a record keeps it only up to a size. */
void bundle_add_unasked(Bundle *bundle, const char *name, const char *path, const char *sum);
/* Whether a record keeps this file's content. */
bool bundle_carries(const Bundle *bundle, const char *group, const char *name, const char *sum);
/* What --bind calls a file: its name, after its entry's if another content has that name too. */
char *bundle_label(const Bundle *bundle, const char *group, const char *name);
/* The path that was given for the file, or NULL. */
const char *bundle_binding(const Bundle *bundle, const char *group, const char *name);
/* The file goes to runs and to targets, but not into a record. */
void bundle_withhold(Bundle *bundle, const char *group, const char *name);
bool bundle_withholds(const Bundle *bundle, const char *group, const char *name);

/* Where the content with this hash is, or NULL. It is not checked. */
char *bundle_content(const Bundle *bundle, const char *sum);
/* The same, but NULL unless it is whole: a damaged file is left for the layout to complain of. */
char *bundle_sound_content(const Bundle *bundle, const char *sum);
/* A folder that lasts as long as the bundle. */
const char *bundle_scratch(Bundle *bundle, GError **err);
/* Makes these bytes one of the contents that are at hand, and returns their SHA-256. */
char *bundle_make_content(Bundle *bundle, const GString *content, GError **err);
