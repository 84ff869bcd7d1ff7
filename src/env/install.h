/* Installing a package entry with its script. Differently built copies live side by side. */
#pragma once

#include "env/env.h"

typedef struct {
    Entry *package;
    const cJSON *options; /* {variable: value}, over the package's install_env */
    GPtrArray *deps;      /* resolved; the env takes a reference */
    bool automatic;
    bool consent;
    bool dry_run; /* describe the env, but build and register nothing */
} Installation;

bool package_check(Entry *package, GError **err);
/* The env, built only if there is no current copy. A failure leaves nothing behind. */
Env *package_install(const Installation *request, GError **err);
/* The package, and the entry that holds its script if that is another. */
GPtrArray *package_source_entries(Entry *package, GError **err);
