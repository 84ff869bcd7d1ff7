#include "base/notice.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

static bool is_quiet, is_hushed, questions_forbidden, progress_shown;

void notice_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void notice_hush(bool hushed)
{
    is_hushed = hushed;
}

bool notice_is_quiet(void)
{
    return is_quiet;
}

void notice_forbid_questions(void)
{
    questions_forbidden = true;
}

/* ckx has no colours. Whoever sets NO_COLOR is spared its one other escape, the progress line. */
bool notice_on_terminal(void)
{
    return isatty(STDERR_FILENO) && !text_equal(g_getenv("TERM"), "dumb") &&
           text_is_empty(g_getenv("NO_COLOR"));
}

int terminal_columns(int fd)
{
    struct winsize size;
    double columns;

    if (text_to_number(g_getenv("COLUMNS"), &columns) && columns >= 20 && columns <= 10000)
        return (int)columns;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col >= 20 ? size.ws_col : 0;
}

void notice_end_progress(void)
{
    if (progress_shown) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
}

G_GNUC_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = text_printable(text, true);

    notice_end_progress();
    fprintf(stderr, "%s%s\n", prefix, safe);
}

void notice(const char *format, ...)
{
    va_list arguments;

    if (is_quiet || is_hushed)
        return;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

void warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say("ckx: warning: ", format, arguments);
    va_end(arguments);
}

void notice_progress(const char *line)
{
    if (!notice_on_terminal()) {
        notice("%s", line);
    } else if (!is_quiet) {
        g_autofree char *safe = text_printable(line, false);
        /* Wrapping is off while the line is drawn, or a long one could not be overwritten. */
        fprintf(stderr, "\r\033[?7l%s\033[K\033[?7h", safe);
        progress_shown = true;
    }
}

bool can_ask(void)
{
    return !questions_forbidden && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

static char *read_answer(const char *question, const char *hint)
{
    g_autofree char *safe = text_printable(question, true);
    char line[64];

    notice_end_progress();
    fprintf(stderr, "%s %s ", safe, hint);
    return g_strstrip(g_ascii_strdown(fgets(line, sizeof line, stdin) ? line : "", -1));
}

bool ask_yes(const char *question)
{
    g_autofree char *answer = read_answer(question, "[y/N]");
    return text_equal(answer, "y") || text_equal(answer, "yes");
}

int ask_choice(const char *question, const GPtrArray *choices)
{
    g_autoptr(GString) menu = g_string_new(question);
    guint64 chosen;

    for (guint i = 0; i < choices->len; i++)
        g_string_append_printf(menu, "\n  %u) %s", i + 1, (const char *)choices->pdata[i]);

    g_autofree char *answer = read_answer(menu->str, "\nWhich one?");
    return g_ascii_string_to_unsigned(answer, 10, 1, choices->len, &chosen, NULL) ? (int)chosen - 1
                                                                                  : -1;
}
