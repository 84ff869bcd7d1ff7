#include "table/tails.h"

#include <string.h>

#include "base/text.h"
#include "plan/keys.h"
#include "stats/interval.h"
#include "table/timer.h"

/* Reads the "p99.9" or "max" that the text starts with. Returns its length, or 0. */
static size_t read_statistic(const char *text, double *quantile)
{
    size_t length = *text == 'p' ? 1 + strspn(text + 1, G_CSET_DIGITS ".") : 0;
    g_autofree char *digits = length > 1 ? g_strndup(text + 1, length - 1) : NULL;
    double percent = 100;

    if (text_after(text, "max"))
        length = strlen("max");
    else if (!digits || !text_to_number(digits, &percent) || percent <= 0 || percent >= 100)
        return 0;
    *quantile = percent / 100;
    return g_ascii_isalnum(text[length]) || text[length] == '_' ? 0 : length;
}

static char *split(const char *name, double *quantile)
{
    const char *colon = strrchr(name, ':');
    size_t length = colon && colon > name ? read_statistic(colon + 1, quantile) : 0;

    return length && !colon[1 + length] ? g_strndup(name, colon - name) : NULL;
}

char *tail_base(const char *name)
{
    double quantile;
    return split(name, &quantile);
}

double tail_values_needed(double quantile)
{
    /* 1 - 0.999 is not quite a thousandth. */
    return quantile == 1 ? 1 : ceil(1 / fmin(quantile, 1 - quantile) * (1 - 1e-9));
}

/* The list stays NULL while it is empty, and frees its texts. */
static void add_text(GPtrArray **texts, const char *text)
{
    if (!*texts)
        *texts = g_ptr_array_new_with_free_func(g_free);
    texts_add_unique(texts, text);
}

static void add_texts(GPtrArray **texts, const cJSON *node)
{
    const char *both[] = {node->string, cJSON_GetStringValue(node)};

    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (both[i] && (strstr(both[i], ":p") || strstr(both[i], ":max")))
            add_text(texts, both[i]);
    }
    JSON_EACH (member, node)
        add_texts(texts, member);
}

static void add_wanted(GPtrArray **texts, const cJSON *document)
{
    JSON_EACH (member, cJSON_IsObject(document) ? document : NULL) {
        const PlanKey *key = plan_key_named(member->string);
        if ((key && key->names_metrics) || g_strv_contains(WORDS("where", "sort"), member->string))
            add_texts(texts, member);
    }
}

GPtrArray *tails_wanted(const cJSON *document)
{
    GPtrArray *texts = NULL;

    add_wanted(&texts, document);
    return texts;
}

/* A text may be a list, a gate or a condition, so the series' name is looked for in it. */
static GPtrArray *tails_of(const GPtrArray *wanted, const char *metric)
{
    GPtrArray *names = NULL;
    size_t own = strlen(metric);

    LIST_EACH (const char, text, own ? wanted : NULL) {
        for (const char *at = text; (at = strstr(at, metric)); at++) {
            double quantile;
            bool starts = at == text || !(g_ascii_isalnum(at[-1]) || strchr("_.", at[-1]));
            size_t length = starts && at[own] == ':' ? read_statistic(at + own + 1, &quantile) : 0;
            g_autofree char *name = length ? g_strndup(at, own + 1 + length) : NULL;
            if (name)
                add_text(&names, name);
        }
    }
    return names;
}

bool series_is_finite(const GArray *values)
{
    for (guint i = 0; i < values->len; i++) {
        if (!isfinite(g_array_index(values, double, i)))
            return false;
    }
    return true;
}

static double value_of(const char *name, const GArray *values)
{
    double quantile = 1;

    g_free(split(name, &quantile));
    if (values->len < tail_values_needed(quantile) || !series_is_finite(values))
        return NAN;

    g_autofree double *sorted = g_memdup2(values->data, values->len * sizeof(double));
    sort_values(sorted, values->len);
    return quantile == 1 ? sorted[values->len - 1]
                         : sorted_quantile((Sample){sorted, values->len}, quantile);
}

static void note_name(const char *name, G_GNUC_UNUSED double value, void *names)
{
    g_hash_table_add(names, g_strdup(name));
}

