/* What `check` finds, and how its parts report it. */
#pragma once

#include "base/fields.h"
#include "store/entry.h"

typedef enum {
    FAULT_DAMAGED,    /* only a copy can bring it back */
    FAULT_REPAIRABLE, /* it can be derived from what is whole */
    FAULT_UNTIDY,     /* nothing reads it, and a repair removes it */
    FAULT_NEWER,      /* only a newer ckx can tell */
    FAULT_NOTE,       /* worth knowing, and no fault */
    FAULT_KINDS
} FaultKind;
extern const char *const fault_kind_names[];

typedef struct {
    FaultKind kind;
    char *path, *problem;
    bool repaired;
    char *repair_error;
} Fault;

typedef struct {
    GPtrArray *faults;
    int entries, recordings, checksums;
    int unsealed;  /* recordings without checksums */
    bool complete; /* all that was named was found, so the counts mean something */
    bool repair;   /* for the repo that is being checked */
} Audit;
DECLARE_STRUCT(Audit, audit)

Fault *audit_report(Audit *audit, FaultKind kind, const char *path, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Reports a message that may begin with the path. */
Fault *audit_report_error(Audit *audit, FaultKind kind, const char *path, const GError *error);
/* Reports something that nothing reads, and removes it in a repair. */
void audit_report_untidy(Audit *audit, const char *path, const char *problem);
/* Notes how its repair went. */
void fault_repaired(Fault *fault, const GError *failure);
/* Those of this kind that are not repaired. */
int audit_count(const Audit *audit, FaultKind kind);

/*
 * Reports the file, and returns false, if it is there and is not a JSON object. Earlier releases
 * read UTF-16, so a repair converts that to UTF-8.
 */
bool audit_json_file(Audit *audit, const char *dir, const char *name);
/* Only the part about UTF-16. False if the file is still in it. */
bool audit_encoding(Audit *audit, const char *dir, const char *name);
