#include "run/same_output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "import/printed.h"

#define EXCERPT_BYTES 60
#define LONGEST_NUMBER 400
#define WINDOW_BYTES 65536

/* A window on a file of any size, with a NUL after it. */
typedef struct {
    Fd fd;
    int error;
    bool at_end_of_file;
    char *at, *end;
    char text[WINDOW_BYTES + 1];
} Cursor;

static void cursor_free(Cursor *cursor)
{
    fd_close(cursor->fd);
    g_free(cursor);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_free)

static Cursor *cursor_open(const char *path)
{
    Cursor *cursor = g_new(Cursor, 1);

    cursor->fd = open(path, O_RDONLY | O_CLOEXEC);
    cursor->error = cursor->fd < 0 ? errno : 0;
    cursor->at_end_of_file = cursor->fd < 0;
    cursor->at = cursor->end = cursor->text;
    *cursor->end = '\0';
    return cursor;
}

/* Keeps a whole number ahead and an excerpt behind. False if nothing is left. */
static bool cursor_fill(Cursor *cursor)
{
    while (!cursor->at_end_of_file && cursor->end - cursor->at <= LONGEST_NUMBER) {
        size_t behind = MIN((size_t)(cursor->at - cursor->text), EXCERPT_BYTES),
               kept = behind + (size_t)(cursor->end - cursor->at);
        memmove(cursor->text, cursor->at - behind, kept);

        ssize_t got = read(cursor->fd, cursor->text + kept, WINDOW_BYTES - kept);
        cursor->error = got < 0 ? errno : 0;
        cursor->at_end_of_file = got <= 0;
        cursor->at = cursor->text + behind;
        cursor->end = cursor->text + kept + MAX(got, 0);
        *cursor->end = '\0';
    }
    return cursor->at < cursor->end;
}

typedef struct {
    size_t length; /* 0 if there is none */
    double value;
    bool whole;
} Number;

static Number number_at(const Cursor *cursor)
{
    char text[LONGEST_NUMBER + 1], *stop;
    size_t length = MIN(strspn(cursor->at, "0123456789.eE+-"), LONGEST_NUMBER);

    memcpy(text, cursor->at, length);
    text[length] = '\0';

    double value = g_ascii_strtod(text, &stop);
    *stop = '\0';
    return (Number){isfinite(value) ? (size_t)(stop - text) : 0, value, !strpbrk(text, ".eE")};
}

static char *excerpt(const Cursor *cursor)
{
    const char *start = cursor->at, *stop;

    while (start > cursor->text && start[-1] != '\n' && cursor->at - start < EXCERPT_BYTES / 2)
        start--;
    if (start == cursor->end)
        return g_strdup("nothing more");
    for (stop = start; stop < cursor->end && *stop != '\n' && stop - start < EXCERPT_BYTES;)
        stop++;

    g_autofree char *valid = g_utf8_make_valid(start, stop - start);
    return g_strconcat("\"", valid, "\"", NULL);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* NumPy and printf pad to the widest number, and NumPy breaks long lines by that width. */
static void skip_padding(Cursor *cursor, long *line)
{
    for (; cursor_fill(cursor) &&
           (is_blank(*cursor->at) || (*cursor->at == '\n' && cursor->at[1] == ' '));
         cursor->at++)
        *line += *cursor->at == '\n';
}

static bool numbers_agree(const Cursor *expected, Number a, const Cursor *actual, Number b,
                          Tolerance tolerance)
{
    if (tolerance.exact_integers && a.whole && b.whole && (a.value != 0 || b.value != 0))
        return a.length == b.length && memcmp(expected->at, actual->at, a.length) == 0;
    return fabs(a.value - b.value) <=
           tolerance.fraction * fmax(1, fmax(fabs(a.value), fabs(b.value)));
}

/* Moves both past what agrees, and counts the lines of the second. */
static void advance(Cursor *expected, Cursor *actual, Tolerance tolerance, long *line)
{
    bool lenient = tolerance.fraction > 0;

    for (long unused = 0;;) {
        if (lenient) {
            skip_padding(expected, &unused);
            skip_padding(actual, line);
        }
        if (!(cursor_fill(expected) & cursor_fill(actual)))
            return;

        Number a = lenient ? number_at(expected) : (Number){0},
               b = a.length ? number_at(actual) : a;
        if (b.length ? !numbers_agree(expected, a, actual, b, tolerance)
                     : *expected->at != *actual->at)
            return;
        *line += *actual->at == '\n';
        expected->at += b.length ? a.length : 1;
        actual->at += b.length ? b.length : 1;
    }
}

char *output_difference(const char *expected_path, const char *actual_path, Tolerance tolerance)
{
    g_autoptr(Cursor) expected = cursor_open(expected_path), actual = cursor_open(actual_path);
    long line = 1;

    advance(expected, actual, tolerance, &line);
    if (expected->error || actual->error)
        return g_strdup_printf("the outputs could not be compared: %s",
                               g_strerror(MAX(expected->error, actual->error)));
    if (expected->at == expected->end && actual->at == actual->end)
        return NULL;

    g_autofree char *got = excerpt(actual), *wanted = excerpt(expected);
    return g_strdup_printf("line %ld of the output has %s where the baseline has %s", line, got,
                           wanted);
}

bool output_is_all_nan(const char *path)
{
    g_autoptr(Cursor) cursor = cursor_open(path);
    bool any = false;

    for (char before = ' '; cursor_fill(cursor); before = *cursor->at++) {
        if (*cursor->at == '.' && g_ascii_isdigit(before))
            return false;
        any = any || (!g_ascii_isalnum(before) && printed_non_finite(cursor->at));
    }
    return any;
}
