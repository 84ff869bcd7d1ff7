/* One pass of a plan through the pipeline: plan, variants, envs, builds, rounds, record. */
#pragma once

#include "build/build.h"
#include "deps/dataset.h"
#include "deps/resolve.h"
#include "machine/governor.h"
#include "plan/variant.h"
#include "table/table.h"

/* A variant made concrete: what to start, where, and with which variables. */
typedef struct {
    const Variant *variant;
    const cJSON *command; /* the member of run_cmds; NULL for --cmd */
    GPtrArray *deps;
    Build *build;
    cJSON *device;
    Dataset *dataset;
    GStrv pre_process, post_process; /* shell text; NULL if there is no command */
    cJSON *calibration;              /* its runs, if it had any */
    GStrv environment;               /* ours, with the dependencies' variables and ckx's own */
    char *text;                      /* the command line, before {name} is filled in */
    char *dir;                       /* holds the rest of these paths */
    char *cwd, *out, *err, *timer_file;
    char *clean_out; /* a copy of the latest run's `out` without its secrets; NULL if it had none */
    bool uses_seed, ran_build;
    RowStatus blocked; /* ROW_OK if it can run */
    char *reason;
    GHashTable *written; /* by its --build, if that was watched: see run/build_writes.h */
    cJSON *built; /* digests of its `code` and `recipe`, if its build could have been skipped */
    const cJSON *candidate; /* what a search found of its build, for the record */
    /* Filled by workload_bind: */
    GStrv argv, run_environment;
    GStrv watched_argv; /* from pipes_watch */
    bool is_script;     /* argv has a shell that ckx put there */
    char *executable;
} Workload;

typedef struct Bundle Bundle;

typedef struct {
    bool consent, dry_run;
    bool compile_only; /* so what only a run needs may be missing */
    bool overwrite_references;
    bool forced;          /* resume although a file that the command names has changed */
    bool partial;         /* some of the plan's variants, so a setting may be used only by others */
    int jobs;             /* 0: not given */
    const Bundle *bundle; /* set by bundle_open */
} SessionOptions;

typedef struct {
    const Store *store;
    SessionOptions options;
    char *id, *caller_dir, *work_dir, *run_dir;
    bool keep_work_dir;
    gint64 opened;      /* real time */
    Bundle *gathered;   /* what its record keeps, if the session owns that */
    const cJSON *stage; /* which stage of a search this is, for the record */
    Plan *plan;
    GPtrArray *variants, *workloads;
    Program *program; /* NULL for --cmd */
    cJSON *revisions; /* {objects, included}, if the plan has revisions */
    Resolver *resolver;
    Governors *governors;
    cJSON *references;           /* {reference output: SHA-256}, of those used so far */
    GHashTable *resolved, *memo; /* so that variants share slow look-ups */
} Session;

/*
 * Takes the plan, and resolves every variant; nothing is built yet. A new session has a new id and
 * starts in the current folder.
 */
Session *session_new(const Store *store, Plan *plan, SessionOptions options, const char *id,
                     const char *caller_dir, GError **err);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* The CPUs that its runs may use, as in LaunchRequest. */
void session_cpus(const Session *session, guint8 *cpus);
/* Closely if the plan compares, gates or checks memory. */
MemorySampling session_memory_sampling(const Session *session);

/* What was kept under this key, or NULL. session_remember takes the value. */
const cJSON *session_recall(Session *session, const char *const *key);
const cJSON *session_remember(Session *session, const char *const *key, cJSON *value);
/* As hash_file, but each file is read once, and the session owns the digest. */
const char *session_hash_file(Session *session, const char *path, GError **err);