/* `source` is a list, or the one number that an extractor matched. */
static void add_to_run(const GPtrArray *wanted, const cJSON *source, GHashTable *own, Run *run)
{
    g_autoptr(GPtrArray) names = tails_of(wanted, source->string);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));

    if (!cJSON_IsArray(source))
        g_array_append_vals(values, &(double){json_value(source)}, 1);
    JSON_EACH (item, names ? source : NULL)
        g_array_append_vals(values, &(double){json_value(item)}, 1);
    LIST_EACH (const char, name, names) {
        double value = value_of(name, values);
        if (isnan(value) || json_get(run->metrics, name) || g_hash_table_contains(own, name))
            continue;
        json_set_number(run->metrics, name, value);
        if (json_text(run->units, source->string))
            json_set_text(run->units, name, json_text(run->units, source->string));
    }
}

void tails_add_to_run(const GPtrArray *wanted, const cJSON *extractors, Run *run)
{
    if (!wanted)
        return;

    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    timer_each_number(run->timer, note_name, own);
    JSON_EACH (extractor, extractors) {
        const cJSON *series = json_get(run->series, extractor->string),
                    *last = json_get(run->metrics, extractor->string);
        if (series || last)
            add_to_run(wanted, series ? series : last, own, run);
    }
    JSON_EACH (member, run->timer)
        if (cJSON_IsArray(member))
            add_to_run(wanted, member, own, run);
}

static void add_to_row(TableVariant *variant, const GPtrArray *names, const Series *series)
{
    cJSON *units = variant->description->units;

    LIST_EACH (const char, name, names) {
        double value = isnan(columns_get(&variant->metrics, name, series->row))
                           ? value_of(name, series->values)
                           : NAN;
        if (isnan(value))
            continue;
        columns_set(&variant->metrics, name, series->row, value);
        if (json_get(units, series->metric) && !json_get(units, name))
            json_set_copy(units, name, json_get(units, series->metric));
    }
}

static bool is_extracted(const TableVariant *variant, const char *metric)
{
    return json_at(variant->recording->header->plan, "extract", metric, NULL);
}

static void add_to_variant(TableVariant *variant, const GPtrArray *wanted)
{
    g_autoptr(GArray) one = g_array_set_size(g_array_new(false, false, sizeof(double)), 1);

    for (guint i = 0; i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        g_autoptr(GPtrArray) names = tails_of(wanted, series->metric);
        add_to_row(variant, names, series);
    }
    /* A single match is kept as the metric alone. */
    JSON_EACH (extractor, json_get(variant->recording->header->plan, "extract")) {
        const char *metric = extractor->string;
        g_autoptr(GPtrArray) names = metric ? tails_of(wanted, metric) : NULL;
        g_autofree bool *has_series = g_new0(bool, variant->rows->len + 1);
        for (guint i = 0; names && i < variant->series->len; i++) {
            const Series *series = &g_array_index(variant->series, Series, i);
            has_series[series->row] |= text_equal(series->metric, metric);
        }
        for (guint row = 0; names && row < variant->rows->len; row++) {
            g_array_index(one, double, 0) = columns_get(&variant->metrics, metric, row);
            if (!has_series[row])
                add_to_row(variant, names, &(Series){metric, row, one});
        }
    }
}

void tails_add_to_table(Table *table, const cJSON *options)
{
    g_autoptr(GPtrArray) wanted = tails_wanted(options);

    LIST_EACH (const Recording, recording, table->recordings)
        add_wanted(&wanted, recording->header->plan);
    LIST_EACH (TableVariant, variant, wanted ? table->variants : NULL)
        add_to_variant(variant, wanted);
}

char *tail_shortfall(const TableVariant *variant, const char *name)
{
    double quantile = 1;
    g_autofree char *base = split(name, &quantile);
    guint shortest = G_MAXUINT;

    for (guint i = 0; base && i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        if (!text_equal(series->metric, base) || !row_counts(variant_row(variant, series->row)) ||
            !isnan(columns_get(&variant->metrics, name, series->row)))
            continue;
        if (!series_is_finite(series->values))
            return g_strdup_printf("a run of %s gave a %s that is not a finite number",
                                   variant->name, base);
        shortest = MIN(shortest, series->values->len);
    }
    if (base && shortest == G_MAXUINT && !columns_find(&variant->metrics, name) &&
        columns_find(&variant->metrics, base) && is_extracted(variant, base))
        shortest = 1;
    return shortest >= tail_values_needed(quantile)
               ? NULL
               : g_strdup_printf("%s needs %.0f values of %s in each run, and a run of %s gave %u",
                                 name, tail_values_needed(quantile), base, variant->name, shortest);
}

bool tails_check(const Table *table, const char *name, GError **err)
{
    LIST_EACH (const TableVariant, variant, table->variants) {
        g_autofree char *reason = tail_shortfall(variant, name);
        if (reason)
            return fail(err, "%s", reason);
    }
    return true;
}
