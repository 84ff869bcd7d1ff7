#include "analysis/layouts.h"

#include <math.h>

#include "base/text.h"
#include "stats/blocks.h"
#include "stats/distribution.h"

/* The part of an interval's width that more rounds in the same layouts must be able to take away.
 */
#define WORTHWHILE_GAIN 0.5

/* A digest of what stayed in one layout, and why it did; NULL if nothing did. */
static const char *fixed_code(const TableVariant *variant, const char **reason)
{
    const VariantDescription *description = variant->description;
    const LayoutInfo *info = description->layouts;
    g_autoptr(GArray) layouts = counted_layouts(variant, "execution_time");

    if (!info) {
        *reason = "they were recorded in one layout each";
        return description->compile ? description->compile->binary_sha256
               : description->built ? description->built->code
                                    : NULL;
    }
    *reason = info->reason ? info->reason
              : layouts    ? NULL
                           : "something other than the build wrote the binary between the runs";
    return layouts ? info->fixed : info->code;
}

static char *why_only_these_binaries(const TableVariant *a, const TableVariant *b)
{
    const LayoutInfo *first = a->description->layouts, *second = b->description->layouts;
    const char *reason_a, *reason_b, *fixed_a = fixed_code(a, &reason_a),
                                     *fixed_b = fixed_code(b, &reason_b);

    if (text_equal(fixed_a, fixed_b) ||
        (first && second && text_equal(first->code, second->code)) || (!first && !fixed_a) ||
        (!second && !fixed_b))
        return NULL;
    return g_strdup(fixed_b && reason_b ? reason_b : reason_a);
}

static double effect_on(const TableVariant *variant, const char *metric, int *count)
{
    g_autoptr(GArray) layouts = counted_layouts(variant, metric);

    *count = MIN(*count, layouts ? (int)count_layouts(layouts_of(layouts), layouts->len) : 0);
    if (!layouts)
        return NAN;

    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    double effect = layout_effect(sample_of(values), layouts_of(layouts));
    const Row *last = variant_row(variant, variant->rows->len - 1);

    /* Another seed takes the places in another order, which hides what they do. */
    return effect == 0 && last->recording->header->seed != variant->recording->header->seed
               ? NAN
               : effect;
}

/* Whether the runs' own noise is the smaller part of the interval. */
static bool is_held_up_by_layouts(const Samples *samples, const Comparison *comparison)
{
    guint count = samples->baseline->len;
    double sum = 0, pairs = 0;
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autofree double *ratios = g_new(double, count);

    for (guint i = 0; i < count; i++) {
        void *layout = GINT_TO_POINTER(g_array_index(samples->layouts, int, i));
        const double *before = g_hash_table_lookup(latest, layout);
        ratios[i] = log(g_array_index(samples->candidate, double, i) /
                        g_array_index(samples->baseline, double, i));
        sum += before ? pow(ratios[i] - *before, 2) / 2 : 0;
        pairs += before != NULL;
        g_hash_table_insert(latest, layout, &ratios[i]);
    }
    return pairs > 1 && t_critical(comparison->confidence, pairs) * sqrt(sum / pairs / count) <
                            WORTHWHILE_GAIN * log(comparison->ratio.high / comparison->ratio.value);
}

void note_layouts(Comparison *comparison, const TableVariant *a, const TableVariant *b,
                  const Samples *samples)
{
    int count = G_MAXINT;
    double first = effect_on(a, comparison->metric, &count),
           second = effect_on(b, comparison->metric, &count);

    comparison->only_these_binaries = why_only_these_binaries(a, b);
    if (comparison->only_these_binaries || !count)
        return;
    comparison->layouts = count;
    comparison->layout_effect = fmax(first, second);
    comparison->needs_more_layouts = !isnan(comparison->more_rounds) && samples->layouts &&
                                     is_held_up_by_layouts(samples, comparison);
    if (comparison->needs_more_layouts)
        comparison->more_rounds = NAN;
}
