/* What `ckx doctor` finds. Each check is {name, state, found, remedy}. */
#pragma once

#include "store/repo.h"

typedef enum {
    CHECK_OK,
    CHECK_NOTE,    /* worth knowing; often not worth changing */
    CHECK_WARNING, /* will disturb or stop measurements */
    CHECK_MISSING,
} CheckState;

/* The remedy is left out when all is well. */
cJSON *check_add(cJSON *list, const char *name, CheckState state, const char *remedy,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);

/* {compilers, software, devices, noise, disks}, each a list of checks. Nothing is registered. */
cJSON *checkup(const Store *store);
