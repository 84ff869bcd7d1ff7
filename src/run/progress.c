#include "run/progress.h"

#include <math.h>

#include "base/notice.h"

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

static void append_time_left(GString *line, const Progress *progress, double elapsed)
{
    double left = elapsed / (double)progress->runs_done * (double)progress->runs_left;

    if (progress->budget)
        left = fmax(0, fmin(left, progress->budget - elapsed));
    g_string_append(line, progress->budget ? ", at most " : ", about ");
    if (left < 100)
        g_string_append_printf(line, "%.0f s left", ceil(left));
    else if (left < 6000)
        g_string_append_printf(line, "%.0f min left", left / 60);
    else
        g_string_append_printf(line, "%.1f h left", left / 3600);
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
