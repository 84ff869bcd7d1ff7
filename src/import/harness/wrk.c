#include "import/harness/wrk.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "import/harness/suite.h"
#include "table/tails.h"

#define MARKER " threads and "
#define MOST_PERCENTILES 20

static bool starts_test(const Lines *lines)
{
    return text_equal(lines_word(lines, -5), "Running") &&
           text_equal(lines_word(lines, -3), "test") && text_equal(lines_word(lines, -2), "@");
}

static bool is_load(const Lines *lines)
{
    return word_is_count(lines_word(lines, 0)) && word_is_count(lines_word(lines, 3)) &&
           text_equal(lines_word(lines, 1), "threads") &&
           text_equal(lines_word(lines, 4), "connections");
}

/* Each figure has its own suffix. The sizes are powers of two. */
static double scaled(const char *word)
{
    static const struct {
        const char *suffix;
        double scale;
    } suffixes[] = {{"us", 1e-6}, {"ms", 1e-3},   {"s", 1},       {"m", 60},      {"h", 3600},
                    {"B", 1},     {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {"TB", 0x1p40}};
    char *suffix;
    double value = g_ascii_strtod(word, &suffix);

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes) && suffix > word; i++) {
        if (text_equal(suffix, suffixes[i].suffix))
            return value * suffixes[i].scale;
    }
    return NAN;
}

static void read_line(cJSON *test, const Lines *lines)
{
    const char *first = lines_word(lines, 0), *text = lines->text->str;
    cJSON *times = json_object_in(test, "times");

    if (is_load(lines)) {
        json_set_text(test, "threads", first);
        json_set_text(test, "connections", lines_word(lines, 3));
    } else if (text_equal(first, "Latency") && !isnan(scaled(lines_word(lines, 1)))) {
        json_set_number(times, "latency", scaled(lines_word(lines, 1)));
        json_set_number(times, "latency:max", scaled(lines_word(lines, 3)));
    } else if (lines_count(lines) == 2 && g_ascii_isdigit(*first) && g_str_has_suffix(first, "%")) {
        g_autofree char *metric = g_strdup_printf("latency:p%g", g_ascii_strtod(first, NULL));
        /* wrk2 gives the corrected latencies first. */
        if (!json_get(times, metric) && json_length(times) < MOST_PERCENTILES)
            json_set_number(times, metric, scaled(lines_word(lines, 1)));
    } else if (text_after(text, "Non-2xx or 3xx responses:") ||
               (text_after(text, "Socket errors:") && strpbrk(text, "123456789"))) {
        json_set_text(test, "fault", text);
    } else if (word_is_count(first) && text_equal(lines_word(lines, 1), "requests")) {
        json_set_number(test, "requests", word_number(first));
        if (text_equal(first, "0"))
            json_set_text(test, "fault", "no request was answered");
    } else if (text_equal(first, "Requests/sec:") && lines->terminated) {
        json_set_number(test, "rate", word_number(lines_word(lines, 1)));
    } else if (text_equal(first, "Transfer/sec:")) {
        json_set_number(test, "bandwidth", scaled(lines_word(lines, 1)));
    }
}

/* A run's server may be on another port each time, or be the very thing that is compared. */
static char *name_in_run(const char *url, bool urls_differ)
{
    const char *host = strstr(url, "://"), *path = host ? strchr(host + strlen("://"), '/') : NULL;
    return g_strdup(!urls_differ ? "requests" : path ? path : "/");
}

/* wrk prints a percentile however few requests there were. */
static bool is_beyond_reach(const char *metric, double requests)
{
    const char *percent = text_after(metric, "latency:p");
    return percent && word_number(percent) < 100 &&
           requests < tail_values_needed(word_number(percent) / 100);
}

static void add_test(Suite *suite, const cJSON *test, const cJSON *varying)
{
    const char *url = json_text(test, "url");
    bool in_run = !suite->importer->path;
    g_autofree char *name =
        in_run ? name_in_run(url, json_has_text(varying, "url")) : g_strdup(url);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();

    JSON_EACH (key, varying) {
        if (!text_equal(key->valuestring, "url"))
            json_set_text(parameters, key->valuestring, json_text(test, key->valuestring));
    }
    suite->line = (long)json_number(test, "line");

    g_autofree char *whole = case_default_name(name, parameters);
    bool same_load = !json_first(parameters);
    /* Cases are matched by their levels, so the load counts even where all tests have the same. */
    WORDS_EACH (key, WORDS("threads", "connections"))
        json_set_text(parameters, key, json_text(test, key));
    if (in_run && json_has_text(varying, "url") && same_load) {
        case_open_once(suite, name, parameters, whole);
    } else {
        suite_next_process(suite);
        case_open(suite, name, parameters, whole);
    }
    if (!json_get(test, "rate"))
        suite_fail(suite, "the test has no whole line of Requests/sec; it may have been cut short");
    case_add(suite, "throughput", figure_rate(json_number(test, "rate")));
    case_set(suite, "bandwidth", figure_in(json_number(test, "bandwidth"), "B/s"));
    JSON_EACH (time, json_get(test, "times"))
        if (!is_beyond_reach(time->string, json_number(test, "requests")))
            case_set(suite, time->string, figure_seconds(json_value(time)));
    if (json_text(test, "fault"))
        case_reject(suite, json_text(test, "fault"));
}

bool wrk_recognise(const ImportInput *input)
{
    return lines_any(input, MARKER, is_load) && lines_any(input, " test @ ", starts_test);
}

bool wrk_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_autoptr(cJSON) tests = cJSON_CreateArray();

    for (cJSON *test = NULL; lines_next(&lines);) {
        if (starts_test(&lines)) {
            test = json_push_object(tests);
            json_set_text(test, "url", lines_word(&lines, -1));
            json_set_number(test, "line", (double)lines.number);
        } else if (test && !json_get(test, "bandwidth")) {
            read_line(test, &lines);
        }
    }

    g_autoptr(cJSON) varying = settings_that_vary(tests, WORDS("url", "threads", "connections"));
    JSON_EACH (test, tests)
        add_test(&suite, test, varying);
    return suite_finish(&suite, err);
}

char *wrk_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}
