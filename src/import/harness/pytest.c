#include "import/harness/pytest.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/documents.h"

#define MARKER "\"machine_info\""
#define HEADER "Name (time in "
#define HEADER_WORDS 4

/* Objects are written with their addresses, which differ from run to run. */
static bool are_plain(const cJSON *parameters)
{
    JSON_EACH (parameter, parameters) {
        g_autofree char *level = json_scalar_text(parameter);
        if (!level || text_after(level, "UNSERIALIZABLE["))
            return false;
    }
    return cJSON_IsObject(parameters);
}

/* test_sort[10-heap] is test_sort with the args 10-heap, unless its parameters are known. */
static cJSON *split_name(const char *name, const cJSON *known, char **benchmark)
{
    const char *open = strchr(name, '[');
    bool has_args = open && open > name && g_str_has_suffix(open, "]");
    cJSON *parameters = has_args && are_plain(known) ? json_copy(known) : cJSON_CreateObject();

    *benchmark = has_args ? g_strndup(name, open - name) : g_strdup(name);
    if (has_args && !json_first(parameters))
        json_set_format(parameters, "args", "%.*s", (int)strlen(open) - 2, open + 1);
    return parameters;
}

static void open_case(Suite *suite, const char *name)
{
    g_autofree char *benchmark = NULL;
    g_autoptr(cJSON) parameters = split_name(name, NULL, &benchmark);

    case_open_once(suite, benchmark, parameters, name);
}

/* Cases are matched by their levels, so the file and class count whether or not names clash. */
static void open_saved_case(Suite *suite, const cJSON *entry, bool name_is_shared)
{
    const char *name = json_text_or(entry, "name", ""),
               *full = json_text_or(entry, "fullname", name);
    g_autofree char *benchmark = NULL, *tail = g_strconcat("::", name, NULL);
    g_autoptr(cJSON) parameters = split_name(name, json_get(entry, "params"), &benchmark);

    if (g_str_has_suffix(full, tail))
        json_set_format(parameters, "test_path", "%.*s", (int)(strlen(full) - strlen(tail)), full);
    case_open_once(suite, benchmark, parameters, name_is_shared ? full : name);
}

static bool is_saved_run(const cJSON *document)
{
    return cJSON_IsArray(json_get(document, "benchmarks")) &&
           (json_get(document, "machine_info") ||
            json_at(json_first(json_get(document, "benchmarks")), "stats", "rounds", NULL));
}

static void read_saved_run(Suite *suite, const cJSON *document)
{
    const cJSON *benchmarks = json_get(document, "benchmarks"),
                *machine = json_get(document, "machine_info"), *cpu = json_get(machine, "cpu");
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal),
                          shared = g_hash_table_new(g_str_hash, g_str_equal);

    JSON_EACH (benchmark, benchmarks) {
        char *name = (char *)json_text_or(benchmark, "name", "");
        if (!g_hash_table_add(names, name))
            g_hash_table_add(shared, name);
    }
    JSON_EACH (benchmark, benchmarks) {
        const char *name = json_text_or(benchmark, "name", "");
        const cJSON *stats = json_get(benchmark, "stats"), *data = json_get(stats, "data");
        open_saved_case(suite, benchmark, g_hash_table_contains(shared, name));
        case_note_machine(suite, json_text(machine, "node"), json_text(cpu, "brand_raw"),
                          json_number(cpu, "count"));
        JSON_EACH (seconds, data)
            case_add_seconds(suite, json_value(seconds));
        if (!json_first(data))
            case_add_seconds(suite, json_number(stats, "mean"));
    }
}

static const DocumentKind saved_run = {MARKER, is_saved_run, read_saved_run};

static bool is_header(const Lines *lines)
{
    return text_after(lines->text->str, HEADER) && lines_count(lines) > HEADER_WORDS &&
           g_strv_contains(WORDS("s)", "ms)", "us)", "ns)"), lines_word(lines, HEADER_WORDS - 1));
}

typedef struct {
    int columns, wanted; /* counted from the right, since a name may have blanks */
    double unit;
} Heading;

