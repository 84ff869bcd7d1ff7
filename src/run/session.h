/* One pass of a plan through the pipeline: plan, variants, envs, builds, rounds, record. */
#pragma once

#include "base/hash_cache.h"
#include "bundle/bundle.h"
#include "deps/resolve.h"
#include "machine/governor.h"
#include "run/workload.h"

typedef struct {
    bool consent, dry_run;
    bool makes_environments; /* even in a dry run, which then tells what they have */
    bool compile_only;       /* so what only a run needs may be missing */
    bool overwrite_references;
    bool forced;          /* resume although a file that the command names has changed */
    bool partial;         /* some of the plan's variants, so a setting may be used only by others */
    int jobs;             /* 0: not given */
    const Bundle *bundle; /* set by session_from_bundle */
} SessionOptions;

/* What a caller that makes several recordings of one experiment says of this one. */
typedef struct {
    const StageInfo *stage_info; /* goes into the header */
    bool picks_winner;           /* so each metric needs a direction */
    bool follows_another;        /* which has said what the record leaves out */
    bool discards_twins;         /* so variants that build the same binary need no warning */
} SessionRole;

/* run/setup.h makes one. */
typedef struct {
    const Store *store;
    SessionOptions options;
    SessionRole role;
    char *id, *caller_dir, *work_dir, *run_dir;
    bool keep_work_dir;
    gint64 opened;    /* real time */
    Bundle *gathered; /* what its record keeps, if the session owns that */
    Plan *plan;
    GPtrArray *variants, *workloads;
    GPtrArray *asked;            /* each variant's settings before a bundle adapted them; or NULL */
    Program *program;            /* NULL for --cmd */
    Revisions *revisions;        /* NULL if the plan has none, and so are the next two */
    RevisionAnswer *located;     /* where their files are */
    cJSON *included;             /* {name: SHA-256} of what is laid over each checkout */
    GPtrArray *revised_programs; /* the program as its revisions have it */
    Resolver *resolver;
    GPtrArray *environments; /* of Dependency: the cached ones that its variants use */
    bool conda_is_parameter; /* the factor of that name only fills in {conda} */
    Governors *governors;
    cJSON *references;              /* {reference output: SHA-256}, of those used so far */
    GPtrArray *relinked;            /* of Relinked: see run/layouts.h */
    int layouts;                    /* how many each of those has; 0 if there is none */
    HashCache *hashes;              /* of files as the runs will find them */
    HashCache *before_builds;       /* of included sources before any --build */
    GHashTable *resolved, *devices; /* so that variants share slow look-ups */
} Session;

void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* Whether the entry's code may be used. A dry run executes none of it. */
bool session_may_run(const Session *session, const Entry *entry, GError **err);
/* Whether environments that are not in the cache are left unmade. */
bool session_only_looks(const Session *session);
/* The CPUs that its runs may use, as in LaunchRequest. */
void session_cpus(const Session *session, guint8 *cpus);
/* How many builds or links may run at once. */
int session_jobs(const Session *session);
/* The store of the links that its builds made: see link/kept.h. */
char *session_links(const Session *session);
/* Closely if the plan compares, gates or checks memory. */
MemorySampling session_memory_sampling(const Session *session);
