#include "probe/cpu/export.h"

#include <math.h>

#include "base/json_print.h"
#include "base/words.h"
#include "probe/cpu/means.h"
#include "record/profile.h"

static double microseconds_of(GTreeNode *stack)
{
    return round(*(double *)g_tree_node_value(stack) * 1e6);
}

bool cpu_write_folded(const TracedRuns *found, FILE *out, GError **err)
{
    g_autoptr(GPtrArray) profiles = mean_profiles(found, err);

    LIST_EACH (const MeanProfile, profile, profiles) {
        g_autofree char *root = g_strdelimit(text_printable(profile->variant, false), ";", ',');
        for (GTreeNode *node = g_tree_node_first(profile->stacks); node;
             node = g_tree_node_next(node)) {
            if (profiles->len > 1)
                fprintf(out, "%s;", root);
            fprintf(out, "%s %.0f\n", (const char *)g_tree_node_key(node), microseconds_of(node));
        }
    }
    return profiles != NULL;
}

static cJSON *numbers_of_frames(const char *stack, GHashTable *numbers, cJSON *frames)
{
    g_auto(GStrv) names = g_strsplit(stack, ";", -1);
    cJSON *list = cJSON_CreateArray();

    WORDS_EACH (name, names) {
        if (!g_hash_table_contains(numbers, name)) {
            g_hash_table_insert(numbers, g_strdup(name),
                                GUINT_TO_POINTER(g_hash_table_size(numbers)));
            json_set_text(json_push_object(frames), "name", name);
        }
        json_push(list, cJSON_CreateNumber(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name))));
    }
    return list;
}

bool cpu_write_speedscope(const TracedRuns *found, FILE *out, GError **err)
{
    g_autoptr(GPtrArray) profiles = mean_profiles(found, err);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(cJSON) frames = cJSON_CreateArray(), list = cJSON_CreateArray();

    if (!profiles)
        return false;
    LIST_EACH (const MeanProfile, profile, profiles) {
        cJSON *item = json_push_object(list), *samples = json_list_in(item, "samples"),
              *weights = json_list_in(item, "weights");
        double total = 0;
        for (GTreeNode *node = g_tree_node_first(profile->stacks); node;
             node = g_tree_node_next(node)) {
            json_push(samples, numbers_of_frames(g_tree_node_key(node), numbers, frames));
            json_push(weights, cJSON_CreateNumber(microseconds_of(node)));
            total += microseconds_of(node);
        }
        json_set_text(item, "type", "sampled");
        json_set_text(item, "name", profile->variant);
        json_set_text(item, "unit", "microseconds");
        json_set_number(item, "startValue", 0);
        json_set_number(item, "endValue", total);
    }

    g_autofree char *frames_text = json_print(frames, JSON_COMPACT),
                    *list_text = json_print(list, JSON_COMPACT);
    fprintf(out, SPEEDSCOPE_FIRST_LINE "\n\"shared\": {\"frames\": %s},\n\"profiles\": %s}\n",
            frames_text, list_text);
    return true;
}
