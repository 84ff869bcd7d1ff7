#include "table/pool.h"

#include "base/json_print.h"
#include "base/text.h"
#include "plan/variant.h"
#include "table/cases.h"
#include "table/shards.h"
#include "table/usage_facts.h"

/* A choice that varies inside a recording is some factor's doing, and explains nothing more. */
static bool differs_only_between_recordings(const Table *table, const char *key)
{
    bool differs = false;

    for (guint i = 1; i < table->variants->len; i++) {
        const TableVariant *before = table_variant(table, i - 1),
                           *variant = table_variant(table, i);
        if (text_equal(json_text_or(before->choices, key, ""),
                       json_text_or(variant->choices, key, "")))
            continue;
        if (before->recording->invocation == variant->recording->invocation)
            return false;
        differs = true;
    }
    return differs;
}

/* Gives every variant every factor, taking a level that it lacks from its choices. */
static void spread_factors(Table *table, const GPtrArray *names)
{
    LIST_EACH (TableVariant, variant, table->variants) {
        cJSON *factors = cJSON_CreateObject();
        LIST_EACH (const char, name, names) {
            const char *chosen = json_text_or(variant->choices, name, "");
            g_autofree char *level = text_compose(json_text_or(variant->factors, name, chosen));
            json_set_new(factors, name, cJSON_CreateString(level));
        }
        cJSON_Delete(variant->factors);
        variant->factors = factors;

        g_autofree char *plain = variant->name;
        variant->name = variant_name(factors, plain);
    }
}

static void move_columns(Columns *into, const Columns *from, guint offset)
{
    LIST_EACH (const char, name, from->names) {
        const GArray *column = columns_find(from, name);
        for (guint row = 0; row < column->len; row++) {
            double value = g_array_index(column, double, row);
            columns_set(into, name, offset + row, value_was_not_finite(value) ? INFINITY : value);
        }
    }
}

static void move_logged(TableVariant *into, const TableVariant *from, const char *metric)
{
    GArray *column = into->logged ? (GArray *)columns_find(into->logged, metric) : NULL;
    const GArray *more = variant_logged(from, metric);
    const double missing = NAN;

    while (column && column->len < into->rows->len)
        g_array_append_val(column, missing);
    if (column)
        g_array_append_vals(column, more->data, more->len);
}

/* What speaks against some of the runs speaks against all that they are pooled with. */
static void keep_doubts(TableVariant *into, const TableVariant *from)
{
    const VariantDescription *other = from->description;

    if (other->doubts)
        json_merge(json_object_at(&into->description->doubts), other->doubts);
    JSON_EACH (units, other->units) {
        JSON_EACH (unit, units->string ? units : NULL)
            variant_note_unit(into, units->string, cJSON_GetStringValue(unit));
    }
    if (!into->rows->len && !into->description->usage)
        into->description->usage = struct_copy(&usage_type, other->usage);
    if (other->output)
        variant_note_output(into, other->output);
    into->failures_left_out += from->failures_left_out;
}

static void absorb(TableVariant *into, const TableVariant *from)
{
    guint offset = into->rows->len;

    keep_doubts(into, from);
    LIST_EACH (const char, metric, from->metrics.names)
        move_logged(into, from, metric);
    g_array_append_vals(into->rows, from->rows->data, from->rows->len);
    for (guint row = 0; row < list_length(from->cases); row++)
        variant_add_cases(into, offset + row, variant_cases(from, row));
    move_columns(&into->metrics, &from->metrics, offset);
    move_columns(&into->parts, &from->parts, offset);
    for (guint i = 0; i < from->series->len; i++) {
        Series series = g_array_index(from->series, Series, i);
        series.row += offset;
        g_array_ref(series.values);
        g_array_append_val(into->series, series);
    }
}

/* Older records and imports have no usage, and go by their identity alone. */
static bool ran_the_same(const TableVariant *a, const TableVariant *b)
{
    const Usage *first = a->description->usage, *second = b->description->usage;

    return text_equal(a->description->identity, b->description->identity) &&
           (!(first || second) || !a->rows->len || !b->rows->len || usage_is_same(first, second));
}

/* True if two variants have the same levels but are not the same thing. */
static bool has_false_twins(const Table *table)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (TableVariant, variant, table->variants) {
        char *levels = json_print(variant->factors, JSON_COMPACT);
        const TableVariant *twin = g_hash_table_lookup(seen, levels);
        g_hash_table_insert(seen, levels, twin && !variant->rows->len ? (void *)twin : variant);
        if (twin && !ran_the_same(twin, variant))
            return true;
    }
    return false;
}

