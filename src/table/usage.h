/* What a variant's build and run were seen to use. In a stored record, any pointer may be NULL. */
#pragma once

#include "base/fields.h"

typedef enum { ORIGIN_FILE, ORIGIN_DPKG, ORIGIN_CONDA, ORIGIN_PIP } Origin;

/* What a run leans on most comes first. */
typedef enum {
    ROLE_BLAS,
    ROLE_COMPILER,
    ROLE_FRAMEWORK, /* an interpreter's package that has compiled code */
    ROLE_PROGRAM,
    ROLE_LIBRARY,
    ROLE_OTHER
} SoftwareRole;

/* A package that owns a file that was used, or a file from outside the project that none owns. */
typedef struct {
    char *name;
    char *version; /* of a file, its SHA-256 */
    char *build;   /* conda's build string */
    Origin origin;
    SoftwareRole role;
    char *path; /* of a file; or the prefix of the environment that has the package */
    cJSON *extra;
} Software;
DECLARE_STRUCT(Software, software)

/* Enough to install the same package again. It has no address, since one may hold a token. */
typedef struct {
    char *name, *version;
    Origin origin;
    char *build, *channel, *subdir, *file, *sha256; /* conda's; `channel` is a bare name */
    char *unpinned; /* why name and version do not say what it is, as for an editable install */
    cJSON *extra;
} PinnedPackage;
DECLARE_STRUCT(PinnedPackage, pinned_package)

/* A conda environment or a Python virtual environment, with all that is installed in it. */
typedef struct {
    char *prefix;
    GStrv links;          /* other paths by which it was reached */
    Origin origin;        /* ORIGIN_CONDA, or ORIGIN_PIP for a virtual environment */
    char *python, *home;  /* a virtual environment's: its version, and the folder of its base */
    bool system_packages; /* it also sees those of its base */
    bool on_path;         /* it was activated, or its programs were on the run's PATH anyway */
    GPtrArray *packages;  /* of PinnedPackage, by name */
    cJSON *extra;
} SoftwareEnvironment;
DECLARE_STRUCT(SoftwareEnvironment, software_environment)

typedef struct {
    GPtrArray *software;     /* of Software, by role and name */
    GPtrArray *environments; /* of SoftwareEnvironment: those that were there before the build */
    cJSON *files;            /* {name: SHA-256} of the project's own */
    char *unseen;            /* why this may not be all */
    int same_as;             /* in a journal, the variant whose usage this repeats; else -1 */
    cJSON *extra;
} Usage;
DECLARE_STRUCT(Usage, usage)

extern const char *const origin_names[];
const char *origin_name(Origin origin);
/* For a GPtrArray of Software. */
int software_compare(const void *left, const void *right);
