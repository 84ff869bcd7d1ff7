#include "ck/flat.h"

#include <math.h>

#include "base/json_print.h"

static void walk(const cJSON *node, GString *key, FlatVisitor *visit, void *data)
{
    gsize length = key->len;
    int index = 0;

    if (!cJSON_IsObject(node) && !cJSON_IsArray(node))
        visit(key->str, node, data);
    JSON_EACH (child, node) {
        if (cJSON_IsObject(node))
            g_string_append(g_string_append_c(key, '#'), child->string);
        else
            g_string_append_printf(key, "@%d", index++);
        walk(child, key, visit, data);
        g_string_truncate(key, length);
    }
}

void flat_each(const cJSON *node, const char *prefix, FlatVisitor *visit, void *data)
{
    g_autoptr(GString) key = g_string_new(prefix);

    if (node)
        walk(node, key, visit, data);
}

/* Values are kept as the text of a JSON list, which is far smaller than a node for each. */
typedef struct {
    GString *all, *unique;
    GHashTable *seen;
    cJSON *first;
    long repeats, numbers;
    double min, max, sum;
} Tally;

struct FlatStatistics {
    GHashTable *tallies;
    GStringChunk *texts;
};

static void tally_free(void *data)
{
    Tally *tally = data;

    g_string_free(tally->all, true);
    g_string_free(tally->unique, true);
    g_hash_table_unref(tally->seen);
    cJSON_Delete(tally->first);
    g_free(tally);
}

FlatStatistics *flat_statistics_new(void)
{
    FlatStatistics *statistics = g_new(FlatStatistics, 1);

    statistics->tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tally_free);
    statistics->texts = g_string_chunk_new(1024);
    return statistics;
}

void flat_statistics_free(FlatStatistics *statistics)
{
    g_hash_table_unref(statistics->tallies);
    g_string_chunk_free(statistics->texts);
    g_free(statistics);
}

void flat_statistics_add(const char *key, const cJSON *scalar, void *data)
{
    FlatStatistics *statistics = data;
    Tally *tally = g_hash_table_lookup(statistics->tallies, key);
    double value = json_value(scalar);

    if (!tally) {
        tally = g_new(Tally, 1);
        *tally = (Tally){.all = g_string_new(NULL),
                         .unique = g_string_new(NULL),
                         .seen = g_hash_table_new(g_str_hash, g_str_equal),
                         .first = json_copy(scalar),
                         .min = NAN,
                         .max = NAN};
        g_hash_table_insert(statistics->tallies, g_strdup(key), tally);
    }
    if (tally->repeats++)
        g_string_append(tally->all, ", ");

    gsize start = tally->all->len;
    json_print_to(tally->all, scalar, JSON_COMPACT);

    const char *text = tally->all->str + start;
    if (!g_hash_table_contains(tally->seen, text)) {
        g_hash_table_add(tally->seen, g_string_chunk_insert(statistics->texts, text));
        g_string_append(g_string_append(tally->unique, tally->unique->len ? ", " : ""), text);
    }
    if (isfinite(value)) {
        tally->numbers++;
        tally->sum += value;
        tally->min = fmin(tally->min, value);
        tally->max = fmax(tally->max, value);
    }
}

static void put(cJSON *flat, const char *key, const char *suffix, cJSON *value)
{
    g_autofree char *whole = g_strconcat(key, "#", suffix, NULL);
    json_set_new(flat, whole, value);
}

static cJSON *as_list(const GString *items)
{
    g_autofree char *text = g_strconcat("[", items->str, "]", NULL);
    return cJSON_CreateRaw(text);
}

static void put_tally(void *key, void *value, void *flat)
{
    const Tally *tally = value;
    double range = tally->max - tally->min;

    put(flat, key, "repeats", cJSON_CreateNumber((double)tally->repeats));
    put(flat, key, "all", as_list(tally->all));
    put(flat, key, "all_unique", as_list(tally->unique));
    put(flat, key, "min",
        tally->numbers ? cJSON_CreateNumber(tally->min) : json_copy(tally->first));
    if (!tally->numbers)
        return;
    put(flat, key, "max", cJSON_CreateNumber(tally->max));
    put(flat, key, "mean", cJSON_CreateNumber(tally->sum / (double)tally->numbers));
    put(flat, key, "range", cJSON_CreateNumber(range));
    put(flat, key, "halfrange", cJSON_CreateNumber(range / 2));
    put(flat, key, "center", cJSON_CreateNumber(tally->min + range / 2));
    if (tally->min != 0)
        put(flat, key, "range_percent", cJSON_CreateNumber(range / tally->min));
}

cJSON *flat_statistics_json(const FlatStatistics *statistics)
{
    cJSON *flat = cJSON_CreateObject();

    g_hash_table_foreach(statistics->tallies, put_tally, flat);
    return flat;
}
