#include "build/borrowed.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_print.h"
#include "build/sources.h"

static void borrowed_free(void *data)
{
    Borrowed *borrowed = data;

    g_free(borrowed->cid);
    g_clear_pointer(&borrowed->entry, entry_free);
    g_clear_error(&borrowed->absence);
    cJSON_Delete(borrowed->sources);
    g_free(borrowed->folder);
    g_free(borrowed);
}

/* A name without a module is a program's. */
static Entry *find_entry(const Store *store, const char *name, GError **err)
{
    if (!strchr(name, ':'))
        return store_find_in(store, "program", name, err);

    g_autoptr(Cid) cid = cid_parse(name, err);
    return cid ? store_find(store, cid, err) : NULL;
}

static bool add(const Store *store, const char *cid, GPtrArray *all, GError **err)
{
    Borrowed *borrowed = g_new0(Borrowed, 1);

    g_ptr_array_add(all, borrowed);
    borrowed->cid = g_strdup(cid);
    borrowed->entry = find_entry(store, cid, &borrowed->absence);
    if (!borrowed->entry)
        return true;
    borrowed->folder = fs_join(".borrowed", borrowed->entry->module, borrowed->entry->name);
    borrowed->sources = sources_digest(borrowed->entry, err);
    return borrowed->sources != NULL;
}

GPtrArray *borrowed_find(const Store *store, const cJSON *meta, GError **err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(borrowed_free);
    g_autofree char *text = json_print(meta, JSON_COMPACT);

    for (const char *at = text; (at = strstr(at, "$#" BORROW_MARK));) {
        at += strlen("$#" BORROW_MARK);

        g_autofree char *cid = g_strndup(at, strcspn(at, "}\""));
        if (!list_find(all, cid) && !add(store, cid, all, err))
            return NULL;
    }
    return g_steal_pointer(&all);
}

void borrowed_add_to_key(const GPtrArray *all, CacheKey *key)
{
    LIST_EACH (Borrowed, borrowed, all) {
        if (!borrowed->entry)
            continue;
        json_set_copy(json_object_at(&key->borrowed), borrowed->folder, borrowed->sources);
        key_add_executables(key, borrowed->entry, borrowed->sources);
    }
}

bool borrowed_copy(const GPtrArray *all, const char *program_copy, GError **err)
{
    LIST_EACH (Borrowed, borrowed, all) {
        g_autofree char *to = borrowed->entry ? fs_join(program_copy, borrowed->folder) : NULL;
        if (to && !(fs_remove_tree(to, err) &&
                    sources_copy(borrowed->entry->path, borrowed->sources, to, err)))
            return false;
    }
    return true;
}
