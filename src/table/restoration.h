/* What a replay keeps of the software that the original used, and what it does about it. */
#pragma once

#include "table/usage.h"

#define SOFTWARE_FACTOR "software"
#define LEVEL_RECORDED "recorded"
#define LEVEL_LOCAL "local"

typedef enum { RESTORE_NO, RESTORE_YES, RESTORE_BOTH } RestoreMode;
extern const char *const restore_mode_names[];

typedef struct {
    RestoreMode mode;
    GPtrArray *usages; /* of Usage, each once */
    cJSON *variants;   /* {variant of the replay: index into those} */
    double low, high;  /* the interval of the original's mean, if it had one variant */
    GStrv cached;      /* the UIDs of the environments, so that gc leaves them to a resume */
    cJSON *rewritten; /* {SHA-256 of a script that was pointed to an environment: the original's} */
    cJSON *extra;
} Restoration;
DECLARE_STRUCT(Restoration, restoration)

/* What the original of this variant used; NULL if that is not known, or the restoration is NULL. */
const Usage *restoration_usage(const Restoration *restoration, const char *variant);
/* Whether a variant with these levels runs on the recorded software. */
bool restoration_applies(const Restoration *restoration, const cJSON *factors);
/* Its pin in one of the usage's environments, if that says enough to install it again; or NULL. */
const PinnedPackage *usage_pin(const Usage *usage, const Software *software);
