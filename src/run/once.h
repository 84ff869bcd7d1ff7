/* `compile` and `run`: the pipeline without rounds or a record. */
#pragma once

#include "run/session.h"

typedef struct {
    bool compiled; /* false if the cache had it, or there is nothing to compile */
    char *binary;
    CompileResult *compile;
    GPtrArray *dependencies; /* of RecordedDependency */
} Compiled;
DECLARE_STRUCT(Compiled, compiled)

Compiled *compile_once(Session *session, GError **err);

typedef struct {
    Run run;
    char *out, *err; /* what it printed, if that went to files */
    Device *device;
    char *directory; /* where its working folder is kept */
} SingleRun;
DECLARE_STRUCT(SingleRun, single_run)

/* With `capture`, its output is returned rather than shown. */
SingleRun *run_once(Session *session, bool capture, GError **err);
