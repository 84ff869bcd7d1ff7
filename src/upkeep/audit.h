/* What the parts of `check` share. */
#pragma once

#include "store/entry.h"

typedef enum {
    FAULT_DAMAGED,    /* only a copy can bring it back */
    FAULT_REPAIRABLE, /* it can be derived from what is whole */
    FAULT_UNTIDY,     /* nothing reads it, and a repair removes it */
    FAULT_NEWER,      /* only a newer ckx can tell */
    FAULT_NOTE,       /* worth knowing, and no fault */
} FaultKind;

typedef struct {
    bool repair; /* for the repo that is being checked */
    cJSON *findings;
    guint entries, recordings, checksums, unsealed;
} Audit;

/* Returns the finding. */
cJSON *audit_report(Audit *audit, FaultKind kind, const char *path, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Reports a message that may begin with the path. */
cJSON *audit_report_error(Audit *audit, FaultKind kind, const char *path, const GError *error);
/* Notes how a finding's repair went. */
void audit_repaired(cJSON *finding, const GError *failure);
/* Reports the file as damaged, and returns false, if it is there and is not JSON. */
bool audit_json_file(Audit *audit, const char *dir, const char *name);
