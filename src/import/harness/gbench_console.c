#include "import/harness/gbench_console.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/gbench.h"
#include "import/harness/suite.h"

#define MARKER " Iterations"

static bool is_heading(const Lines *lines)
{
    return text_equal(lines_word(lines, 0), "Benchmark") &&
           text_equal(lines_word(lines, 1), "Time") && text_equal(lines_word(lines, 2), "CPU") &&
           text_equal(lines_word(lines, 3), "Iterations");
}

static double seconds_at(const Lines *lines, int at)
{
    const char *unit = lines_word(lines, at + 1);

    return g_strv_contains(WORDS("ns", "us", "ms", "s"), unit)
               ? figure_in(word_number(lines_word(lines, at)), unit).value
               : NAN;
}

/* NAME TIME UNIT CPU UNIT ITERATIONS COUNTER... A template's name may have blanks. */
static int place_of_time(const Lines *lines)
{
    for (int at = 1; at < lines_count(lines); at++) {
        if (!isnan(seconds_at(lines, at)) && !isnan(seconds_at(lines, at + 2)))
            return at;
    }
    return 0;
}

static int place_of_failure(const Lines *lines)
{
    int at = lines_find(lines, "OCCURRED:");
    return at > 1 ? at - 1 : MAX(0, lines_find(lines, "SKIPPED:"));
}

static void open_case(Suite *suite, const char *name)
{
    g_autoptr(cJSON) parameters = gbench_factors(name);
    g_autofree char *benchmark = g_strdup(json_text(parameters, "benchmark"));

    json_remove(parameters, "benchmark");
    case_open(suite, benchmark, parameters, name);
}

static void add_times(Suite *suite, const Lines *lines, int at, const char *name)
{
    open_case(suite, name);
    if (!word_is_count(lines_word(lines, at + 4)))
        suite_fail(suite, "it has no count of iterations; the line may have been cut short");
    if (seconds_at(lines, at) == 0) {
        case_add_failure(suite, "its time is too small to print; use --benchmark_format=json");
        return;
    }
    case_add_seconds(suite, seconds_at(lines, at));
    case_set(suite, "real_time", figure_seconds(seconds_at(lines, at)));
    case_set(suite, "cpu_time", figure_seconds(seconds_at(lines, at + 2)));
}

/*
 * Aggregates are NAME_mean and then such as NAME_median. The mean stands in for repetitions that
 * are not shown. A benchmark's own name may end in _mean too, but then no _stddev follows.
 */
static void read_row(Suite *suite, const Lines *lines, int at, GHashTable *repeated,
                     GHashTable *sampled)
{
    g_autofree char *name = lines_between(lines, 0, at);
    const char *ending = strrchr(name, '_');
    g_autofree char *stem = ending ? g_strndup(name, ending - name) : NULL;

    if (!stem || !g_hash_table_contains(repeated, stem)) {
        add_times(suite, lines, at, name);
        g_hash_table_add(sampled, g_steal_pointer(&name));
    } else if (text_equal(ending, "_mean") && !g_hash_table_contains(sampled, stem)) {
        add_times(suite, lines, at, stem);
    }
}

/* The cases that have aggregates. */
static GHashTable *repeated_cases(const ImportInput *input)
{
    GHashTable *repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Lines) lines = lines_of(input);

    while (lines_next(&lines)) {
        g_autofree char *name = lines_between(&lines, 0, place_of_time(&lines));
        if (g_str_has_suffix(name, "_stddev"))
            g_hash_table_add(repeated, g_strndup(name, strlen(name) - strlen("_stddev")));
    }
    return repeated;
}

bool gbench_console_recognise(const ImportInput *input)
{
    return lines_any(input, MARKER, is_heading);
}

bool gbench_console_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_autoptr(GHashTable) repeated = repeated_cases(input),
                          sampled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (bool in_table = false; suite_next_line(&suite, &lines);) {
        if (is_heading(&lines)) {
            in_table = true;
            suite_next_process(&suite);
        } else if (in_table && place_of_failure(&lines)) {
            g_autofree char *name = lines_between(&lines, 0, place_of_failure(&lines)),
                            *reason = lines_between(&lines, place_of_failure(&lines),
                                                    lines_count(&lines));
            open_case(&suite, name);
            case_add_failure(&suite, reason);
        } else if (in_table && place_of_time(&lines)) {
            read_row(&suite, &lines, place_of_time(&lines), repeated, sampled);
        }
    }
    return suite_finish(&suite, err);
}

char *gbench_console_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}
