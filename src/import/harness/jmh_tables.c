#include "import/harness/jmh_tables.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/records.h"

#define COLUMNS WORDS("Benchmark", "Mode", "Threads", "Samples", "Unit", "Score")
#define PARAMETER "Param: "
#define MODES WORDS("thrpt", "avgt", "sample", "ss")

/* A row named BENCHMARK:METRIC is a secondary metric of the one above. Returns a new entry. */
static cJSON *add_score(cJSON *entries, const char *name, double score, const char *unit)
{
    const char *colon = strchr(name, ':');
    cJSON *entry = colon ? (json_first(entries) ? json_first(entries)->prev : NULL)
                         : json_push_object(entries);

    if (!entry)
        return NULL;

    cJSON *metric = colon ? json_set_new(json_object_in(entry, "secondaryMetrics"), colon + 1,
                                         cJSON_CreateObject())
                          : json_object_in(entry, "primaryMetric");
    json_set_number(metric, "score", score);
    json_set_text(metric, "scoreUnit", unit);
    if (colon)
        return NULL;
    json_set_text(entry, "benchmark", name);
    return entry;
}

static void read_csv(Suite *suite, const ImportInput *input, cJSON *documents)
{
    g_auto(Records) records = records_of(input, COLUMNS);
    cJSON *entries = NULL;

    for (guint process = 0; records_next(&records, suite); process = suite->process) {
        if (process != suite->process)
            entries = json_push(documents, cJSON_CreateArray());

        cJSON *entry = add_score(entries, records_cell(&records, "Benchmark"),
                                 records_number(&records, "Score"), records_cell(&records, "Unit"));
        if (!entry)
            continue;
        if (isnan(records_number(&records, "Score")))
            suite_fail(suite, "the score \"%s\" is not a number", records_cell(&records, "Score"));
        json_set_text(entry, "mode", records_cell(&records, "Mode"));
        json_set_number(entry, "threads", records_number(&records, "Threads"));
        for (guint i = 0; i < records.file.names->len; i++) {
            const char *column = records.file.names->pdata[i];
            const char *name = g_ascii_strncasecmp(column, PARAMETER, strlen(PARAMETER))
                                   ? NULL
                                   : column + strlen(PARAMETER);
            if (name && *delimited_cell(&records.file, i))
                json_set_text(json_object_in(entry, "params"), name,
                              delimited_cell(&records.file, i));
        }
    }
}

/* Maven and Gradle may put a word such as [INFO] before each line. */
static bool is_heading(const Lines *lines)
{
    return lines_find(lines, "Benchmark") >= 0 && lines_find(lines, "Mode") > 0 &&
           text_equal(lines_word(lines, -3), "Score") &&
           text_equal(lines_word(lines, -2), "Error") && text_equal(lines_word(lines, -1), "Units");
}

static int place_of_mode(const Lines *lines, int first)
{
    for (int at = lines_count(lines) - 3; at > first; at--) {
        if (g_strv_contains(MODES, lines_word(lines, at)))
            return at;
    }
    return -1;
}

/* NAME PARAMETER... MODE [COUNT] SCORE [± ERROR] UNIT. A score too small to print is ≈ 10⁻⁴. */
static void read_row(Suite *suite, const Lines *lines, char **parameters, int first, cJSON *entries)
{
    int mode = place_of_mode(lines, first), count = (int)g_strv_length(parameters);
    bool has_error = lines_count(lines) - mode > 4 && !g_ascii_isdigit(*lines_word(lines, -3));
    g_autofree char *score =
        g_strdelimit(g_strdup(lines_word(lines, has_error ? -4 : -2)), ",", '.');
    bool rough = lines_find(lines, "≈") > 0;
    cJSON *entry = add_score(entries, lines_word(lines, first), rough ? NAN : word_number(score),
                             lines_word(lines, -1));

    if (!entry)
        return;
    json_set_text(entry, "mode", lines_word(lines, mode));
    json_set_bool(entry, "too_small", rough);
    if (mode - first - 1 != count && count != 1)
        suite_fail(suite, "its parameters cannot be told apart; run JMH with -rf json");
    for (int i = 0; i < count && !suite->error; i++) {
        g_autofree char *level =
            lines_between(lines, first + 1 + i, count == 1 ? mode : first + 2 + i);
        if (!text_equal(level, "N/A"))
            json_set_text(json_object_in(entry, "params"), parameters[i], level);
    }
}

static void read_printed(Suite *suite, const ImportInput *input, cJSON *documents)
{
    g_auto(Lines) lines = lines_of(input);
    g_auto(GStrv) parameters = NULL;
    cJSON *entries = NULL;
    int first = 0;

    while (suite_next_line(suite, &lines)) {
        if (text_equal(lines_word(&lines, -1), "<failure>")) {
            suite_fail(suite, "a benchmark failed, and JMH leaves it out of its table");
        } else if (is_heading(&lines)) {
            first = lines_find(&lines, "Benchmark");
            g_autofree char *names = lines_between(&lines, first + 1, lines_find(&lines, "Mode"));
            g_strfreev(parameters);
            parameters = text_split(names, " ()");
            entries = json_push(documents, cJSON_CreateArray());
        } else if (entries && place_of_mode(&lines, first) > 0) {
            read_row(suite, &lines, parameters, first, entries);
        } else if (lines_count(&lines)) {
            entries = NULL;
        }
    }
}

bool jmh_tables_recognise(const ImportInput *input)
{
    return records_recognise(input, COLUMNS) || lines_any(input, " Units", is_heading);
}

cJSON *jmh_tables_read(Suite *suite, const ImportInput *input)
{
    cJSON *documents = cJSON_CreateArray();

    (records_recognise(input, COLUMNS) ? read_csv : read_printed)(suite, input, documents);
    suite->line = 0;
    return documents;
}
