/* What the --build of one variant wrote, and which files its run may use. */
#pragma once

#include "run/workload.h"

#define MOST_BYTES_SEARCHED ((size_t)64 << 20)

/* What is known of one variant once all are built. Paths are sorted. */
typedef struct {
    const Workload *workload;
    const char *own_dir;
    char *build, *command;
    GStrv words;        /* of the build */
    cJSON *variables;   /* that the plan sets */
    GStrv reach;        /* the files that the run names, or names through scripts */
    GPtrArray *written; /* by its build */
    GPtrArray *spoilt;  /* those that a later build changed or removed, intermediates apart */
    GPtrArray *kept;    /* the rest of them, intermediates apart */
} Built;

Built *built_new(const Workload *workload);
void built_free(void *data);
/* Of a file as its build left it, or NULL if that did not write it. */
const char *built_digest(const Built *built, const char *path);
/* Whether the path is in the variant's own folder. */
bool built_owns(const Built *built, const char *path);
bool built_reaches(const Built *built, const char *path);
bool built_runs_own_code(const Built *built);
/* Whether the run may execute or read this file of the shared folder. */
bool built_may_use(const Built *built, const char *path);
/* A variable that only the run reads makes no other build. */
bool build_reads(const Workload *workload, const char *build, const char *variable);
/* Whether the name stands there whole, and not as a part of another. */
bool text_has_name(const char *text, size_t length, const char *name);
