#include "table/table.h"

#include "base/text.h"

#define MOST_UNITS_NOTED 4

static void recording_free(void *data)
{
    Recording *recording = data;

    g_free(recording->experiment);
    g_free(recording->entry_dir);
    header_free(recording->header);
    recording_outcome_free(recording->outcome);
    g_free(recording);
}

static void series_clear(void *data)
{
    g_array_unref(((Series *)data)->values);
}

static void variant_free(void *data)
{
    TableVariant *variant = data;

    if (!variant)
        return;
    g_free(variant->name);
    cJSON_Delete(variant->factors);
    cJSON_Delete(variant->choices);
    description_free(variant->description);
    g_array_unref(variant->rows);
    columns_clear(&variant->metrics);
    columns_clear(&variant->parts);
    if (variant->logged)
        columns_clear(variant->logged);
    g_free(variant->logged);
    g_array_unref(variant->series);
    g_clear_pointer(&variant->cases, g_ptr_array_unref);
    g_free(variant);
}

Table *table_new(void)
{
    Table *table = g_new0(Table, 1);

    table->recordings = g_ptr_array_new_with_free_func(recording_free);
    table->variants = g_ptr_array_new_with_free_func(variant_free);
    table->strings = g_string_chunk_new(4096);
    return table;
}

void table_free(Table *table)
{
    g_clear_pointer(&table->choosing, table_free);
    g_clear_pointer(&table->case_factors, g_ptr_array_unref);
    g_ptr_array_unref(table->variants);
    g_ptr_array_unref(table->recordings);
    g_string_chunk_free(table->strings);
    g_free(table);
}

