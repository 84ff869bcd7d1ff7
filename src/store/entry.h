/* Finding and reading entries. There is no index: names and UIDs resolve by path. */
#pragma once

#include "store/cid.h"
#include "store/repo.h"

#define DESCRIPTION_FILE ".cm/meta.json"

typedef struct {
    const Store *store;
    const Repo *repo;
    char *module;
    char *name; /* the alias, or the UID where there is none */
    char *path;
    char *uid;   /* use entry_uid */
    cJSON *meta; /* use entry_meta */
} Entry;

Entry *entry_new(const Store *store, const Repo *repo, const char *module, const char *name);
void entry_free(Entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

/* The description, with that of any _base_entry beneath it. It belongs to the entry. */
const cJSON *entry_meta(Entry *entry, GError **err);
char *entry_meta_path(const Entry *entry);
/* .cm/info.json or .cm/desc.json; empty if it cannot be read. */
cJSON *entry_read_extra(const Entry *entry, const char *file);
const char *entry_uid(Entry *entry);
char *entry_cid(const Entry *entry);
/* CK's repo_uoa, repo_uid, module_uoa, module_uid, data_uoa, data_uid and path. */
void entry_identify(Entry *entry, cJSON *into);
bool meta_has_tags(const cJSON *meta, const char *const *tags);

/* Whether an experiment's own description has a plan, or a base that may have one. */
bool meta_may_have_plan(const cJSON *meta);

/* Whether one of its keys such as source_files has this name. */
bool description_lists_file(const cJSON *node, const char *relative);
/* Whether a file in an entry's folder is a key or the like, which its description does not list. */
bool entry_file_is_private(const char *entry_dir, const char *relative);

/* Nothing from an imported repo is run without consent: asked for, or given beforehand. */
bool entry_check_trust(const Entry *entry, bool consent, GError **err);
