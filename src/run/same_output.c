#include "run/same_output.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define EXCERPT_BYTES 60
#define LONGEST_NUMBER 400

typedef struct {
    const char *at, *end, *line;
} Cursor;

static Cursor cursor_on(GMappedFile *file)
{
    const char *text =
        file && g_mapped_file_get_length(file) ? g_mapped_file_get_contents(file) : "";
    return (Cursor){text, text + (file ? g_mapped_file_get_length(file) : 0), text};
}

/* The length of the decimal number at the cursor, or 0. */
static size_t read_number(const Cursor *cursor, double *value)
{
    char text[LONGEST_NUMBER + 1], *stop;
    size_t length = 0;

    while (length < LONGEST_NUMBER && cursor->at + length < cursor->end && cursor->at[length] &&
           strchr("0123456789.eE+-", cursor->at[length]))
        length++;
    memcpy(text, cursor->at, length);
    text[length] = '\0';
    *value = g_ascii_strtod(text, &stop);
    return isfinite(*value) ? (size_t)(stop - text) : 0;
}

static char *excerpt(const Cursor *cursor)
{
    const char *start = cursor->at - cursor->line > EXCERPT_BYTES / 2
                            ? cursor->at - EXCERPT_BYTES / 2
                            : cursor->line;
    const char *stop = start;

    if (start == cursor->end)
        return g_strdup("nothing more");
    while (stop < cursor->end && *stop != '\n' && stop - start < EXCERPT_BYTES)
        stop++;

    g_autofree char *valid = g_utf8_make_valid(start, stop - start);
    return g_strconcat("\"", valid, "\"", NULL);
}

char *output_difference(const char *expected_path, const char *actual_path, double tolerance)
{
    g_autoptr(GMappedFile) expected_file = g_mapped_file_new(expected_path, false, NULL);
    g_autoptr(GMappedFile) actual_file = g_mapped_file_new(actual_path, false, NULL);
    Cursor expected = cursor_on(expected_file), actual = cursor_on(actual_file);
    long line = 1;

    while (expected.at < expected.end && actual.at < actual.end) {
        double a = 0, b = 0;
        size_t length_a = tolerance > 0 ? read_number(&expected, &a) : 0;
        size_t length_b = length_a ? read_number(&actual, &b) : 0;
        if (length_b) {
            if (fabs(a - b) > tolerance * fmax(1, fmax(fabs(a), fabs(b))))
                break;
            expected.at += length_a;
            actual.at += length_b;
            continue;
        }
        if (*expected.at != *actual.at)
            break;
        actual.at++;
        if (*expected.at++ == '\n') {
            line++;
            expected.line = expected.at;
            actual.line = actual.at;
        }
    }
    if (expected.at == expected.end && actual.at == actual.end)
        return NULL;

    g_autofree char *got = excerpt(&actual), *wanted = excerpt(&expected);
    return g_strdup_printf("line %ld of the output has %s where the baseline has %s", line, got,
                           wanted);
}
