/* What `ckx doctor` finds. */
#pragma once

#include "table/machine.h"

typedef enum {
    CHECK_OK,
    CHECK_NOTE,    /* worth knowing; often not worth changing */
    CHECK_WARNING, /* will disturb or stop measurements */
    CHECK_MISSING,
} CheckState;
extern const char *const check_state_names[];

typedef struct {
    char *name;
    CheckState state;
    char *found, *remedy;
    Device *device;
} Check;

/* Each is a list of Check. */
typedef struct {
    GPtrArray *compilers, *software, *devices, *noise, *disks;
} Checkup;
DECLARE_STRUCT(Checkup, checkup)

/* The remedy is left out when all is well. */
Check *check_add(GPtrArray *list, const char *name, CheckState state, const char *remedy,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);
