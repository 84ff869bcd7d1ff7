#include "probe/cpu/means.h"

#include <string.h>

#include "record/profile.h"

static void mean_profile_free(void *profile)
{
    g_tree_unref(((MeanProfile *)profile)->stacks);
    g_free(profile);
}

static int compare_texts(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static void add_stack(const char *text, double seconds, void *data)
{
    const MeanProfile *profile = data;
    g_auto(GStrv) names = g_strsplit(text, ";", -1);

    for (char **name = names; *name; name++)
        frame_unmark(*name);

    g_autofree char *plain = g_strjoinv(";", names);
    double *mean = g_tree_lookup(profile->stacks, plain);
    if (!mean)
        g_tree_insert(profile->stacks, g_steal_pointer(&plain), mean = g_new0(double, 1));
    *mean += seconds / profile->runs;
}

GPtrArray *mean_profiles(const TracedRuns *found, GError **err)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(mean_profile_free);
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);

    for (guint first = 0, end; first < found->runs->len; first = end) {
        end = traced_runs_end_of_variant(found, first);

        MeanProfile *profile = list_add(&profiles, g_new(MeanProfile, 1));
        *profile = (MeanProfile){runs[first].variant, (int)(end - first),
                                 g_tree_new_full(compare_texts, NULL, g_free, g_free)};
        for (guint i = first; i < end; i++) {
            if (runs[i].path && !profile_read(runs[i].path, add_stack, profile, err))
                return NULL;
        }
    }
    return g_steal_pointer(&profiles);
}
