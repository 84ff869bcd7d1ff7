#include "report/export.h"

#include <math.h>
#include <string.h>

#include "base/json_print.h"
#include "base/text.h"
#include "base/words.h"

static const char *const fixed_columns[] = {"experiment", "point", "repetition", "status", NULL};
static const char *const trailing_columns[] = {"recording", "machine", "round", "position",
                                               "warmup",    "reason",  NULL};

typedef struct {
    FILE *file;
    ExportOptions options;
    GPtrArray *factors, *metrics, *headings;
    GPtrArray *steps; /* the names of logs' step columns */
    GString *line;
    guint column;
    bool any_row, has_nodes, has_layouts, has_duets;
} Writer;

static bool is_reserved(const char *name)
{
    return g_strv_contains(fixed_columns, name) || g_strv_contains(trailing_columns, name);
}

static void add_heading(Writer *writer, const char *name, bool clashes, const char *prefix)
{
    g_ptr_array_add(writer->headings, g_strconcat(clashes ? prefix : "", name, NULL));
}

static void choose_columns(Writer *writer, const Table *table)
{
    bool series = writer->options.series;

    writer->factors = table_factor_names(table);
    writer->metrics = series ? g_ptr_array_new() : table_metrics(table);
    writer->steps = g_ptr_array_new();
    /* These two have columns of their own. */
    for (guint i = writer->factors->len; table->recordings->len > 1 && i-- > 0;) {
        if ((table->by_entry && text_equal(writer->factors->pdata[i], "experiment")) ||
            (table->by_recording && text_equal(writer->factors->pdata[i], "recording")))
            g_ptr_array_remove_index(writer->factors, i);
    }
    WORDS_EACH (name, series ? WORDS("metric", "step", "value") : NULL)
        g_ptr_array_add(writer->metrics, (void *)name);
    LIST_EACH (const TableVariant, variant, series ? NULL : table->variants) {
        const char *step = variant_step_name(variant);
        if (step && !list_has_text(writer->steps, step))
            g_ptr_array_add(writer->steps, (void *)step);
    }
    LIST_EACH (const Recording, recording, table->recordings) {
        writer->has_nodes = writer->has_nodes || recording_machine(recording)->node;
        writer->has_layouts |=
            recording->header->layouts || json_get(recording->header->plan, "layouts");
        writer->has_duets |= recording->header->duet;
    }
}

static void name_columns(Writer *writer)
{
    const GPtrArray *factors = writer->factors;
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (char, name, writer->metrics)
        g_hash_table_add(metrics, name);
    WORDS_EACH (name, fixed_columns)
        add_heading(writer, name, false, NULL);
    LIST_EACH (const char, name, factors)
        add_heading(writer, name, is_reserved(name) || g_hash_table_contains(metrics, name),
                    "factor.");
    LIST_EACH (const char, name, writer->steps)
        add_heading(writer, name,
                    is_reserved(name) || g_hash_table_contains(metrics, name) ||
                        list_has_text(factors, name),
                    "step.");
    LIST_EACH (const char, name, writer->metrics)
        add_heading(writer, name,
                    !writer->options.series && (is_reserved(name) || list_has_text(factors, name)),
                    "metric.");
    WORDS_EACH (name, trailing_columns)
        add_heading(writer, name, false, NULL);

    /* These give way to the user's own names, which were there first. */
    const struct {
        bool present;
        const char *name, *prefix;
    } optional[] = {{writer->has_nodes, "node", "machine."},
                    {writer->has_layouts, "layout", "run."},
                    {writer->has_duets, "duet", "run."}};
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++) {
        const char *name = optional[i].name;
        if (optional[i].present)
            add_heading(writer, name,
                        list_has_text(factors, name) || g_hash_table_contains(metrics, name),
                        optional[i].prefix);
    }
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

/* A spreadsheet would evaluate these. Flags such as -O2 call nothing, and are left alone. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    if (*text == '-' || *text == '+')
        return text[1 + strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " -_=.,")] !=
                   '\0' ||
               (g_ascii_isdigit(text[1]) && !text_to_number(text, &(double){0}));
    return *text && strchr("=@\t\r", *text);
}

/* Nearly every cell is a word that needs no care. */
static bool is_plain_word(const char *text)
{
    const char *p = text;

    while (g_ascii_isalnum(*p) || (p > text && *p && strchr("_.:-", *p)))
        p++;
    return !*p;
}

