#include "analysis/values.h"

#include "stats/blocks.h"

GArray *counted_values(const TableVariant *variant, const Columns *columns, const char *name)
{
    const GArray *column = columns_find(columns, name);
    guint length = column ? column->len : 0, count = 0;
    GArray *values = g_array_set_size(g_array_new(false, false, sizeof(double)), length);

    for (guint i = 0; i < length; i++) {
        double value = g_array_index(column, double, i);
        if (row_counts(variant_row(variant, i)) && !isnan(value))
            g_array_index(values, double, count++) = value;
    }
    return g_array_set_size(values, count);
}

/* Recordings with one seed have the same layouts, and others get numbers of their own. */
static int layout_number(const Row *row)
{
    int seed = MAX(row->recording->header->seed, 0) % (G_MAXINT / PLAN_MAX_LAYOUTS - 1);
    return row->layout ? (int)row->layout + seed * PLAN_MAX_LAYOUTS : 0;
}

static void add_layout(GArray **layouts, int layout)
{
    if (!layout)
        g_clear_pointer(layouts, g_array_unref);
    else if (*layouts)
        g_array_append_val(*layouts, layout);
}

GArray *counted_layouts(const TableVariant *variant, const char *metric)
{
    const GArray *column =
        variant->recording->header->layouts ? columns_find(&variant->metrics, metric) : NULL;
    GArray *layouts = column ? g_array_new(false, false, sizeof(int)) : NULL;

    for (guint i = 0; layouts && i < column->len; i++) {
        if (row_counts(variant_row(variant, i)) && !isnan(g_array_index(column, double, i)))
            add_layout(&layouts, layout_number(variant_row(variant, i)));
    }
    if (layouts && !layouts->len)
        g_clear_pointer(&layouts, g_array_unref);
    return layouts;
}

double variant_mean(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    g_autoptr(GArray) layouts = counted_layouts(variant, metric);

    return layouts ? mean_over_layouts(sample_of(values), layouts_of(layouts), 0.95).value
                   : sample_mean(sample_of(values));
}

double variant_median(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    return sample_median(sample_of(values));
}

double row_cpu_seconds(const TableVariant *variant, guint row)
{
    return columns_get(&variant->metrics, "user_time", row) +
           columns_get(&variant->metrics, "system_time", row);
}

RowStatus variant_status(const TableVariant *variant, const char **reason)
{
    RowStatus worst = ROW_OK;

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        if (row->status > worst) {
            worst = row->status;
            if (reason)
                *reason = row->reason;
        }
    }
    return worst;
}

bool variants_share_rounds(const TableVariant *a, const TableVariant *b)
{
    for (guint i = 0, j = 0;
         variant_has_rounds(a) && variant_has_rounds(b) && i < a->rows->len && j < b->rows->len;) {
        int order = variant_row(a, i)->recording->index - variant_row(b, j)->recording->index;
        if (!order)
            return true;
        i += order < 0;
        j += order > 0;
    }
    return false;
}

void samples_clear(Samples *samples)
{
    g_array_unref(samples->baseline);
    g_array_unref(samples->candidate);
    g_clear_pointer(&samples->layouts, g_array_unref);
    g_clear_pointer(&samples->duets, g_array_unref);
}

static int compare_rounds(const Row *a, const Row *b)
{
    return a->recording != b->recording ? a->recording->index - b->recording->index
                                        : a->round - b->round;
}

/* The first row from there on that counts and has a value; else the column's length. */
static guint next_usable(const TableVariant *variant, const GArray *column, guint from)
{
    while (from < column->len &&
           !(row_counts(variant_row(variant, from)) && !isnan(g_array_index(column, double, from))))
        from++;
    return from;
}

static bool next_in_columns(const TableVariant *a, const TableVariant *b, const GArray *column_a,
                            const GArray *column_b, guint *i, guint *j)
{
    while ((*i = next_usable(a, column_a, *i)) < column_a->len &&
           (*j = next_usable(b, column_b, *j)) < column_b->len) {
        int order = compare_rounds(variant_row(a, *i), variant_row(b, *j));
        if (!order)
            return true;
        ++*(order < 0 ? i : j);
    }
    return false;
}

bool next_pair(const TableVariant *a, const TableVariant *b, const char *metric, guint *i, guint *j)
{
    return next_in_columns(a, b, columns_find(&a->metrics, metric),
                           columns_find(&b->metrics, metric), i, j);
}

Samples take_samples(const TableVariant *a, const TableVariant *b, const char *metric)
{
    const GArray *column_a = columns_find(&a->metrics, metric),
                 *column_b = columns_find(&b->metrics, metric);
    Samples pairs = {g_array_new(false, false, sizeof(double)),
                     g_array_new(false, false, sizeof(double)), true,
                     a->recording->header->layouts ? g_array_new(false, false, sizeof(int)) : NULL,
                     a->recording->header->duet ? g_array_new(false, false, sizeof(bool)) : NULL};
    bool pairable = column_a && column_b && variant_has_rounds(a) && variant_has_rounds(b);

    for (guint i = 0, j = 0; pairable && next_in_columns(a, b, column_a, column_b, &i, &j);
         i++, j++) {
        g_array_append_val(pairs.baseline, g_array_index(column_a, double, i));
        g_array_append_val(pairs.candidate, g_array_index(column_b, double, j));
        add_layout(&pairs.layouts,
                   MAX(layout_number(variant_row(a, i)), layout_number(variant_row(b, j))));
        if (pairs.duets)
            g_array_append_vals(pairs.duets,
                                &(bool){variant_row(a, i)->duet && variant_row(b, j)->duet}, 1);
    }
    if (pairs.baseline->len)
        return pairs;
    samples_clear(&pairs);
    return (Samples){counted_values(a, &a->metrics, metric), counted_values(b, &b->metrics, metric),
                     false, NULL, NULL};
}

GHashTable *plan_cache_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)plan_free);
}

const Plan *plan_of_recording(GHashTable *read, const Recording *recording)
{
    Plan *plan = g_hash_table_lookup(read, recording);

    if (!plan)
        g_hash_table_insert(read, (void *)recording, plan = plan_read(recording->header->plan));
    return plan;
}
