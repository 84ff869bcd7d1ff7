#include "search/spaces.h"

#include "base/text.h"
#include "plan/space.h"
#include "store/lookup.h"

static void list_spaces(const Store *store, GError **err)
{
    g_autoptr(Cid) cid = cid_new("default", "compiler", NULL);
    g_autoptr(GPtrArray) entries = store_list(store, cid, NULL);

    error_append(err, "\nA flag starts with a dash or holds a =. The built-in spaces are:");
    for (guint i = 0; entries && i < entries->len; i++)
        error_append(err, " %s", ((Entry *)entries->pdata[i])->name);
}

/* Flags can load a plug-in into the compiler, so they need the same consent as a script. */
static cJSON *look_up(const char *name, void *data, GError **err)
{
    const Session *session = data;
    g_autoptr(Entry) entry = store_find_in(session->store, "compiler", name, err);

    if (!entry)
        list_spaces(session->store, err);
    if (!entry || !entry_meta(entry, err) ||
        (!session->options.dry_run && !entry_check_trust(entry, session->options.consent, err)))
        return NULL;

    g_autoptr(cJSON) description = entry_read_extra(entry, "desc.json");
    const cJSON *own = json_get(entry->meta, "search"),
                *ck = json_get(description, "all_compiler_flags_desc");
    if (own ? cJSON_IsArray(own) || cJSON_IsString(own) : cJSON_IsObject(ck))
        return json_copy(own ? own : ck);
    error_set(err, CKX_FAILED,
              "compiler:%s has neither a \"search\" list in its meta.json nor a readable "
              "\"all_compiler_flags_desc\" in its desc.json",
              entry->name);
    return NULL;
}

cJSON *session_space(const Session *session, GError **err)
{
    return space_read(session->plan->search, look_up, (void *)session, err);
}
