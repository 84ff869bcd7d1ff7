#include "import/harness/perf_stat.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/harness/suite.h"

#define MOST_CELLS 16
#define CLOCKS_AGREE 0.5

/* [TIME or CPU,] VALUE,UNIT,EVENT[,SPREAD%],NANOSECONDS RUNNING,PERCENT RUNNING[,METRIC,UNIT] */
typedef struct {
    GStrv cells;
    const char *prefix, *value, *unit, *event;
    double running;
} Count;

static void count_clear(Count *count)
{
    g_strfreev(count->cells);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Count, count_clear)

static double number_in(const char *cell)
{
    g_autofree char *text = g_strdelimit(g_strdup(cell), ",", '.');
    return word_number(text);
}

static bool is_percent(const char *cell)
{
    size_t length = strlen(cell);
    return length > 3 && strchr(".,", cell[length - 3]) && number_in(cell) <= 100;
}

/* A raw event, as cpu/event=0x3c,umask=0/, has commas of its own. */
static GStrv split_cells(const char *text)
{
    const char *delimiter = strchr(text, ';') ? ";" : ",";
    g_autofree char *copy = g_strdup(text);
    char *open = strchr(copy, '/'), *close = open ? strchr(open + 1, '/') : NULL;

    for (char *p = open; close && p < close && memchr(open, '=', MIN(close - open, 64)); p++)
        *p = *p == ',' ? '_' : *p;
    return g_strsplit(copy, delimiter, MOST_CELLS);
}

static bool parse_count(const Lines *lines, Count *count)
{
    count->cells = split_cells(lines->text->str);
    for (guint first = 0, all = g_strv_length(count->cells); first < 2 && first + 5 <= all;
         first++) {
        char **cell = count->cells + first;
        char **times = cell + 3 + (g_str_has_suffix(cell[3], "%") && first + 6 <= all);
        bool counted = !isnan(number_in(cell[0]));
        if ((!counted && !text_after(cell[0], "<not ")) || !g_ascii_isalpha(*cell[2]) ||
            g_ascii_isdigit(*cell[1]) || !word_is_count(times[0]) || !is_percent(times[1]))
            continue;
        *count = (Count){count->cells, first ? *count->cells : "", cell[0], cell[1],
                         cell[2],      number_in(times[0])};
        return true;
    }
    return false;
}

static bool is_count(const Lines *lines)
{
    g_auto(Count) count = {0};
    return parse_count(lines, &count);
}

/* A log with a header may have rows of the same shape, so an event of perf's must be among them. */
static const char *const common_events[] = {
    "task-clock", "cpu-clock",     "cycles", "instructions",     "page-faults",
    "cache-",     "duration_time", "branch", "context-switches", "L1-",
    "LLC-",       "power/",        "TLB-",   "cpu/event=",       NULL};

bool perf_stat_recognise(const ImportInput *input)
{
    for (const char *const *event = common_events; *event; event++) {
        if (lines_any(input, *event, is_count))
            return true;
    }
    return strstr(input->text, "# started on ") && lines_any(input, ",", is_count);
}

char *perf_stat_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(",100.00", ";100.00", ";100,00", "# started on "));
}

static Figure figure_of(Suite *suite, const Count *count)
{
    double value = number_in(count->value);

    if (*count->unit) {
        Figure figure = figure_in(value, text_equal(count->unit, "Joules") ? "J" : count->unit);
        figure.better = DIRECTION_LOWER;
        return figure;
    }
    if (!text_after(count->event, "task-clock") && !text_after(count->event, "cpu-clock"))
        return (Figure){value, "count", DIRECTION_LOWER};
    /* With no unit, some versions mean milliseconds and some nanoseconds. The time running tells.
     */
    static const double scales[] = {1, 1e6};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (fabs(value * scales[i] - count->running) <= CLOCKS_AGREE * count->running)
            return figure_seconds(value * scales[i] * NANOSECOND);
    }
    suite_fail(suite, "%s has no unit, and is unlike the time that it ran", count->event);
    return figure_seconds(NAN);
}

typedef struct {
    Suite *suite;
    GString *title;   /* from the latest line such as === NAME === */
    GHashTable *seen; /* this block's prefixes and events */
    GHashTable *rows; /* the variants that have a row for this block */
    int untitled;     /* blocks */
} Blocks;

static void end_block(Blocks *blocks)
{
    g_hash_table_remove_all(blocks->seen);
    g_hash_table_remove_all(blocks->rows);
}

static void read_title(Blocks *blocks, const Lines *lines)
{
    const char *text = lines->text->str + strspn(lines->text->str, "=-#* ");
    g_autofree char *title = g_strndup(text, strcspn(text, "("));
    size_t length = strlen(title);

    while (length && strchr("=-#* ", title[length - 1]))
        title[--length] = '\0';
    g_string_assign(blocks->title, text_after(title, "end ") ? "" : title);
    end_block(blocks);
    suite_next_process(blocks->suite);
}

static void read_count(Blocks *blocks, const Count *count)
{
    Suite *suite = blocks->suite;
    bool is_interval = !isnan(number_in(count->prefix));
    const char *part = is_interval ? "" : count->prefix;
    g_autofree char *key = g_strconcat(part, ",", count->event, NULL),
                    *metric = text_after(count->event, "duration_time")
                                  ? g_strdup("execution_time")
                                  : g_strdelimit(column_name(count->event), "-:", '_');
    g_autoptr(cJSON) parameters = cJSON_CreateObject();

    if (g_hash_table_contains(blocks->seen, key)) {
        end_block(blocks);
        if (!is_interval)
            suite_next_process(suite);
    }
    blocks->untitled += !g_hash_table_size(blocks->seen) && !blocks->title->len && !is_interval;
    g_hash_table_add(blocks->seen, g_steal_pointer(&key));
    /* What the machine could not count is missing, not zero. */
    if (*count->value == '<')
        return;
    json_set_text(parameters, "on", *part ? part : NULL);
    case_open(suite, blocks->title->len ? blocks->title->str : "perf stat", parameters, NULL);
    (g_hash_table_add(blocks->rows, suite->variant) ? case_add : case_set)(suite, metric,
                                                                           figure_of(suite, count));
}

bool perf_stat_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          rows = g_hash_table_new(NULL, NULL);
    Blocks blocks = {&suite, title, seen, rows, 0};

    while (suite_next_line(&suite, &lines)) {
        g_auto(Count) count = {0};
        const char *text = lines.text->str;
        if (parse_count(&lines, &count)) {
            read_count(&blocks, &count);
        } else if (text_after(text, "# started on ")) {
            end_block(&blocks);
            suite_next_process(&suite);
        } else if (text_after(text, "==") || text_after(text, "--") || text_after(text, "##")) {
            read_title(&blocks, &lines);
        } else if (!lines.terminated && g_ascii_isdigit(*text) && g_hash_table_size(seen)) {
            suite_fail(&suite, "it is no whole count; the line may have been cut short");
        }
    }
    if (blocks.untitled > 1)
        importer_note(
            importer, "untitled_blocks",
            "If they are of different commands, put a line such as == NAME == above each.",
            "%s has %d sets of counts, which were taken as runs of one command.", importer->label,
            blocks.untitled);
    return suite_finish(&suite, err);
}
