#include "run/progress.h"

#include <math.h>

#include "base/notice.h"
#include "base/text.h"

#define TERMINAL_PERIOD 0.1
#define LOG_PERIOD 10

double monotonic_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

Progress progress_begin(const Plan *plan, guint variants)
{
    int most = plan->repetitions ? plan->repetitions : plan->last_round;

    return (Progress){.started = monotonic_seconds(),
                      .period = notice_on_terminal() ? TERMINAL_PERIOD : LOG_PERIOD,
                      .budget = plan->repetitions ? 0 : plan->budget,
                      .runs_left = (long)MIN((double)variants * (most + plan->warmup), G_MAXINT),
                      .rounds = most,
                      .warmups = plan->warmup};
}

static char *format_duration(double seconds)
{
    return seconds < 100    ? g_strdup_printf("%.0f s", ceil(seconds))
           : seconds < 6000 ? g_strdup_printf("%.0f min", seconds / 60)
                            : g_strdup_printf("%.1f h", seconds / 3600);
}

void progress_stretch(Progress *progress, guint cases, int rounds, long runs_left)
{
    double elapsed = monotonic_seconds() - progress->started,
           left = elapsed / (double)progress->runs_done * (double)runs_left;
    g_autofree char *duration = format_duration(left);

    if (!runs_left)
        return;
    notice("This is a suite of %u case%s, so it gets at least %d rounds, which will take about %s "
           "more. --budget or --repetitions changes that.",
           cases, text_plural(cases), rounds, duration);
    progress->budget = fmax(progress->budget, elapsed + left);
}

static void append_time_left(GString *line, const Progress *progress, double elapsed)
{
    double left = elapsed / (double)progress->runs_done * (double)progress->runs_left;

    if (progress->budget)
        left = fmax(0, fmin(left, progress->budget - elapsed));

    g_autofree char *duration = format_duration(left);
    g_string_append_printf(line, ", %s %s left", progress->budget ? "at most" : "about", duration);
}

void progress_show(Progress *progress, Round round, const char *variant)
{
    double now = monotonic_seconds();

    if (progress->last_shown && now - progress->last_shown < progress->period)
        return;
    progress->last_shown = now;

    g_autoptr(GString) line = g_string_new(NULL);
    if (round.warmup)
        g_string_printf(line, "Warm-up %d of %d", round.number + 1, progress->warmups);
    else
        g_string_printf(line, "Round %d of %s%d", round.number + 1,
                        progress->budget ? "at most " : "", progress->rounds);
    if (progress->runs_done)
        append_time_left(line, progress, now - progress->started);
    g_string_append_printf(line, ": %s", variant);
    notice_progress(line->str);
}