/* What the pooled variants do not all share no longer describes them. */
static void keep_common(cJSON *object, const cJSON *other)
{
    for (cJSON *member = json_first(object), *next; member; member = next) {
        next = member->next;
        if (!g_strv_contains(WORDS("doubts", "units", "output"), member->string) &&
            !json_equal(member, json_get(other, member->string)))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

static void keep_common_description(TableVariant *variant, const VariantDescription *description)
{
    g_autoptr(cJSON) own = description_json(variant->description),
                     other = description_json(description);

    keep_common(own, other);
    description_free(variant->description);
    variant->description = description_read(own);
    variant->description->pooled = true;
}

/* Variants with the same levels become one. Unless they are `alike`, it is marked as pooled. */
static void pool_twins(Table *table, bool alike)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint kept = 0;

    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table_variant(table, i);
        g_autofree char *levels = json_print(variant->factors, JSON_COMPACT);
        TableVariant *twin = g_hash_table_lookup(seen, levels);
        if (twin && !alike) {
            keep_common(twin->choices, variant->choices);
            keep_common_description(twin, variant->description);
        }
        if (twin) {
            absorb(twin, variant);
            continue;
        }
        g_hash_table_insert(seen, g_steal_pointer(&levels), variant);
        table->variants->pdata[i] = table->variants->pdata[kept];
        table->variants->pdata[kept++] = variant;
    }
    g_ptr_array_set_size(table->variants, (gint)kept);
}

static int in_planned_order(const void *left, const void *right)
{
    const TableVariant *a = *(TableVariant *const *)left, *b = *(TableVariant *const *)right;
    int first = a->description->number, second = b->description->number;

    return a->recording->invocation != b->recording->invocation
               ? a->recording->invocation - b->recording->invocation
               : (first > second) - (first < second);
}

/* Tasks repeat a baseline. It becomes one variant again, whose rows still pair only in their task.
 */
static void join_shards(Table *table)
{
    guint kept = 0;

    g_ptr_array_sort(table->variants, in_planned_order);
    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table_variant(table, i),
                     *last = kept ? table_variant(table, kept - 1) : NULL;
        if (last && last->recording != variant->recording && !in_planned_order(&last, &variant) &&
            json_equal(last->factors, variant->factors)) {
            absorb(last, variant);
            continue;
        }
        table->variants->pdata[i] = table->variants->pdata[kept];
        table->variants->pdata[kept++] = variant;
    }
    g_ptr_array_set_size(table->variants, (gint)kept);
}

void table_settle(Table *table)
{
    if (shards_add_notes(table))
        join_shards(table);
    if (table->recordings->len < 2)
        return;

    g_autoptr(GPtrArray) names = table_factor_names(table);
    g_autoptr(GHashTable) examined = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (TableVariant, variant, table->variants) {
        JSON_EACH (choice, variant->choices) {
            if (g_hash_table_add(examined, choice->string) &&
                differs_only_between_recordings(table, choice->string))
                texts_add_unique(&names, choice->string);
        }
    }
    spread_factors(table, names);
    if (has_false_twins(table)) {
        table->by_recording = !list_has_text(names, "recording");

        const char *name = table->by_recording ? "recording" : "ckx.recording";
        LIST_EACH (TableVariant, variant, table->variants)
            json_set_format(variant->factors, name, "%d", variant->recording->invocation + 1);
        texts_add_unique(&names, name);
        spread_factors(table, names);
    }
    pool_twins(table, true);
}

void table_group(Table *table, const GPtrArray *factors)
{
    table->by_entry = table->by_entry && list_has_text(factors, "experiment");
    spread_factors(table, factors);
    pool_twins(table, false);
}

void table_drop_unused_recordings(Table *table)
{
    g_autofree bool *used = g_new0(bool, table->recordings->len);
    guint kept = 0;

    LIST_EACH (const TableVariant, variant, table->variants) {
        used[variant->recording->index] = true;
        for (guint i = 0; i < variant->rows->len; i++)
            used[variant_row(variant, i)->recording->index] = true;
    }
    for (guint i = 0; i < table->recordings->len; i++) {
        Recording *recording = table->recordings->pdata[i];
        if (!used[i])
            continue;
        recording->index = (int)kept;
        table->recordings->pdata[i] = table->recordings->pdata[kept];
        table->recordings->pdata[kept++] = recording;
    }
    g_ptr_array_set_size(table->recordings, (gint)kept);
}

static void move_variant(Table *into, TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        Row *row = variant_row(variant, i);
        row->point = table_intern(into, row->point);
        row->reason = table_intern(into, row->reason);
    }
    for (guint i = 0; i < variant->series->len; i++) {
        Series *series = &g_array_index(variant->series, Series, i);
        series->metric = table_intern(into, series->metric);
    }
    g_ptr_array_add(into->variants, variant);
}

Table *table_combine(GPtrArray *tables, const char *const *levels)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Table *combined = table_new();

    combined->by_entry = true;
    g_ptr_array_add(names, g_strdup("experiment"));
    for (guint t = 0; t < tables->len; t++) {
        Table *table = tables->pdata[t];
        combined->by_recording = combined->by_recording || table->by_recording;
        for (guint i = 0; i < table->variants->len; i++) {
            cJSON *factors = table_variant(table, i)->factors;
            json_set_copy(factors, "factor.experiment", json_get(factors, "experiment"));
            json_set_text(factors, "experiment", levels[t]);
            JSON_EACH (factor, factors)
                texts_add_unique(&names, factor->string);
            move_variant(combined, g_steal_pointer(&table->variants->pdata[i]));
        }
        while (table->recordings->len) {
            Recording *recording = g_ptr_array_steal_index(table->recordings, 0);
            recording->index = (int)combined->recordings->len;
            g_ptr_array_add(combined->recordings, recording);
        }
    }
    spread_factors(combined, names);
    return combined;
}
