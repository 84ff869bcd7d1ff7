#include "import/harness/libtest.h"

#include <math.h>

#include "base/text.h"
#include "import/harness/suite.h"

#define MARKER "/iter (+/- "

/* test NAME ... bench: 1,234.50 ns/iter (+/- 56.7) = 830 MB/s */
static int place_of_value(const Lines *lines)
{
    int at = lines_find(lines, "bench:");

    return text_equal(lines_word(lines, 0), "test") && at > 2 &&
                   text_equal(lines_word(lines, at - 1), "...")
               ? at + 1
               : 0;
}

static bool is_result(const Lines *lines)
{
    int at = place_of_value(lines);
    return at && g_str_has_suffix(lines_word(lines, at + 1), "/iter");
}

bool libtest_recognise(const ImportInput *input)
{
    return lines_any(input, MARKER, is_result);
}

char *libtest_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}

static void read_result(Suite *suite, const Lines *lines, const char *name)
{
    int at = lines_find(lines, "bench:") + 1;
    Figure figure = figure_in(word_number(lines_word(lines, at)), lines_word(lines, at + 1));

    case_open(suite, name, NULL, name);
    if (!g_str_has_suffix(lines_word(lines, at + 1), "/iter"))
        suite_fail(suite, "its value has no unit; the line may have been cut short");
    case_add(suite, figure_metric(figure, "value"), figure);
    if (text_equal(lines_word(lines, -3), "=") && text_equal(lines_word(lines, -1), "MB/s"))
        case_set(suite, "bandwidth", figure_in(word_number(lines_word(lines, -2)), "MB/s"));
}

/* `cargo bench` calls every unit test "ignored", so that word tells of no skipped benchmark. */
bool libtest_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_autofree char *name = NULL; /* a warning may come between it and its result */

    while (suite_next_line(&suite, &lines)) {
        if (text_equal(lines_word(&lines, 0), "test") && lines_find(&lines, "...") > 1) {
            g_free(name);
            name = lines_between(&lines, 1, lines_find(&lines, "..."));
        }
        if (name && (place_of_value(&lines) ||
                     (lines_find(&lines, "bench:") >= 0 && strstr(lines.text->str, MARKER)))) {
            read_result(&suite, &lines, name);
        } else if (text_after(lines.text->str, "test result:")) {
            suite_next_process(&suite);
        } else if (name && text_after(lines.text->str, "test ") &&
                   g_str_has_suffix(lines.text->str, " ... FAILED")) {
            case_open(&suite, name, NULL, name);
            case_add_failure(&suite, "it failed");
        }
    }
    return suite_finish(&suite, err);
}