static Heading read_heading(Suite *suite, const Lines *lines)
{
    const char *stated = lines_word(lines, HEADER_WORDS - 1);
    g_autofree char *unit = g_strndup(stated, strlen(stated) - 1);
    Heading heading = {.unit = figure_in(1, unit).value};
    int place = -1;

    for (const char *const *name = WORDS("Mean", "Median", "Min"); *name && place < 0; name++)
        place = lines_find(lines, *name);
    if (place < 0)
        suite_fail(suite, "the table has no Mean; add mean to --benchmark-columns");
    for (int i = lines_count(lines) - 1; i >= HEADER_WORDS; i--) {
        heading.columns += *lines_word(lines, i) != '(';
        if (i == place)
            heading.wanted = heading.columns;
    }
    return heading;
}

/* A value may be followed by its ratio to the best, in brackets. */
static void read_row(Suite *suite, const Lines *lines, Heading heading)
{
    int at = lines_count(lines);
    double value = NAN;

    for (int column = 1; column <= heading.columns && at > 0; column++) {
        at -= *lines_word(lines, at - 1) == '(' ? 2 : 1;
        if (column == heading.wanted)
            value = word_number(lines_word(lines, at));
    }
    if (at < 1) {
        suite_fail(suite, "the row has fewer values than the table has columns");
        return;
    }

    g_autofree char *name = lines_between(lines, 0, at);
    /* The rows are sorted by time, so their order does not say which test is which. */
    suite->variant = NULL;
    if (case_came_before(suite, name))
        suite_fail(suite, "the table has two tests called %s; use --benchmark-json", name);
    open_case(suite, name);
    case_add_seconds(suite, value * heading.unit);
}

static void read_table(Suite *suite, Lines *lines)
{
    Heading heading = read_heading(suite, lines);

    for (int rules = 0; suite_next_line(suite, lines);) {
        if (lines_is_rule(lines, '-') && ++rules == 2)
            return;
        if (!lines_is_rule(lines, '-') && lines_count(lines))
            read_row(suite, lines, heading);
    }
    suite_fail(suite, "the table has no closing rule; it may have been cut short");
}

/* From the short summary: FAILED test_a.py::test_sort[10] - assert ... */
static void read_failure(Suite *suite, const Lines *lines)
{
    int dash = lines_find(lines, "-");
    g_autofree char *path = lines_between(lines, 1, dash > 0 ? dash : lines_count(lines)),
                    *benchmark = NULL;
    const char *name = g_strrstr_len(path, (gssize)strcspn(path, "["), "::");

    if (!name || !name[2])
        return;

    g_autoptr(cJSON) parameters = split_name(name + 2, NULL, &benchmark);
    case_open(suite, benchmark, parameters, name + 2);
    case_add_failure(suite, "its test failed");
}

bool pytest_recognise(const ImportInput *input)
{
    return documents_recognise(&saved_run, input) || lines_any(input, HEADER, is_header);
}

bool pytest_read(Importer *importer, const ImportInput *input, GError **err)
{
    if (documents_recognise(&saved_run, input))
        return documents_read(&saved_run, importer, input, err);

    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    while (suite_next_line(&suite, &lines)) {
        if (is_header(&lines))
            read_table(&suite, &lines);
        else if (text_equal(lines_word(&lines, 0), "FAILED"))
            read_failure(&suite, &lines);
        else if (text_after(lines.text->str, "Outliers: 1 Standard")) /* the legend ends a run */
            suite_next_process(&suite);
    }
    return suite_finish(&suite, err);
}

/* 9 passed, 1 skipped, 2 warnings in 3.12s */
static guint skipped_in_summary(const Lines *lines)
{
    guint count = 0;
    bool passed = false;

    for (int at = 1, end = lines_find(lines, "in"); at < end; at++) {
        const char *number = lines_word(lines, at - 1), *outcome = lines_word(lines, at);
        if (!word_is_count(number))
            continue;
        passed |= text_after(outcome, "passed") != NULL;
        if (text_after(outcome, "skipped") || text_after(outcome, "xfailed"))
            count += (guint)g_ascii_strtoull(number, NULL, 10);
    }
    return passed ? count : 0;
}

guint pytest_count_skipped(const char *output, size_t length)
{
    g_autofree char *text = output_with(output, length, WORDS(" skipped", " xfailed"));
    guint count = 0;

    if (!text)
        return 0;

    g_auto(Lines) lines = lines_of(&(ImportInput){.text = text, .length = strlen(text)});
    while (lines_next(&lines))
        count += skipped_in_summary(&lines);
    return count;
}

char *pytest_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(HEADER, MARKER));
}
