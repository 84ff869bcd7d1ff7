#include "import/harness/catch2_console.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/catch2_cases.h"

#define MARKER "benchmark name  "
/* Three times, each with its unit. */
#define ESTIMATE_WORDS 6
/* Samples, iterations, and a time with its unit. */
#define COUNT_WORDS 4

typedef enum { OUTSIDE, IN_TITLE, IN_HEADING, IN_TABLE } Place;

typedef struct {
    Catch2Test *test;
    Place place;
    bool analysed;  /* whether the mean is on the line after the name */
    GString *words; /* of a title or a name, which may be wrapped over several lines */
    TableVariant *awaiting;
} Console;

static bool is_heading(const Lines *lines)
{
    return text_after(lines->text->str, MARKER) && text_equal(lines_word(lines, 2), "samples") &&
           text_equal(lines_word(lines, 3), "iterations");
}

static double seconds_at(const Lines *lines, int at)
{
    const char *unit = lines_word(lines, at + 1);
    Figure time =
        figure_in(word_number(lines_word(lines, at)), text_equal(unit, "m") ? "min" : unit);

    return text_equal(time.unit, "s") ? time.value : NAN;
}

static bool is_estimate(const Lines *lines)
{
    return lines->indented && lines_count(lines) == ESTIMATE_WORDS &&
           !isnan(seconds_at(lines, 0)) && !isnan(seconds_at(lines, -2));
}

static bool ends_with_counts(const Lines *lines)
{
    return word_is_count(lines_word(lines, -COUNT_WORDS)) && word_is_count(lines_word(lines, -3));
}

static void add_words(GString *words, const char *separator, const char *more)
{
    g_string_append_printf(words, "%s%s", words->len && *more ? separator : "", more);
}

static void stop_waiting(Console *console, const char *reason)
{
    console->test->suite->variant = g_steal_pointer(&console->awaiting);
    case_add_failure(console->test->suite, reason);
}

static void read_table_line(Console *console, const Lines *lines)
{
    Suite *suite = console->test->suite;
    bool timed = ends_with_counts(lines) && !isnan(seconds_at(lines, -2));

    if (is_estimate(lines)) {
        suite->variant = g_steal_pointer(&console->awaiting);
        case_add_seconds(suite, seconds_at(lines, 0));
    } else if (strstr(lines->text->str, "Benchmark failed (")) {
        g_autofree char *rest = lines_between(lines, 0, lines_find(lines, "Benchmark"));
        add_words(console->words, " ", rest);
        if (!console->awaiting && console->words->len) {
            catch2_open_benchmark(console->test, console->words->str);
            console->awaiting = suite->variant;
        }
        stop_waiting(console, "it threw an exception");
        g_string_truncate(console->words, 0);
    } else if (timed) {
        g_autofree char *rest = lines_between(lines, 0, lines_count(lines) - COUNT_WORDS);
        stop_waiting(console, "it gave no mean");
        add_words(console->words, " ", rest);
        catch2_open_benchmark(console->test, console->words->str);
        if (console->analysed)
            console->awaiting = suite->variant;
        else
            case_add_seconds(suite, seconds_at(lines, -2));
        g_string_truncate(console->words, 0);
    } else if (!lines_count(lines)) {
        g_string_truncate(console->words, 0);
    } else {
        add_words(console->words, " ", lines->text->str);
    }
}

/* A title stands between two rules, and a table's heading above one. */
static void read_rule(Console *console)
{
    if (console->place == IN_TITLE)
        catch2_test_start(console->test, console->words->str);
    console->place = console->place == IN_HEADING ? IN_TABLE
                     : console->place == IN_TITLE ? OUTSIDE
                                                  : IN_TITLE;
    g_string_truncate(console->words, 0);
    stop_waiting(console, "it gave no mean");
}

static void read_line(Console *console, const Lines *lines)
{
    if (lines_is_rule(lines, '-')) {
        read_rule(console);
    } else if (lines_is_rule(lines, '=') || lines_is_rule(lines, '~')) {
        stop_waiting(console, "it gave no mean");
        suite_next_process(console->test->suite);
        console->place = OUTSIDE;
    } else if (is_heading(lines)) {
        console->place = IN_HEADING;
        console->analysed = !text_equal(lines_word(lines, -1), "mean");
    } else if (console->place == IN_TITLE) {
        add_words(console->words, lines->indented ? "/" : " ", lines->text->str);
    } else if (text_equal(lines_word(lines, -1), "FAILED:")) {
        stop_waiting(console, "its test case failed");
        catch2_test_failed(console->test, "its test case failed");
    } else if (text_equal(lines_word(lines, -1), "SKIPPED:") && !console->test->measured->len) {
        catch2_test_failed(console->test, "skipped");
    } else if (console->place == IN_TABLE) {
        read_table_line(console, lines);
    }
}

bool catch2_console_recognise(const ImportInput *input)
{
    return lines_any(input, MARKER, is_heading);
}

bool catch2_console_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_auto(Catch2Test) test = catch2_test_of(&suite);
    g_autoptr(GString) words = g_string_new(NULL);
    Console console = {.test = &test, .words = words};

    while (suite_next_line(&suite, &lines))
        read_line(&console, &lines);
    suite.variant = console.awaiting;
    if (console.awaiting)
        suite_fail(&suite, "its mean is missing; the text may have been cut short");
    return suite_finish(&suite, err);
}

char *catch2_console_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}
