#include "probe/chrome/totals.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/chrome/files.h"
#include "record/traces.h"

#define LONGEST_NAME 100
#define HASH_DIGITS 8
#define MOST_NAMED 1000

static void total_free(void *total)
{
    g_free(((ChromeTotal *)total)->name);
    g_free(total);
}

ChromeTotals chrome_totals_new(void)
{
    return (ChromeTotals){.totals = g_ptr_array_new_with_free_func(total_free),
                          .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void chrome_totals_clear(ChromeTotals *totals)
{
    g_ptr_array_unref(totals->totals);
    g_hash_table_unref(totals->index);
}

bool chrome_visit(const char *path, const ChromeVisitor *visitor, void *data, ChromeGaps *gaps,
                  GError **err)
{
    if (chrome_events_are_in(path))
        return chrome_events_read(path, visitor, data, gaps, err);
    if (g_str_has_suffix(path, EVENTS_SUFFIX))
        return fail(err, "%s may be only a part of a trace; name its folder", path);

    g_autoptr(Scratch) dir = chrome_convert_aside(path, err);
    return dir ? chrome_events_read(dir, visitor, data, gaps, err) : fail_in(err, "%s: ", path);
}

typedef struct {
    ChromeTotals *totals;
    GPtrArray *by_number;
} Adding;

static ChromeTotal *find_total(ChromeTotals *totals, const ChromeEvent *event)
{
    g_autofree char *key = g_strdup_printf("%d%s", event->kind, event->name);
    ChromeTotal *total = g_hash_table_lookup(totals->index, key);

    if (total)
        return total;
    total = g_new(ChromeTotal, 1);
    *total = (ChromeTotal){g_strdup(event->name), .kind = event->kind};
    g_hash_table_insert(totals->index, g_steal_pointer(&key), total);
    g_ptr_array_add(totals->totals, total);
    return total;
}

static void add_event(const ChromeEvent *event, void *data)
{
    Adding *adding = data;
    GPtrArray *by_number = adding->by_number;
    double ns = (double)(event->end_ns - event->start_ns);

    if (event->name_number >= by_number->len)
        g_ptr_array_set_size(by_number, (gint)event->name_number + 1);
    if (!by_number->pdata[event->name_number])
        by_number->pdata[event->name_number] = find_total(adding->totals, event);

    ChromeTotal *total = by_number->pdata[event->name_number];
    total->count++;
    total->self_ns += (double)event->self_ns;
    total->time_ns += ns;
    total->longest_ns = fmax(total->longest_ns, ns);
}

static int slowest_first(const void *left, const void *right)
{
    const ChromeTotal *a = *(ChromeTotal *const *)left, *b = *(ChromeTotal *const *)right;
    return a->self_ns != b->self_ns ? a->self_ns < b->self_ns ? 1 : -1 : strcmp(a->name, b->name);
}

bool chrome_totals_add(ChromeTotals *totals, const char *path, GError **err)
{
    g_autoptr(GPtrArray) by_number = g_ptr_array_new();
    bool read = chrome_visit(path, &(ChromeVisitor){.ended = add_event},
                             &(Adding){totals, by_number}, &totals->gaps, err);

    g_ptr_array_sort(totals->totals, slowest_first);
    return read;
}

char *chrome_short_name(const char *name)
{
    if (g_utf8_strlen(name, -1) <= LONGEST_NAME)
        return g_strdup(name);

    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1),
                    *start = g_utf8_substring(name, 0, LONGEST_NAME - HASH_DIGITS - 1);
    size_t length = strlen(start), kept = length;

    /* Between words if it can be: half of a secret would no longer be known as one. */
    while (kept && (g_ascii_isalnum(start[kept - 1]) || strchr("_-+/.", start[kept - 1])))
        kept--;
    return g_strdup_printf("%.*s~%.*s", (int)(kept ? kept : length), start, HASH_DIGITS, hash);
}

/* An operator and a kernel may have one name. `index` finds it in constant time. */
static void add_to_metric(cJSON *metrics, GHashTable *index, const char *item, const char *ending,
                          double value)
{
    g_autofree char *key = g_strconcat(item, ending, NULL);
    cJSON *sum = g_hash_table_lookup(index, key);

    if (!sum) {
        sum = json_set_new(metrics, key, cJSON_CreateNumber(0));
        g_hash_table_insert(index, sum->string, sum);
    }
    sum->valuedouble += value;
}

void chrome_totals_to_metrics(const ChromeTotals *totals, cJSON *metrics)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    guint named = 0;

    add_to_metric(metrics, index, CHROME_EVENT_COUNT, "", 0);
    LIST_EACH (const ChromeTotal, total, totals->totals) {
        bool is_call = total->kind == CHROME_GPU_CALL;
        g_autofree char *name =
            named++ < MOST_NAMED ? chrome_short_name(total->name) : g_strdup(TRACE_OTHER_ITEMS);
        g_autofree char *item =
            g_strconcat(is_call ? CHROME_GPU_CALL_PREFIX : CHROME_PREFIX, name, NULL);
        add_to_metric(metrics, index, CHROME_EVENT_COUNT, "", total->count);
        add_to_metric(metrics, index, item, ".count", total->count);
        add_to_metric(metrics, index, item, ".time", total->self_ns / 1e9);
    }
}
