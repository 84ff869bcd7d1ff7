#include "record/intact.h"

#include "base/fs_tree.h"
#include "base/notice.h"
#include "ck/points.h"
#include "record/experiment.h"

typedef struct {
    GHashTable *names; /* recordings' ids and points' UIDs */
    GPtrArray *reasons;
} LeftOut;

static void leave_out(LeftOut *left_out, char *name, const GError *damage)
{
    g_hash_table_add(left_out->names, name);
    if (damage)
        g_ptr_array_add(left_out->reasons, g_strdup(damage->message));
}

static void find_damaged_recordings(const Entry *experiment, LeftOut *left_out, GHashTable *own)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    LIST_EACH (const char, dir, dirs) {
        g_autoptr(Table) table = table_new();
        g_autoptr(GError) damage = NULL;
        if (!recording_read(table, NULL, dir, &damage))
            leave_out(left_out, g_path_get_basename(dir), damage);
        LIST_EACH (const TableVariant, variant, damage ? NULL : table->variants)
            g_hash_table_add(own, g_strdup(variant_point(variant)));
    }
}

/* The points of a recording that is left out must not come back as CK's own. */
static void find_damaged_points(const Entry *experiment, LeftOut *left_out, GHashTable *own)
{
    g_autoptr(GPtrArray) names = fs_list(experiment->path);

    LIST_EACH (const char, name, names) {
        g_autofree char *point = point_of_subpoint(name);
        g_autofree char *path = fs_join(experiment->path, name);
        g_autoptr(GError) damage = NULL;
        if (!point || g_hash_table_contains(own, point))
            continue;

        g_autofree char *recording = subpoint_recording(path, &damage);
        if (damage || g_hash_table_contains(left_out->names, recording))
            leave_out(left_out, g_steal_pointer(&point), damage);
    }
}

Table *experiment_read_intact(Entry *experiment, const char *which, GError **err)
{
    g_autoptr(GError) failure = NULL;
    Table *table = experiment_read(experiment, which, &failure);

    if (table)
        return table;

    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cid = entry_cid(experiment);
    LeftOut left_out = {names, reasons};
    find_damaged_recordings(experiment, &left_out, own);
    find_damaged_points(experiment, &left_out, own);
    table = reasons->len ? experiment_read_except(experiment, which, names, NULL) : NULL;
    for (guint i = 0; table && i < reasons->len; i++)
        warn("a damaged part of %s is left out: %s", cid, (char *)reasons->pdata[i]);
    if (!table)
        g_propagate_error(err, g_steal_pointer(&failure));
    return table;
}
