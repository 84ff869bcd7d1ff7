/* What software a replay ran on, against the recorded, and what a change is down to. */
#pragma once

#include "table/restoration.h"

/* From the best. Of the variants that were to be restored; in a plain replay, of all. */
typedef enum {
    RAN_ON_RECORDED,
    RAN_ON_OTHER_SYSTEM, /* the environments' packages are the recorded ones, but no others */
    RAN_ON_UNKNOWN,
    RAN_ON_OTHER,
} RanOn;

/* From the least telling. */
typedef enum {
    CAUSE_NOT_ASKED,
    CAUSE_UNCHANGED,
    CAUSE_UNKNOWN,
    CAUSE_SOFTWARE,
    CAUSE_MACHINE,
    CAUSE_MACHINE_OR_SYSTEM, /* its own packages, which are not restored, differ too */
    CAUSE_BOTH,
} Cause;

/* A side that did not use it is NULL. */
typedef struct {
    char *name, *recorded, *ran;
    Origin origin;
} SoftwareChange;
DECLARE_STRUCT(SoftwareChange, software_change)

typedef struct {
    char *metric, *baseline, *candidate; /* variants at the level `recorded` */
    Cause cause;
    char *reason; /* why it is unknown */
} FindingCause;
DECLARE_STRUCT(FindingCause, finding_cause)

typedef struct {
    RestoreMode mode;
    Cause cause;  /* of all the findings together */
    char *reason; /* why that is unknown */
    RanOn ran_on;
    char *unseen;       /* why that is unknown */
    GPtrArray *differs; /* SoftwareChange: between the record and those variants */
    GPtrArray *local;   /* SoftwareChange: between the two levels */
    bool offered;       /* --restore would bring back something that differs */
    char *apt;          /* the command that installs Debian's packages as they were */
    GPtrArray *causes;  /* FindingCause */
} RestoreResult;
DECLARE_STRUCT(RestoreResult, restore_result)
