#include "store/find.h"

#include <string.h>

#include "base/fields.h"
#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "store/alias.h"

static const struct {
    const char *alias, *uid;
} ck_modules[] = {
    {"experiment", "bc0409fb61f0aa82"}, {"program", "b0ac08fe1d3c2615"},
    {"package", "1dc07ee0f4742028"},    {"soft", "5e1100048ab875d7"},
    {"env", "9b9b3208ac44b891"},        {"dataset", "8a7141c59cd335f5"},
    {"repo", "befd7892b0d469e9"},       {"module", "032630d041b4fd8a"},
    {"os", "0440cb72c2bc5cc6"},         {"script", "84e27ad9dd12e734"},
    {"pipeline", "db25414b48b4ffb3"},   {"program.output", "e4c1d9d3f0acf094"},
};

static bool give(const char *found_alias, const char *found_uid, char **alias, char **uid)
{
    if (alias)
        *alias = g_strdup(found_alias);
    if (uid)
        *uid = g_strdup(found_uid);
    return true;
}

static bool module_in(const char *dir, const char *uoa, char **alias, char **uid)
{
    g_autofree char *name = is_uid(uoa) ? alias_folder_of(dir, uoa) : g_strdup(uoa);
    g_autofree char *found = name ? alias_to_uid(dir, name) : NULL;
    return found && give(name, found, alias, uid);
}

bool store_module(const Store *store, const char *uoa, char **alias, char **uid, GError **err)
{
    const char *names[G_N_ELEMENTS(ck_modules) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(ck_modules); i++) {
        if (text_equal(uoa, ck_modules[i].alias) || !g_ascii_strcasecmp(uoa, ck_modules[i].uid))
            return give(ck_modules[i].alias, ck_modules[i].uid, alias, uid);
        names[i] = ck_modules[i].alias;
    }
    LIST_EACH (const Repo, repo, store->repos) {
        g_autofree char *declared = fs_join(repo->path, "module");
        if (module_in(repo->path, uoa, alias, uid) || module_in(declared, uoa, alias, uid))
            return true;
    }

    g_autofree char *suggestion = text_suggestion(uoa, "", names);
    error_set(err, CKX_NOT_FOUND, "there is no module \"%s\"%s", uoa, suggestion);
    return false;
}

/* The names in a folder that one part of a CID stands for. */
static GPtrArray *matching_names(const char *dir, const char *part)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    if (!cid_part_is_pattern(part)) {
        char *name = is_uid(part) ? alias_folder_of(dir, part) : g_strdup(part);
        if (name)
            g_ptr_array_add(names, name);
        return names;
    }

    g_autoptr(GPtrArray) all = fs_list(dir);
    for (guint i = 0; i < all->len; i++) {
        const char *name = all->pdata[i];
        if (name[0] != '.' && cid_part_matches(part, name, NULL))
            g_ptr_array_add(names, g_steal_pointer(&all->pdata[i]));
    }
    return names;
}

typedef struct {
    const Store *store;
    EntryTest *test;
    const void *data;
    GPtrArray *found;
} Search;

static void search_repo(Search *search, const Repo *repo, const char *module, const char *part)
{
    g_autoptr(GPtrArray) modules = matching_names(repo->path, module);

    LIST_EACH (const char, folder, modules) {
        g_autofree char *dir = fs_join(repo->path, folder);
        g_autoptr(GPtrArray) names = matching_names(dir, part);
        LIST_EACH (const char, name, names) {
            g_autoptr(Entry) entry = entry_new(search->store, repo, folder, name);
            if (!text_equal(entry->module, "repo") &&
                (search->test ? search->test(entry, search->data) : entry_exists(entry)))
                g_ptr_array_add(search->found, g_steal_pointer(&entry));
        }
    }
}

/* Repos are not stored as entries, but CK users list and load them as if they were. */
static void offer_repo(Search *search, const Repo *repo, const char *part)
{
    g_autoptr(Entry) entry = entry_new(search->store, repo, "repo", repo->name);

    g_free(entry->path);
    entry->path = g_strdup(repo->path);
    entry->uid = g_strdup(repo->uid);
    entry->meta = repo_describe(repo);
    if (cid_part_matches(part, repo->name, repo->uid) &&
        (!search->test || search->test(entry, search->data)))
        g_ptr_array_add(search->found, g_steal_pointer(&entry));
}

GPtrArray *store_list_if(const Store *store, const Cid *cid, EntryTest *test, const void *data,
                         GError **err)
{
    g_autofree char *module = NULL;

    if (!cid_part_is_pattern(cid->repo) && !store_repo(store, cid->repo, err))
        return NULL;
    if (!cid_part_is_pattern(cid->module) && !store_module(store, cid->module, &module, NULL, err))
        return NULL;

    Search search = {store, test, data, g_ptr_array_new_with_free_func((GDestroyNotify)entry_free)};
    LIST_EACH (const Repo, repo, store->repos) {
        if (!cid_part_matches(cid->repo, repo->name, repo->uid))
            continue;
        if (text_equal(module, "repo"))
            offer_repo(&search, repo, cid->entry);
        else
            search_repo(&search, repo, module ? module : cid->module, cid->entry);
    }
    return search.found;
}

GPtrArray *store_list(const Store *store, const Cid *cid, GError **err)
{
    return store_list_if(store, cid, NULL, NULL, err);
}

static void explain_missing(const Store *store, const Cid *cid, GError **err)
{
    g_autoptr(Cid) any = cid_new(cid->repo, cid->module, NULL);
    g_autoptr(GPtrArray) others = store_list(store, any, NULL);
    g_autofree const char **names = g_new0(const char *, others->len + 1);
    g_autofree char *text = cid_text(cid);

    for (guint i = 0; i < others->len; i++)
        names[i] = ((Entry *)others->pdata[i])->name;

    g_autofree char *suggestion = text_suggestion(cid->entry ? cid->entry : "", "", names);
    error_set(err, CKX_NOT_FOUND, "%s not found%s", text, suggestion);
}

Entry *store_find(const Store *store, const Cid *cid, GError **err)
{
    g_autoptr(GPtrArray) found = store_list(store, cid, err);

    if (!found)
        return NULL;
    if (!found->len) {
        if (err) /* the explanation lists the whole module */
            explain_missing(store, cid, err);
        return NULL;
    }
    if (found->len > 1 && (cid_part_is_pattern(cid->entry) || cid_part_is_pattern(cid->module))) {
        g_autofree char *text = cid_text(cid);
        error_set(err, CKX_USAGE, "%s matches %u entries; name one (`ckx ls %s` lists them)", text,
                  found->len, shell_quoted(text));
        return NULL;
    }
    return g_ptr_array_steal_index(found, 0);
}

Entry *store_find_in(const Store *store, const char *module, const char *name, GError **err)
{
    g_autofree char *text =
        strchr(name, ':') ? g_strdup(name) : g_strconcat(module, ":", name, NULL);
    g_autoptr(Cid) cid = cid_parse(text, err);
    g_autoptr(Entry) entry = cid ? store_find(store, cid, err) : NULL;

    if (entry && !text_equal(entry->module, module)) {
        error_set(err, CKX_USAGE, "expected %s:NAME, not %s", module, name);
        return NULL;
    }
    return g_steal_pointer(&entry);
}