static void put_text(Writer *writer, const char *text)
{
    begin_cell(writer);
    if (writer->options.format == EXPORT_JSON) {
        json_print_text(writer->line, text);
        return;
    }
    if (!text || is_plain_word(text)) {
        g_string_append(writer->line, text ? text : "");
        return;
    }

    g_autofree char *safe = text_printable(text, writer->options.format == EXPORT_CSV);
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

static void put_flag(Writer *writer, bool value)
{
    begin_cell(writer);
    g_string_append(writer->line, value ? "true" : "false");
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

static void put_leading(Writer *writer, const TableVariant *variant, const Row *row)
{
    put_text(writer, row->recording->experiment);
    put_text(writer, row->point);
    put_number(writer, row->repetition);
    put_text(writer, row_status_name(row->status));
    LIST_EACH (const char, factor, writer->factors)
        put_text(writer, json_text(variant->factors, factor));
}

static void put_trailing(Writer *writer, const Row *row)
{
    put_text(writer, row->recording->header->id);
    put_text(writer, recording_machine(row->recording)->id);
    put_number(writer, row->round);
    put_number(writer, row->position);
    put_flag(writer, row->warmup);
    put_text(writer, row->reason);
    if (writer->has_nodes)
        put_text(writer, recording_machine(row->recording)->node);
    if (writer->has_layouts)
        put_number(writer, row->layout);
    if (writer->has_duets)
        put_flag(writer, row->duet);
    end_row(writer);
}

static void put_step(Writer *writer, const TableVariant *variant, const Row *row,
                     const char *metric, double step, double value)
{
    put_leading(writer, variant, row);
    put_text(writer, metric);
    put_number(writer, step);
    put_number(writer, value);
    put_trailing(writer, row);
}

/* A variant's series are in the order of their rows. */
static guint first_series_of(const TableVariant *variant, guint row)
{
    guint low = 0, high = variant->series->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(variant->series, Series, middle).row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void put_series(Writer *writer, const TableVariant *variant, guint index)
{
    const Row *row = variant_row(variant, index);

    for (guint s = first_series_of(variant, index); s < variant->series->len; s++) {
        const Series *series = &g_array_index(variant->series, Series, s);
        if (series->row != index)
            break;
        for (guint step = 0; step < series->values->len; step++)
            put_step(writer, variant, row, series->metric, step,
                     g_array_index(series->values, double, step));
    }
    LIST_EACH (const char, name, variant_step_name(variant) ? variant->metrics.names : NULL)
        put_step(writer, variant, row, name, row->step,
                 columns_get(&variant->metrics, name, index));
}

static void put_run(Writer *writer, const TableVariant *variant, guint index)
{
    const Row *row = variant_row(variant, index);

    put_leading(writer, variant, row);
    LIST_EACH (const char, step, writer->steps)
        put_number(writer, text_equal(step, variant_step_name(variant)) ? row->step : NAN);
    LIST_EACH (const char, metric, writer->metrics)
        put_number(writer, columns_get(&variant->metrics, metric, index));
    put_trailing(writer, row);
}

static void begin_rows(Writer *writer)
{
    if (writer->options.format == EXPORT_JSON) {
        fputc('[', writer->file);
        return;
    }
    LIST_EACH (const char, heading, writer->headings)
        put_text(writer, heading);
    end_row(writer);
}

static void end_rows(const Writer *writer)
{
    if (writer->options.format == EXPORT_JSON)
        fputs("\n  ]", writer->file);
}

void export_rows(FILE *file, const Table *table, ExportOptions options)
{
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GArray) places = sorted_places(table, options.order, true);
    Writer writer = {.file = file, .options = options, .headings = headings, .line = line};

    choose_columns(&writer, table);
    name_columns(&writer);
    begin_rows(&writer);
    for (guint i = 0; i < places->len; i++) {
        RowPlace place = g_array_index(places, RowPlace, i);
        const TableVariant *variant = table->variants->pdata[place.variant];
        if (!variant_row(variant, place.row)->warmup || options.warmups)
            (options.series ? put_series : put_run)(&writer, variant, place.row);
    }
    end_rows(&writer);
    g_ptr_array_unref(writer.factors);
    g_ptr_array_unref(writer.steps);
    g_ptr_array_unref(writer.metrics);
}

static void put_summary(Writer *writer, const Findings *findings, const VariantSummary *variant,
                        const MetricSummary *metric)
{
    LIST_EACH (const char, factor, findings->factors)
        put_text(writer, json_text(variant->factors, factor));
    put_text(writer, row_status_name(variant->status));
    put_text(writer, metric->name);
    put_number(writer, metric->name ? (double)metric->n : NAN);
    put_number(writer, metric->mean.value);
    put_number(writer, metric->sd);
    put_number(writer, metric->min);
    put_number(writer, metric->median);
    put_number(writer, metric->max);
    put_number(writer, metric->mean.low);
    put_number(writer, metric->mean.high);
    end_row(writer);
}

void export_summary(FILE *file, const Findings *findings, ExportFormat format)
{
    static const char *const columns[] = {"status", "metric", "n",   "mean", "sd", "min",
                                          "median", "max",    "low", "high", NULL};
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(MetricSummary) nothing = metric_summary_new();
    Writer writer = {.file = file, .options.format = format, .headings = headings, .line = line};

    LIST_EACH (const char, factor, findings->factors)
        add_heading(&writer, factor, g_strv_contains(columns, factor), "factor.");
    WORDS_EACH (name, columns)
        add_heading(&writer, name, false, NULL);
    begin_rows(&writer);
    LIST_EACH (const VariantSummary, variant, findings->variants) {
        LIST_EACH (const MetricSummary, metric, variant->metrics)
            put_summary(&writer, findings, variant, metric);
        /* A variant that failed before it measured anything still gets a row. */
        if (!list_length(variant->metrics))
            put_summary(&writer, findings, variant, nothing);
    }
    end_rows(&writer);
}
