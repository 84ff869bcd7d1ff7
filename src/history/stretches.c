#include "history/stretches.h"

#include <math.h>

#include "base/text.h"
#include "plan/keys.h"
#include "table/facts.h"
#include "table/usage_facts.h"

/* Something that has had more values than this may be one that never lasts. */
#define FEW_VALUES 3
#define NIGHTS_AROUND 10
#define MACHINE_FACTS                                                                              \
    WORDS("host", "node", "model", "gpu", "cpu", "cpu count", "cpu governor", "allowed cpus",      \
          "OpenCL device")

static bool is_fleeting(guint changes, guint chances)
{
    return changes > FEW_VALUES && 2 * changes > chances;
}

static const char *text_or_none(const char *text)
{
    return text ? text : "";
}

static void merge_equal_steps(GArray *stretch)
{
    guint kept = 0;

    for (guint i = 0, count = 0; i < stretch->len; i++) {
        Observation one = *observation_at(stretch, i),
                    *last = observation_at(stretch, kept ? kept - 1 : 0);
        count = kept && one.step == last->step ? count + 1 : 1;
        if (count > 1)
            last->value += (one.value - last->value) / count;
        else
            *observation_at(stretch, kept++) = one;
    }
    g_array_set_size(stretch, kept);
}

GPtrArray *track_stretches(const Track *track)
{
    const GArray *all = track->observations;
    g_autoptr(GHashTable) machines = g_hash_table_new(NULL, NULL),
                          settings = g_hash_table_new(NULL, NULL),
                          by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *stretches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (guint i = 0; i < all->len; i++) {
        g_hash_table_add(machines, (void *)observation_at(all, i)->occasion->machine);
        g_hash_table_add(settings, (void *)observation_at(all, i)->occasion->settings);
    }

    bool by_machine = !is_fleeting(g_hash_table_size(machines), all->len),
         by_settings = !is_fleeting(g_hash_table_size(settings), all->len);
    for (guint i = 0; i < all->len; i++) {
        const Observation *one = observation_at(all, i);
        const Occasion *occasion = one->occasion;
        /* A ratio outlasts a change of machine. */
        g_autofree char *key =
            g_strjoin("\n", one->method, by_settings ? occasion->settings : "",
                      one->reference ? text_or_none(one->reference->commit) : occasion->hardware,
                      by_machine && !one->reference ? text_or_none(occasion->machine) : "", NULL);
        GArray *stretch = g_hash_table_lookup(by_key, key);
        if (!stretch) {
            stretch = list_add(&stretches, g_array_new(false, false, sizeof(Observation)));
            g_hash_table_insert(by_key, g_steal_pointer(&key), stretch);
        }
        g_array_append_val(stretch, *one);
    }
    LIST_EACH (GArray, stretch, stretches)
        merge_equal_steps(stretch);
    return stretches;
}

static const char *reference_of(const Observation *one)
{
    return one->reference ? one->reference->commit : NULL;
}

Accompaniment stretches_differ_by(const Observation *a, const Observation *b)
{
    return reference_of(a) != reference_of(b) ? WITH_REFERENCE
           : a->method != b->method || a->occasion->settings != b->occasion->settings
               ? WITH_SETTINGS
               : WITH_MACHINE;
}

char *stretch_label(const GPtrArray *stretches, guint index)
{
    const Observation *own = observation_at(stretches->pdata[index], 0),
                      *other = observation_at(stretches->pdata[index ? index - 1 : 1], 0);

    switch (stretches_differ_by(own, other)) {
    case WITH_REFERENCE:
        return own->reference
                   ? g_strdup_printf("against %.*s", SHORT_ID, text_or_none(reference_of(own)))
                   : g_strdup("with no reference");
    case WITH_SETTINGS:
        return g_strdup_printf("settings %u", index + 1);
    default:
        return g_strdup_printf("machine %u (%s)", index + 1, own->occasion->hardware);
    }
}

static bool differs(const char *label, const Occasion *a, const Occasion *b)
{
    const cJSON *before = json_get(a->facts, label), *after = json_get(b->facts, label);

    return a->facts != b->facts && (before || after) && !text_equal(label, UNSEEN_LABEL) &&
           fact_differs(label, a->facts, b->facts) &&
           !(fact_is_optional(label) && !(before && after));
}

void list_differences(const Occasion *a, const Occasion *b, GPtrArray **differences)
{
    for (int side = 0; side < 2; side++) {
        JSON_EACH (fact, a->facts == b->facts ? NULL : side ? b->facts : a->facts) {
            const char *label = fact->string;
            if (!differs(label, a, b) || (side && json_get(a->facts, label)))
                continue;

            FactDifference *difference = list_add(differences, fact_difference_new());
            *difference = (FactDifference){g_strdup(label), json_copy(json_get(a->facts, label)),
                                           json_copy(json_get(b->facts, label))};
        }
    }
}

static Accompaniment kind_of(const char *label)
{
    g_autofree char *key = g_strndup(label, strcspn(label, ". "));

    return g_strv_contains(MACHINE_FACTS, label)      ? WITH_MACHINE
           : text_equal(label, "uncommitted changes") ? WITH_UNCOMMITTED
           : plan_has_key(key)                        ? WITH_SETTINGS
                                                      : WITH_SOFTWARE;
}

static bool changes_most_nights(const char *label, const GArray *stretch, size_t from, size_t to)
{
    size_t first = from - MIN(from, NIGHTS_AROUND),
           last = MIN(to + NIGHTS_AROUND, stretch->len - 1);
    guint changes = 0;

    for (size_t i = first; i < last; i++)
        changes += differs(label, observation_at(stretch, i)->occasion,
                           observation_at(stretch, i + 1)->occasion);
    return is_fleeting(changes, (guint)(last - first));
}

Accompaniment stretch_differences(const GArray *stretch, size_t from, size_t to,
                                  GPtrArray **differences)
{
    const Occasion *a = observation_at(stretch, from)->occasion,
                   *b = observation_at(stretch, to)->occasion;
    Accompaniment weightiest = a->hardware != b->hardware ? WITH_MACHINE : WITH_NOTHING;

    list_differences(a, b, differences);
    LIST_EACH (const FactDifference, difference, *differences) {
        if (kind_of(difference->key) > weightiest &&
            !changes_most_nights(difference->key, stretch, from, to))
            weightiest = kind_of(difference->key);
    }
    return weightiest;
}
