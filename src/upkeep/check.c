#include "upkeep/check.h"

#include <string.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/experiment.h"
#include "store/alias.h"
#include "store/batch.h"
#include "upkeep/check_aliases.h"
#include "upkeep/check_record.h"
#include "upkeep/leftovers.h"

static void report_leftover(const char *path, void *audit)
{
    audit_report_untidy(audit, path, "was left by a command that was killed");
}

static void check_description(Audit *audit, Entry *entry, const char *path)
{
    g_autoptr(GError) unresolved = NULL;

    /* Its base may well be in a repo that has not been added. */
    if (audit_json_file(audit, entry->path, strstr(path + strlen(entry->path), ".cm/")) &&
        !entry_meta(entry, &unresolved))
        audit_report_error(audit, FAULT_NOTE, path, unresolved);
    for (const char *const *file = WORDS(".cm/info.json", ".cm/desc.json", ".cm/updates.json");
         *file; file++)
        audit_json_file(audit, entry->path, *file);
}

/* A folder with neither .cm nor recordings was never an entry, as in some of CK's repos. */
static bool check_folder(Audit *audit, Entry *entry)
{
    g_autofree char *meta = entry_meta_path(entry), *hidden = g_path_get_dirname(meta),
                    *recordings = fs_join(entry->path, RECORDINGS_DIR);
    bool is_experiment = text_equal(entry->module, "experiment");

    if (fs_is_dir(entry->path) && access(entry->path, R_OK | X_OK) != 0)
        audit_report(audit, FAULT_DAMAGED, entry->path, "cannot be read: permission denied");
    else if (fs_exists(meta))
        check_description(audit, entry, meta);
    else if (fs_is_dir(hidden) || (is_experiment && fs_is_dir(recordings)))
        audit_report(audit, FAULT_DAMAGED, meta,
                     "is missing, so no command finds the entry; with {} in its place, the entry "
                     "can be read or removed");
    else
        return false;
    audit->entries++;
    if (is_experiment)
        check_record(audit, entry);
    return true;
}

static void check_module(Audit *audit, const Store *store, const Repo *repo, const char *module,
                         const Cid *cid)
{
    g_autofree char *dir = fs_join(repo->path, module);
    g_autoptr(GPtrArray) names = fs_list(dir);
    bool by_uid = cid->entry && is_uid(cid->entry);

    if (access(dir, R_OK | X_OK) != 0)
        audit_report(audit, FAULT_DAMAGED, dir, "cannot be read: permission denied");
    check_aliases(audit, store, repo, module, cid->entry);
    LIST_EACH (const char, name, names) {
        g_autoptr(Entry) entry = entry_new(store, repo, module, name);
        if (name[0] != '.' &&
            cid_part_matches(cid->entry, name, by_uid ? entry_uid(entry) : NULL) &&
            check_folder(audit, entry) && (cid->module || cid->entry))
            leftovers_each(entry->path, LEFTOVER_DEPTH_IN_ENTRY, report_leftover, audit);
    }
}

static void check_repo(Audit *audit, const Store *store, const Repo *repo, const Cid *cid)
{
    g_autoptr(GPtrArray) modules = fs_list(repo->path);
    bool whole = !cid->module && !cid->entry;

    if (access(repo->path, R_OK | X_OK) != 0) {
        if (whole && (repo != store->local || fs_is_present(repo->path)))
            audit_report(audit, FAULT_DAMAGED, repo->path,
                         "the folder of repo:%s is missing or cannot be read", repo->name);
        return;
    }
    if (whole) {
        audit_json_file(audit, repo->path, ".ckr.json");
        check_aliases(audit, store, repo, NULL, NULL);
    }
    LIST_EACH (const char, module, modules) {
        g_autofree char *dir = fs_join(repo->path, module), *uid = alias_to_uid(repo->path, module);
        if (module[0] != '.' && fs_is_dir(dir) && cid_part_matches(cid->module, module, uid))
            check_module(audit, store, repo, module, cid);
    }
    if (whole)
        leftovers_each(repo->path, LEFTOVER_DEPTH_IN_REPO, report_leftover, audit);
}

static bool check_matches(Audit *audit, const Store *store, const Cid *given, bool repair,
                          GError **err)
{
    const Cid *cid = text_equal(given->module, "repo") ? &(Cid){.repo = given->entry} : given;
    int before = audit->entries;

    if ((!cid_part_is_pattern(cid->repo) && !store_repo(store, cid->repo, err)) ||
        (!cid_part_is_pattern(cid->module) && !store_module(store, cid->module, NULL, NULL, err)))
        return false;
    LIST_EACH (const Repo, repo, store->repos) {
        bool named = !cid_part_is_pattern(cid->repo) || !cid_part_is_pattern(cid->entry);
        audit->repair = repair && !repo->built_in;
        if (cid_part_matches(cid->repo, repo->name, repo->uid) && (named || !repo->built_in))
            check_repo(audit, store, repo, cid);
    }
    if (audit->entries > before || cid_part_is_pattern(cid->entry))
        return true;

    g_autoptr(Entry) entry = store_find(store, cid, err); /* it words the complaint */
    return entry != NULL;
}

static void check_pending(Audit *audit)
{
    g_autoptr(GPtrArray) lists = batch_list_stuck();

    for (guint i = 0; i < lists->len; i++)
        audit_report(audit, FAULT_DAMAGED, lists->pdata[i],
                     "lists a change that was cut short and cannot be finished");
}

/* What could not be checked must not pass for sound. Faults fail the command, and come first. */
static bool check_all_known(const Audit *audit, GError **err)
{
    if (audit_count(audit, FAULT_DAMAGED) || audit_count(audit, FAULT_REPAIRABLE))
        return true;
    LIST_EACH (const Fault, fault, audit->faults) {
        if (fault->kind == FAULT_NEWER)
            return fail(err, "only a newer ckx can check %s: it %s", fault->path, fault->problem);
    }
    return true;
}

bool check_store(const Store *store, const GPtrArray *cids, bool repair, Audit *audit, GError **err)
{
    audit->faults = g_ptr_array_new();
    if (!cids->len) {
        check_pending(audit);
        check_matches(audit, store, &(Cid){0}, repair, NULL);
    }
    LIST_EACH (const Cid, cid, cids) {
        if (!check_matches(audit, store, cid, repair, err))
            return false;
    }
    audit->complete = true;
    return check_all_known(audit, err);
}
