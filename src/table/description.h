/* What a recording's header says of one variant. In a stored record, any pointer may be NULL. */
#pragma once

#include "table/machine.h"
#include "table/usage.h"

/* A level of --vary=rev, or the commit that a recording's sources came from. */
typedef struct {
    char *commit, *subject;
    Maybe dirty;
    char *tree;
    char *unknown; /* why git could not tell */
    cJSON *extra;
} GitState;
DECLARE_STRUCT(GitState, git_state)

typedef struct {
    char *key; /* what the program or the package calls it */
    char *uoa, *name, *version, *source, *path;
    cJSON *install_env; /* {variable: value} */
    GStrv variations;
    cJSON *plug_in_not_run;
    GPtrArray *deps; /* of RecordedDependency */
    cJSON *extra;
} RecordedDependency;
DECLARE_STRUCT(RecordedDependency, recorded_dependency)

typedef struct {
    char *repo_uoa, *repo_uid, *module_uoa, *module_uid, *data_uoa, *data_uid;
    char *path, *file;
    cJSON *extra;
} RecordedDataset;
DECLARE_STRUCT(RecordedDataset, recorded_dataset)

typedef struct {
    char *program; /* its path */
    char *name, *version;
    cJSON *packages; /* {name: version} */
    cJSON *extra;
} Interpreter;
DECLARE_STRUCT(Interpreter, interpreter)

/* CK's `compile` characteristics. */
typedef struct {
    double compilation_time, binary_size;
    char *binary_sha256;
    char *compilation_success; /* "yes" or "no" */
    Maybe compilation_success_bool;
    char *joined_compiler_flags;
    cJSON *extra;
} CompileResult;
DECLARE_STRUCT(CompileResult, compile_result)

/* Digests of what a build made, and of how it was asked for. */
typedef struct {
    char *code, *recipe;
    cJSON *extra;
} BuildDigests;
DECLARE_STRUCT(BuildDigests, build_digests)

/* The built code that a variant runs. */
typedef struct {
    char *code;   /* a digest of all of it */
    char *fixed;  /* and of what could not be measured in several layouts; or NULL */
    char *reason; /* why not */
    cJSON *extra;
} LayoutInfo;
DECLARE_STRUCT(LayoutInfo, layout_info)

/* A set of flags that a search tried. */
typedef struct {
    GStrv flags;
    char *code; /* a digest of the binary's code */
    double code_size, binary_size;
    char *same_as; /* an earlier candidate with that code */
    bool build_failed;
    cJSON *extra;
} SearchCandidate;
DECLARE_STRUCT(SearchCandidate, search_candidate)

typedef struct {
    /* A table moves these three into its TableVariant, where they change as it is pooled. */
    char *name;
    cJSON *factors; /* {factor: level} */
    cJSON *choices; /* {flat key: text} */

    char *point;    /* the UID of its CK point */
    char *identity; /* runs of equal identity may be pooled: see table/facts.h */
    int number;     /* its place in the whole plan, if the recording is a shard; else -1 */

    /* What ran. */
    char *command, *build, *prepare, *serve, *ready;
    GStrv argv, pre_process, post_process;
    cJSON *env, *named_variables; /* {variable: value}: the plan's, and the caller's */
    char *unavailable;            /* why it could not run */
    cJSON *calibration;           /* how its `repeat` was found */
    bool will_calibrate;          /* only in a dry run */
    cJSON *labels;                /* {metric: label}, from its program */
    RecordedDataset *dataset;
    SearchCandidate *candidate;

    /* What it was made from, and ran on. */
    GitState *revision;
    GPtrArray *dependencies; /* of RecordedDependency */
    char *compile_script, *build_key;
    CompileResult *compile;
    BuildDigests *built;
    LayoutInfo *layouts;
    cJSON *files;            /* {name: SHA-256} */
    cJSON *libraries;        /* {name: path} */
    GPtrArray *interpreters; /* of Interpreter */
    Device *device;

    /* Of imported results. */
    Machine *machine; /* where the files do not all name the recording's */
    char *label;
    char *main_metric; /* that the format ranks this case by, unless it is execution_time */
    cJSON *directions; /* {metric: whether more is better}, as the format states it */
    char *step_name;   /* "epoch", if the rows are the steps of a log */
    cJSON *doubts;     /* {metric: why it cannot be compared} */
    cJSON *mix;        /* {column: {level: rows}}, for the columns that are pooled in it */

    /* What its rows have told, as a table gathers it. */
    cJSON *units;         /* {metric: [unit]}; "" for a bare number */
    GPtrArray *converted; /* the metrics whose printed unit changed their figure */
    cJSON *readings;      /* {metric: how it was derived}: see variant_derive */
    char *output;         /* the digest that all runs have had, or OUTPUT_VARIES */
    bool output_as_recorded;
    Usage *usage; /* NULL if no run of it was watched */
    char *ran_on, *part_kind;
    bool pooled; /* it stands for several variants, and says only what they had in common */
    cJSON *extra;
} VariantDescription;
DECLARE_STRUCT(VariantDescription, description)
