/*
 * The repos that ckx knows: `local`, the built-in `default`, and every other folder or link in the
 * home's repos/. Adding one is therefore a single rename or link.
 */
#pragma once

#include "base/json.h"

typedef struct {
    char *name, *uid, *path;
    bool built_in;
    bool bundled; /* laid out from a bundle for one session, and searched first */
} Repo;

#define BUNDLED_REPO_PREFIX ".bundle-"

typedef struct {
    GPtrArray *repos; /* in search order */
    Repo *local;
} Store;

Store *store_open(void);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* NULL means local. */
Repo *store_repo(const Store *store, const char *uoa, GError **err);
/* Creates `local` on first use; refuses the built-in repo and one that cannot be written. */
bool repo_ready_for_writing(const Repo *repo, GError **err);
cJSON *repo_describe(const Repo *repo);

bool store_uid_is_free(const Store *store, const char *uid);
/* Whether a repo may be given this name. */
bool store_check_new_repo(const Store *store, const char *name, GError **err);
/* An empty repo; or, given a path, that folder as it is. An empty one is always trusted. */
Repo *store_add_repo(Store *store, const char *name, const char *path, bool trusted, GError **err);
/* Makes a finished scratch folder in the home's repos/ a repo. */
Repo *store_adopt_repo(Store *store, const char *name, const char *draft, bool trusted,
                       GError **err);
/* The same for a folder in `stage`, which is beside `path`; it moves there in the same step. */
Repo *store_adopt_repo_at(Store *store, const char *name, const char *stage, const char *draft,
                          const char *path, bool trusted, GError **err);
bool repo_check_removable(const Repo *repo, GError **err);
/* A repo that was registered in place keeps its files. */
bool repo_remove(const Repo *repo, GError **err);

/* Trust is kept outside the repo, so that an archive cannot bring its own. */
bool repo_is_trusted(const Repo *repo);
bool repo_trust(const Repo *repo, GError **err);
bool repo_distrust(const Repo *repo, GError **err);