const char *table_intern(Table *table, const char *text)
{
    return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

Recording *table_take_recording(Table *table, const char *experiment, RecordingHeader *header)
{
    g_autoptr(GPtrArray) variants = g_steal_pointer(&header->variants);
    Recording *recording = g_new(Recording, 1);

    *recording = (Recording){
        .experiment = g_strdup(experiment), .header = header, .index = (int)table->recordings->len};
    if (table->recordings->len) {
        const Recording *before = table_recording(table, table->recordings->len - 1);
        const char *whole = recording_shard_of(recording);
        recording->invocation =
            before->invocation + !(whole && text_equal(whole, recording_shard_of(before)));
    }
    g_ptr_array_add(table->recordings, recording);
    if (variants)
        g_ptr_array_set_free_func(variants, NULL);
    LIST_EACH (VariantDescription, description, variants)
        table_take_variant(table, recording, description);
    return recording;
}

/* Records come from anywhere, and all that follows relies on these being objects of text. */
static cJSON *take_text_map(cJSON **member)
{
    cJSON *map = json_object_at(member);

    for (cJSON *item = map->child, *next; item; item = next) {
        next = item->next;
        if (cJSON_IsString(item))
            continue;

        g_autofree char *text = json_scalar_text(item);
        if (text) {
            cJSON *as_text = cJSON_CreateString(text);
            as_text->string = g_steal_pointer(&item->string);
            cJSON_ReplaceItemViaPointer(map, item, as_text);
        } else {
            cJSON_Delete(cJSON_DetachItemViaPointer(map, item));
        }
    }
    return g_steal_pointer(member);
}

TableVariant *table_take_variant(Table *table, const Recording *recording,
                                 VariantDescription *description)
{
    TableVariant *variant = g_new(TableVariant, 1);

    *variant = (TableVariant){.name = description->name ? g_steal_pointer(&description->name)
                                                        : g_strdup(""),
                              .recording = recording,
                              .factors = take_text_map(&description->factors),
                              .choices = take_text_map(&description->choices),
                              .description = description,
                              .rows = g_array_new(false, false, sizeof(Row)),
                              .metrics = columns_new(),
                              .parts = columns_new(),
                              .series = g_array_new(false, false, sizeof(Series))};
    g_array_set_clear_func(variant->series, series_clear);
    g_ptr_array_add(table->variants, variant);
    return variant;
}

VariantDescription *variant_describe(const TableVariant *variant)
{
    VariantDescription whole = *variant->description;

    whole.name = variant->name;
    whole.factors = variant->factors;
    whole.choices = variant->choices;
    return struct_copy(&description_type, &whole);
}

guint variant_add_row(TableVariant *variant, Row row)
{
    if (variant->rows->len && variant_row(variant, variant->rows->len - 1)->point != row.point)
        variant->counted[0] = variant->counted[1] = 0;
    row.repetition = variant->counted[row.warmup]++;
    g_array_append_val(variant->rows, row);
    return variant->rows->len - 1;
}

void variant_note_unit(TableVariant *variant, const char *metric, const char *unit)
{
    cJSON *units = json_list_in(json_object_at(&variant->description->units), metric);

    if (unit && json_length(units) < MOST_UNITS_NOTED)
        json_push_unique(units, unit);
}

void variant_note_output(TableVariant *variant, const char *digest)
{
    char **known = &variant->description->output;

    if (text_equal(*known, digest) || text_equal(*known, OUTPUT_VARIES))
        return;

    g_autofree char *before = *known;
    *known = g_strdup(before ? OUTPUT_VARIES : digest);
}

static const char *const reading_names[] = {NULL, "at_end", "per_step", "clock"};

GArray *variant_derive(TableVariant *variant, const char *metric, MetricReading reading)
{
    GArray *column = (GArray *)columns_find(&variant->metrics, metric);

    if (!variant->logged)
        *(variant->logged = g_new(Columns, 1)) = columns_new();
    columns_add(variant->logged, metric, g_array_copy(column));
    json_set_text(json_object_at(&variant->description->readings), metric, reading_names[reading]);
    for (guint row = 0; row < column->len; row++)
        g_array_index(column, double, row) = NAN;
    return column;
}

MetricReading variant_reading(const TableVariant *variant, const char *metric)
{
    const char *name = variant->logged ? json_text(variant->description->readings, metric) : NULL;
    MetricReading reading = READ_CLOCK;

    while (reading != READ_AS_IS && !text_equal(name, reading_names[reading]))
        reading--;
    return reading;
}

const GArray *variant_logged(const TableVariant *variant, const char *metric)
{
    const GArray *logged = variant->logged ? columns_find(variant->logged, metric) : NULL;
    return logged ? logged : columns_find(&variant->metrics, metric);
}

size_t variant_gaps(const TableVariant *variant)
{
    return variant->metrics.gaps + variant->parts.gaps;
}

bool table_count_gaps(Table *table, size_t more, GError **err)
{
    return (table->gaps += more) <= TABLE_MAX_GAPS ||
           fail(err,
                "its runs have such different metrics that more than %d cells would be empty, "
                "which is the limit",
                TABLE_MAX_GAPS);
}

bool table_check_gaps(Table *table, GError **err)
{
    table->gaps = 0;
    LIST_EACH (TableVariant, variant, table->variants) {
        if (!table_count_gaps(table, variant_gaps(variant), err))
            return false;
    }
    return true;
}

void variant_keep_rows(TableVariant *variant, const bool *kept)
{
    g_autoptr(GArray) before = variant->series;
    guint count = 0, next = 0;

    variant->series = g_array_new(false, false, sizeof(Series));
    g_array_set_clear_func(variant->series, series_clear);
    for (guint row = 0; row < variant->rows->len; row++) {
        for (; next < before->len && g_array_index(before, Series, next).row == row; next++) {
            Series series = g_array_index(before, Series, next);
            if (kept[row])
                g_array_append_vals(variant->series,
                                    &(Series){series.metric, count, g_array_ref(series.values)}, 1);
        }
        if (kept[row])
            *variant_row(variant, count++) = *variant_row(variant, row);
    }
    g_array_set_size(variant->rows, count);
    columns_keep_rows(&variant->metrics, kept);
    columns_keep_rows(&variant->parts, kept);
    if (variant->logged)
        columns_keep_rows(variant->logged, kept);
}

GArray *variant_add_series(TableVariant *variant, const char *metric, guint row)
{
    Series series = {metric, row, g_array_new(false, false, sizeof(double))};

    g_array_append_val(variant->series, series);
    return series.values;
}

GPtrArray *table_factor_names(const Table *table)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const TableVariant, variant, table->variants) {
        JSON_EACH (factor, variant->factors)
            texts_add_unique(&names, factor->string);
    }
    return names;
}

GPtrArray *table_metrics(const Table *table)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();

    LIST_EACH (TableVariant, variant, table->variants) {
        LIST_EACH (char, name, variant->metrics.names) {
            if (g_hash_table_add(seen, name))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

size_t table_rows(const Table *table)
{
    size_t rows = 0;

    LIST_EACH (TableVariant, variant, table->variants)
        rows += variant->rows->len;
    return rows;
}

int level_compare(const char *a, const char *b)
{
    double x, y;
    bool a_is_number = text_to_number(a, &x), b_is_number = text_to_number(b, &y);

    if (a_is_number && b_is_number)
        return (x > y) - (x < y);
    return a_is_number != b_is_number ? b_is_number - a_is_number : text_compare_natural(a, b);
}
