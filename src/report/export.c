#include "report/export.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static const char *const fixed_columns[] = {"experiment", "point", "repetition", "status", NULL};
static const char *const trailing_columns[] = {"recording", "machine", "round", "position",
                                               "warmup",    "reason",  NULL};

typedef struct {
    FILE *file;
    ExportOptions options;
    cJSON *factors;
    GPtrArray *metrics, *headings;
    GString *line;
    guint column;
    bool any_row;
} Writer;

static bool is_reserved(const char *name)
{
    return g_strv_contains(fixed_columns, name) || g_strv_contains(trailing_columns, name);
}

static void choose_columns(Writer *writer, const Table *table)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);

    writer->factors = table_factors(table);
    writer->metrics = writer->options.series ? g_ptr_array_new() : table_metrics(table);
    /* These two have columns of their own. */
    for (cJSON *factor = json_first(writer->factors), *next; factor; factor = next) {
        next = factor->next;
        if (table->recordings->len > 1 &&
            g_strv_contains(WORDS("experiment", "recording"), factor->valuestring))
            cJSON_Delete(cJSON_DetachItemViaPointer(writer->factors, factor));
    }
    for (const char *const *name = WORDS("metric", "step", "value");
         writer->options.series && *name; name++)
        g_ptr_array_add(writer->metrics, (void *)g_intern_string(*name));
    for (guint i = 0; i < writer->metrics->len; i++)
        g_hash_table_add(metrics, writer->metrics->pdata[i]);
    for (const char *const *name = fixed_columns; *name; name++)
        g_ptr_array_add(writer->headings, g_strdup(*name));
    JSON_EACH (factor, writer->factors) {
        bool clash =
            is_reserved(factor->valuestring) || g_hash_table_contains(metrics, factor->valuestring);
        g_ptr_array_add(writer->headings,
                        g_strconcat(clash ? "factor." : "", factor->valuestring, NULL));
    }
    for (guint i = 0; i < writer->metrics->len; i++) {
        const char *name = writer->metrics->pdata[i];
        bool clash =
            !writer->options.series && (is_reserved(name) || json_has_text(writer->factors, name));
        g_ptr_array_add(writer->headings, g_strconcat(clash ? "metric." : "", name, NULL));
    }
    for (const char *const *name = trailing_columns; *name; name++)
        g_ptr_array_add(writer->headings, g_strdup(*name));
}

static void begin_cell(Writer *writer)
{
    if (writer->column)
        g_string_append_c(writer->line, writer->options.format == EXPORT_TSV ? '\t' : ',');
    if (writer->options.format == EXPORT_JSON) {
        json_print_text(writer->line, writer->headings->pdata[writer->column]);
        g_string_append_c(writer->line, ':');
    }
    writer->column++;
}

/* A spreadsheet would evaluate these. Compiler flags, such as -O2, call nothing and are left alone.
 */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    if (*text == '-' || *text == '+')
        return text[1 + strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " -_=.,")] !=
                   '\0' ||
               (g_ascii_isdigit(text[1]) && !text_to_number(text, &(double){0}));
    return *text && strchr("=@\t\r", *text);
}

static void put_text(Writer *writer, const char *text)
{
    begin_cell(writer);
    if (writer->options.format == EXPORT_JSON) {
        json_print_text(writer->line, text);
        return;
    }

    g_autofree char *safe = text_printable(text ? text : "", writer->options.format == EXPORT_CSV);
    bool quoted = strpbrk(safe, writer->options.format == EXPORT_CSV ? ",;\"\n\t" : "\"");
    g_string_append(writer->line, quoted ? "\"" : "");
    g_string_append(writer->line, looks_like_formula(safe) ? "'" : "");
    for (const char *p = safe; *p; p++)
        g_string_append_len(writer->line, *p == '"' ? "\"\"" : p, 1 + (*p == '"'));
    g_string_append(writer->line, quoted ? "\"" : "");
}

static void put_number(Writer *writer, double value)
{
    begin_cell(writer);
    if (isfinite(value) || writer->options.format == EXPORT_JSON)
        json_print_number(writer->line, value);
}

static void end_row(Writer *writer)
{
    if (writer->options.format == EXPORT_JSON)
        fprintf(writer->file, "%s\n    {%s}", writer->any_row ? "," : "", writer->line->str);
    else
        fprintf(writer->file, "%s\n", writer->line->str);
    g_string_truncate(writer->line, 0);
    writer->column = 0;
    writer->any_row = true;
}

static void put_leading(Writer *writer, const TableVariant *variant, const Row *row, int repetition)
{
    put_text(writer, row->recording->experiment);
    put_text(writer, row->point);
    put_number(writer, repetition);
    put_text(writer, row_status_name(row->status));
    JSON_EACH (factor, writer->factors)
        put_text(writer, json_text(variant->factors, factor->valuestring));
}

static void put_trailing(Writer *writer, const Row *row)
{
    put_text(writer, json_text(row->recording->header, "id"));
    put_text(writer, json_text(json_get(row->recording->header, "machine"), "id"));
    put_number(writer, row->round);
    put_number(writer, row->position);
    begin_cell(writer);
    g_string_append(writer->line, row->warmup ? "true" : "false");
    put_text(writer, row->reason);
    end_row(writer);
}

static void put_series(Writer *writer, const TableVariant *variant, const Series *series,
                       int repetition)
{
    for (guint step = 0; step < series->values->len; step++) {
        put_leading(writer, variant, variant_row(variant, series->row), repetition);
        put_text(writer, series->metric);
        put_number(writer, step);
        put_number(writer, g_array_index(series->values, double, step));
        put_trailing(writer, variant_row(variant, series->row));
    }
}

static void put_variant(Writer *writer, const TableVariant *variant)
{
    int counts[2] = {0, 0}; /* repetitions and warm-ups, within the point */
    guint next_series = 0;

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        bool wanted = !row->warmup || writer->options.warmups;
        if (i && row->point != row[-1].point)
            counts[0] = counts[1] = 0;

        int repetition = counts[row->warmup]++;
        for (; next_series < variant->series->len &&
               g_array_index(variant->series, Series, next_series).row == i;
             next_series++) {
            if (wanted && writer->options.series)
                put_series(writer, variant, &g_array_index(variant->series, Series, next_series),
                           repetition);
        }
        if (!wanted || writer->options.series)
            continue;
        put_leading(writer, variant, row, repetition);
        for (guint m = 0; m < writer->metrics->len; m++)
            put_number(writer, columns_get(&variant->metrics, writer->metrics->pdata[m], i));
        put_trailing(writer, row);
    }
}

void export_rows(FILE *file, const Table *table, ExportOptions options)
{
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    Writer writer = {.file = file, .options = options, .headings = headings, .line = line};

    choose_columns(&writer, table);
    if (options.format == EXPORT_JSON) {
        fputc('[', file);
    } else {
        for (guint i = 0; i < headings->len; i++)
            put_text(&writer, headings->pdata[i]);
        end_row(&writer);
    }
    for (guint i = 0; i < table->variants->len; i++)
        put_variant(&writer, table->variants->pdata[i]);
    if (options.format == EXPORT_JSON)
        fputs("\n  ]", file);
    cJSON_Delete(writer.factors);
    g_ptr_array_unref(writer.metrics);
}
