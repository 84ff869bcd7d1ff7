/* From a variant to the process that it starts. */
#pragma once

#include "base/accesses.h"
#include "build/build.h"
#include "deps/dataset.h"
#include "deps/env.h"
#include "plan/variant.h"
#include "store/git_protocol.h"
#include "table/table.h"

#define PORT_MARK "{port}"

typedef enum { OBSERVED_NOT, OBSERVED_CHEAPLY, OBSERVED_CLOSELY } Observed;

/* A variant made concrete: what to start, where, and with which variables. */
typedef struct {
    const Plan *plan;
    const Variant *variant;
    const cJSON *asked;       /* its settings before a bundle adapted them to this machine */
    const Program *program;   /* NULL for --cmd */
    const Revision *revision; /* its level of the plan's `revisions`, or NULL */
    GPtrArray *changed_since; /* for a program's: the project's files that are otherwise now */
    const char *caller_dir;
    const ProgramCommand *command; /* NULL for --cmd */
    const RunTime *run_time;       /* the command's, or else an empty one */
    GPtrArray *deps;
    const Env *conda;        /* the environment that its setting `conda` stands for, or NULL */
    const Usage *restored;   /* what its original used, if it is to run on that again */
    GStrv activated;         /* folders that stay first on PATH, whatever the plan sets */
    bool awaits_environment; /* which a dry run does not make */
    Build *build;
    const Device *device; /* NULL unless it computes on one */
    Dataset *dataset;
    GStrv pre_process, post_process; /* shell text; NULL if there is no command */
    cJSON *calibration;              /* its runs, if it had any */
    GStrv environment;               /* ours, with the dependencies' variables and ckx's own */
    char *text;                      /* the command line, before {name} is filled in */
    char *dir;                       /* holds the rest of these paths */
    char *cwd, *out, *err, *timer_file;
    char *run_dir;   /* the session's, unless runs overlap */
    char *clean_out; /* a copy of the latest run's `out` without its secrets; NULL if it had none */
    char *cached;    /* its place in the cache of revisions' builds, which holds `dir`; or NULL */
    GPtrArray *lookups; /* the paths that such a build missed, and the folders that it listed */
    GPtrArray *written_outside; /* the files that such a build left elsewhere */
    bool uses_seed, ran_build;
    RowStatus blocked; /* ROW_OK if it can run */
    char *reason;
    GHashTable *written;     /* by its --build, if that was watched: see run/built.h */
    BuildDigests *built;     /* if its build could have been skipped */
    LayoutInfo *layouts;     /* NULL unless it runs code that was built */
    GPtrArray *relinked;     /* those of the session's that it runs; or NULL */
    GPtrArray *unnamed_code; /* paths: see run/unmoved.h */
    const SearchCandidate *search_candidate; /* what a search found of its build, for the record */
    Accesses *accesses;      /* of its build and its observed runs, until those are over */
    Observed observed;       /* its next run */
    GPtrArray *tails;        /* from tails_wanted */
    int port;                /* what {port} stands for during a run with a server; else 0 */
    GHashTable *old_results; /* see run/result_files.h */
    /* Filled by workload_bind: */
    GStrv argv, run_environment;
    GStrv watched_argv; /* from pipes_watch */
    bool is_script;     /* argv has a shell that ckx put there */
    char *executable;
} Workload;

void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

void workload_block(Workload *workload, RowStatus status, const char *reason);
void workload_setenv(Workload *workload, const char *name, const char *value);
void workload_activate(Workload *workload, const Env *environment);
/* Works out argv and the environment for a round with this seed. */
void workload_bind(Workload *workload, int seed);
/* These fill in {name}, in a value and in shell text. NULL gives NULL. */
char *workload_fill(const Workload *workload, const char *text);
char *workload_fill_command(const Workload *workload, const char *command, int seed);
/* Where the user's relative paths start: a program runs in a cached folder, but they do not. */
const char *workload_users_dir(const Workload *workload);
/* A path or pattern of the user's, with {name} and ckx's two folders filled in. */
char *workload_path(const Workload *workload, const char *text, const char *from, int seed);
/* The variables that the entry and the plan set, as {name: value}. */
cJSON *workload_variables(const Workload *workload, int seed);
/* Those, and the entry's variables for its compiler. */
cJSON *workload_build_variables(const Workload *workload);
GStrv workload_environment_with(const Workload *workload, const cJSON *variables);
/* Whether its program has CT_REPEAT_MAIN, and so does its work several times in each run. */
bool workload_repeats(const Workload *workload);
/* How often a bound workload does its work; 1 if it does not repeat. */
int workload_repeat(const Workload *workload);
/* The programs that a bound command may start, and the files that it names, as {word: path}. */
void workload_examine(const Workload *workload, cJSON *programs, cJSON *files);
