#include "history/confirmations.h"

#include <unistd.h>

#include "base/text.h"
#include "store/edit.h"

const StructType confirmations_type =
    STRUCT_TYPE(Confirmations, {FIELD_LIST(Confirmations, confirmations, confirmation_type)});

static Cid *cid_in(const Repo *repo, const Entry *experiment)
{
    g_autofree char *name = g_strconcat(experiment->name, "-confirmed", NULL);
    return cid_new(repo->name, "experiment", name);
}

Cid *confirmations_cid(const Entry *experiment)
{
    const Repo *repo = experiment->repo;
    bool is_ours = !repo->built_in && repo_is_trusted(repo) && access(repo->path, W_OK) == 0;

    return cid_in(is_ours ? repo : experiment->store->local, experiment);
}

static void load_into(Confirmations *all, const Store *store, const Cid *cid)
{
    g_autoptr(Entry) entry = store_find(store, cid, NULL);
    g_autoptr(Confirmations) stored = confirmations_read(entry ? entry_meta(entry, NULL) : NULL);

    LIST_EACH (const Confirmation, one, stored->confirmations) {
        if (one->before && one->after)
            list_add(&all->confirmations, struct_copy(&confirmation_type, one));
    }
}

Confirmations *confirmations_load(const Entry *experiment)
{
    Confirmations *all = confirmations_new();
    g_autoptr(Cid) beside = cid_in(experiment->repo, experiment),
                   own = confirmations_cid(experiment);

    load_into(all, experiment->store, beside);
    if (!text_equal(beside->repo, own->repo))
        load_into(all, experiment->store, own);
    return all;
}

bool confirmations_add(const Entry *experiment, const Confirmation *confirmation, GError **err)
{
    g_autoptr(Cid) cid = confirmations_cid(experiment);
    g_autoptr(Entry) entry = store_find(experiment->store, cid, err);

    if (!entry || !entry_meta(entry, err))
        return false;

    g_autoptr(Confirmations) all = confirmations_read(entry->meta);
    list_add(&all->confirmations, struct_copy(&confirmation_type, confirmation));

    g_autoptr(cJSON) changes = confirmations_json(all);
    return entry_update(entry, changes, NULL, false, err);
}

const Confirmation *confirmation_of(const GPtrArray *confirmations, const HistoryStep *step)
{
    const Confirmation *latest = NULL;

    LIST_EACH (const Confirmation, one, step->commits ? confirmations : NULL) {
        if (text_equal(one->metric, step->metric) && text_equal(one->variant, step->variant) &&
            text_equal(one->found_before, cJSON_GetStringValue(step->before)) &&
            text_equal(one->found_after, cJSON_GetStringValue(step->after)))
            latest = one;
    }
    return latest;
}
