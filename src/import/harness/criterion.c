#include "import/harness/criterion.h"

#include <math.h>
#include <string.h>

#include "base/json_parse.h"
#include "base/text.h"
#include "import/harness/documents.h"
#include "import/harness/libtest.h"
#include "import/harness/records.h"

#define MESSAGE "\"benchmark-complete\""
#define RAW_COLUMNS WORDS("group", "function", "value", "iteration_count", "sample_measured_value")
/* time: [LOW UNIT ESTIMATE UNIT HIGH UNIT] */
#define ESTIMATE_WORDS 7

/* An id is GROUP/FUNCTION/VALUE. It is split as Google Benchmark's names are. */
static void open_case(Suite *suite, const char *id)
{
    g_auto(GStrv) pieces = g_strsplit(id, "/", 2);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    bool has_args = *pieces && **pieces && pieces[1];

    json_set_text(parameters, "args", has_args ? pieces[1] : NULL);
    case_open(suite, has_args ? *pieces : id, parameters, id);
}

static void add_value(Suite *suite, double value, const char *unit)
{
    Figure figure = figure_in(value, unit);

    /* A measurement of the user's own, such as cycles, is a cost to Criterion too. */
    if (figure.better == DIRECTION_UNKNOWN)
        figure.better = DIRECTION_LOWER;
    case_add(suite, figure_metric(figure, "cost"), figure);
}

/* Each total is that of a batch of iterations. */
static void add_batches(Suite *suite, const cJSON *totals, const cJSON *counts, const char *unit)
{
    const cJSON *count = json_first(counts);

    if (json_length(totals) != json_length(counts)) {
        suite_fail(suite, "it has %d totals but %d counts of iterations", json_length(totals),
                   json_length(counts));
        return;
    }
    JSON_EACH (total, totals) {
        add_value(suite, json_value(total) / json_value(count), unit);
        count = count->next;
    }
}

static bool is_message(const cJSON *document)
{
    return text_equal(json_text(document, "reason"), "benchmark-complete");
}

static void read_message(Suite *suite, const cJSON *message)
{
    open_case(suite, json_text_or(message, "id", ""));
    add_batches(suite, json_get(message, "measured_values"), json_get(message, "iteration_count"),
                json_text_or(message, "unit", "ns"));
}

static const DocumentKind messages = {MESSAGE, is_message, read_message};

static bool is_sample(const cJSON *document)
{
    return cJSON_IsArray(json_get(document, "iters")) && cJSON_IsArray(json_get(document, "times"));
}

static bool is_saved_file(const cJSON *document)
{
    return is_sample(document) || json_at(document, "mean", "point_estimate", NULL) ||
           (json_get(document, "full_id") && json_get(document, "directory_name"));
}

/* The name is only in the file beside it. */
static char *saved_name(Importer *importer)
{
    g_autofree char *dir = g_path_get_dirname(importer->path ? importer->path : ""),
                    *path = g_build_filename(dir, "benchmark.json", NULL);
    g_autoptr(cJSON) description = importer->path && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                       ? json_read_file(path, NULL)
                                       : NULL;

    if (!json_text(description, "full_id"))
        importer_note(importer, "unnamed", "Keep Criterion's benchmark.json beside it.",
                      "%s does not name its benchmark.", importer->label);
    return g_strdup(json_text_or(description, "full_id", "benchmark"));
}

static void read_saved_file(Suite *suite, const cJSON *document)
{
    if (json_get(document, "full_id")) {
        suite_fail(suite, "it only names a benchmark; give the sample.json beside it");
        return;
    }
    if (!is_sample(document) && json_get(document, "median") && !json_get(document, "std_dev")) {
        suite_fail(suite, "it holds Criterion's relative changes; give new/sample.json");
        return;
    }

    g_autofree char *name = saved_name(suite->importer);
    open_case(suite, name);
    if (is_sample(document))
        add_batches(suite, json_get(document, "times"), json_get(document, "iters"), "ns");
    else
        add_value(suite, json_number(json_get(document, "mean"), "point_estimate"), "ns");
}

static void read_raw(Suite *suite, const ImportInput *input)
{
    g_auto(Records) records = records_of(input, RAW_COLUMNS);
    const TableVariant *before = NULL;
    double count_before = 0;

    while (records_next(&records, suite)) {
        g_autoptr(GString) id = g_string_new(records_cell(&records, "group"));
        for (const char *const *part = WORDS("function", "value"); *part; part++) {
            if (*records_cell(&records, *part))
                g_string_append_printf(id, "/%s", records_cell(&records, *part));
        }
        open_case(suite, id->str);

        double count = records_number(&records, "iteration_count");
        if (!*records_cell(&records, "unit"))
            suite_fail(suite, "the row has no unit, so it is no sample");
        /* Batches never shrink. */
        if (!records.file.terminated && suite->variant == before && count < count_before)
            suite_fail(suite, "the last line may have been cut short");
        before = suite->variant;
        count_before = count;
        add_value(suite, records_number(&records, "sample_measured_value") / count,
                  records_cell(&records, "unit"));
    }
}

static bool has_estimate(const Lines *lines, const char *label)
{
    const char *low = text_after(lines_word(lines, 1 - ESTIMATE_WORDS), "[");

    return text_equal(lines_word(lines, -ESTIMATE_WORDS), label) && low &&
           !isnan(word_number(low)) && !isnan(word_number(lines_word(lines, -2))) &&
           g_str_has_suffix(lines_word(lines, -1), "]") &&
           isnan(word_number(lines_word(lines, -3)));
}

static bool is_time(const Lines *lines)
{
    return has_estimate(lines, "time:");
}

/* A long name has a line of its own, above the time. */
static void read_printed(Suite *suite, const ImportInput *input)
{
    g_auto(Lines) lines = lines_of(input);
    g_autofree char *above = g_strdup("");
    TableVariant *latest = NULL;

    while (suite_next_line(suite, &lines)) {
        const char *estimate = lines_word(&lines, -4), *unit = lines_word(&lines, -3);
        if (is_time(&lines)) {
            g_autofree char *name = lines_between(&lines, 0, lines_count(&lines) - ESTIMATE_WORDS);
            /* A process measures each benchmark once. */
            suite_next_process(suite);
            open_case(suite, *name ? name : above);
            add_value(suite, word_number(estimate), unit);
            latest = suite->variant;
        } else if (has_estimate(&lines, "thrpt:")) {
            Figure rate = figure_in(word_number(estimate), unit);
            suite->variant = latest;
            case_set(suite, figure_metric(rate, "bandwidth"), rate);
        } else if (strstr(lines.text->str, "time:   [") && !strchr(lines.text->str, '%')) {
            suite_fail(suite,
                       "the time is not three numbers with units; it may have been cut short");
        } else if (lines_count(&lines)) {
            g_free(above);
            above = g_strdup(lines.text->str);
        }
    }
}

bool criterion_recognise(const ImportInput *input)
{
    return is_saved_file(input->json) || documents_recognise(&messages, input) ||
           records_recognise(input, RAW_COLUMNS) || lines_any(input, "time:", is_time);
}

bool criterion_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);

    if (documents_recognise(&messages, input))
        return documents_read(&messages, importer, input, err);
    if (input->json)
        read_saved_file(&suite, input->json);
    else if (records_recognise(input, RAW_COLUMNS))
        read_raw(&suite, input);
    else
        read_printed(&suite, input);
    /* One `cargo bench` may run targets of both kinds. */
    return suite_finish(&suite, err) &&
           (!libtest_recognise(input) || libtest_read(importer, input, err));
}

char *criterion_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS("time:   [", MESSAGE, "sample_measured_value"));
}
