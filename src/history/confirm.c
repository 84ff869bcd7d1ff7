#include "history/confirm.h"

#include <math.h>

#include "base/notice.h"
#include "base/text.h"
#include "history/confirmations.h"
#include "history/history.h"
#include "secret/secrets.h"

/* Of commits in a row that cannot be measured, before a range is left as it is. */
#define MOST_SKIPPED 6
/* For a step from zero, which has no ratio. */
#define LARGEST_TELLING 2

typedef struct {
    Trials *trials;
    const HistorySeries *series;
    double margin;
    bool rises;
    bool fresh; /* since runs of the same commits have suggested the step */
    Confirmation *result;
} Inquiry;

static bool is_beyond(const Inquiry *inquiry, double ratio, double mark)
{
    return inquiry->rises ? ratio > mark : ratio < mark;
}

static double nearer_end(const Inquiry *inquiry, Interval ratio)
{
    return inquiry->rises ? ratio.low : ratio.high;
}

static double farther_end(const Inquiry *inquiry, Interval ratio)
{
    return inquiry->rises ? ratio.high : ratio.low;
}

/* Halfway to a ratio, so that a commit is told from one with no effect as soon as may be. */
static double halfway_to(double ratio)
{
    return ratio > 0 ? CLAMP(sqrt(ratio), 1.0 / LARGEST_TELLING, LARGEST_TELLING) : 0.5;
}

/* Yes if they differ as the step does, and no if they are shown to differ by far less. */
static Maybe judge(const Inquiry *inquiry, Interval ratio, double telling)
{
    if (is_beyond(inquiry, nearer_end(inquiry, ratio), 1) &&
        is_beyond(inquiry, ratio.value, telling))
        return MAYBE_YES;
    return !isnan(ratio.low) && !is_beyond(inquiry, farther_end(inquiry, ratio), telling)
               ? MAYBE_NO
               : MAYBE_UNKNOWN;
}

static void set_range(Confirmation *result, const Revision *before, const Revision *after)
{
    g_free(result->before);
    g_free(result->after);
    g_free(result->subject);
    result->before = g_strdup(before->name);
    result->after = g_strdup(after->name);
    result->subject = g_strdup(after->subject);
}

static void set_reason(Confirmation *result, char *reason)
{
    g_free(result->reason);
    result->reason = reason;
}

/* The commit nearest to the middle that has not failed; 0 if there is none. */
static guint next_to_try(const bool *failed, guint low, guint high)
{
    guint middle = (low + high) / 2;

    for (guint tries = 0; tries < MOST_SKIPPED; tries++) {
        guint index = tries % 2 ? middle + (tries + 1) / 2 : middle - tries / 2;
        if (index > low && index < high && !failed[index])
            return index;
    }
    return 0;
}

/* Each commit is set against the first, so that small changes on the way are not lost. */
static bool bisect(const Inquiry *inquiry, const GPtrArray *commits, guint *low, guint *high,
                   GError **err)
{
    g_autofree bool *failed = g_new0(bool, commits->len);
    const Revision *const *all = (const Revision *const *)commits->pdata;
    double telling = sqrt(inquiry->result->whole_ratio);

    for (guint middle; (middle = next_to_try(failed, *low, *high));) {
        g_auto(TrialResult) tried = {0};
        if (!trials_run(inquiry->trials, (Trial){all[0]->name, all[middle]->name, telling, false},
                        &tried, err))
            return false;
        failed[middle] = tried.reason;
        if (tried.reason)
            set_reason(inquiry->result, g_steal_pointer(&tried.reason));
        else
            *(is_beyond(inquiry, tried.ratio.value, telling) ? high : low) = middle;
    }
    if (*high - *low == 1)
        set_reason(inquiry->result, NULL);
    return true;
}

/* The bisection only chooses. What is said of a commit comes from fresh runs against its parent. */
static bool narrow(const Inquiry *inquiry, GError **err)
{
    Confirmation *result = inquiry->result;
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    g_autoptr(GError) failure = NULL;

    g_ptr_array_add(ends, result->before);
    g_ptr_array_add(ends, result->after);

    g_autoptr(RevisionAnswer) answer = git_ask_revisions(
        "between", &(RevisionRequest){.project = trials_project(inquiry->trials), .names = ends},
        &failure);
    if (!answer || list_length(answer->levels) < 2) {
        set_reason(result,
                   g_strdup(failure ? failure->message : "no commits lead from one to the other"));
        return true;
    }

    const Revision *const *all = (const Revision *const *)answer->levels->pdata;
    guint low = 0, last = answer->levels->len - 1, high = last;
    /* If the first is on another line of history, the second is where the two lines meet. */
    bool is_aside = answer->aside;
    set_range(result, all[0], all[last]);
    result->commits = is_aside ? 0 : (int)last;
    if (!bisect(inquiry, answer->levels, &low, &high, err))
        return false;
    if (high - low == last)
        return true;

    g_auto(TrialResult) tried = {0};
    double telling = pow(result->whole_ratio, 1.0 / 3);
    if (!trials_run(inquiry->trials, (Trial){all[low]->name, all[high]->name, telling, true},
                    &tried, err))
        return false;
    if (judge(inquiry, tried.ratio, telling) != MAYBE_YES) {
        set_reason(result,
                   g_strdup(tried.reason ? tried.reason
                                         : "no single commit was shown to make much of it"));
        return true;
    }
    set_range(result, all[low], all[high]);
    for (guint i = high; i <= last && !result->first_recorded; i++) {
        if (series_find_commit(inquiry->series, all[i]->name) >= 0)
            result->first_recorded = g_strdup(all[i]->name);
    }
    result->commits = is_aside && !low ? 0 : (int)(high - low);
    result->ratio = tried.ratio;
    result->confidence = tried.confidence;
    return true;
}

/* The least that the recordings say the step is, but no less than the margin. */
static double telling_ratio(const Inquiry *inquiry, const HistoryStep *step)
{
    double least = isnan(step->ratio.low) ? step->ratio.value : nearer_end(inquiry, step->ratio),
           half = isnan(least) ? (inquiry->rises ? LARGEST_TELLING : 0.5) : halfway_to(least),
           least_telling = 1 + (inquiry->rises ? 1 : -1) * inquiry->margin / 2;

    return is_beyond(inquiry, half, least_telling) ? half : least_telling;
}

/* A busy week may have swollen a real step. Such a difference is tried again at its own size. */
static bool is_smaller_step(const Inquiry *inquiry, Interval ratio)
{
    return is_beyond(inquiry, nearer_end(inquiry, ratio), 1) &&
           fabs(ratio.value - 1) > inquiry->margin;
}

static bool inquire(const Inquiry *inquiry, const HistoryStep *step, GError **err)
{
    Confirmation *result = inquiry->result;
    double telling = telling_ratio(inquiry, step);

    for (char **pair = step->commits; *pair && result->confirmed != MAYBE_YES; pair += 2) {
        g_auto(TrialResult) tried = {0};
        if (!trials_run(inquiry->trials, (Trial){pair[0], pair[1], telling, inquiry->fresh}, &tried,
                        err))
            return false;

        Maybe outcome = judge(inquiry, tried.ratio, telling);
        if (outcome != MAYBE_YES && is_smaller_step(inquiry, tried.ratio)) {
            double lesser = halfway_to(tried.ratio.value);
            if (!trials_run(inquiry->trials, (Trial){pair[0], pair[1], lesser, true}, &tried, err))
                return false;
            outcome = judge(inquiry, tried.ratio, lesser);
        }
        if (outcome == MAYBE_NO && trials_stale_file(inquiry->trials)) {
            outcome = MAYBE_UNKNOWN;
            tried.reason =
                g_strdup_printf("both commits ran today's %s, which changed between the "
                                "recordings; give a --build that makes it in the checkout",
                                trials_stale_file(inquiry->trials));
        }
        if (pair != step->commits && outcome != MAYBE_YES)
            break;
        set_range(result, &(Revision){.name = pair[0]}, &(Revision){.name = pair[1]});
        result->confirmed = outcome;
        result->ratio = tried.ratio;
        result->confidence = tried.confidence;
        set_reason(result, outcome ? NULL
                           : tried.reason
                               ? g_steal_pointer(&tried.reason)
                               : g_strdup("the runs were too noisy; give a longer --budget"));
    }
    result->whole_ratio = result->confirmed == MAYBE_YES ? result->ratio.value : NAN;
    return result->confirmed != MAYBE_YES || narrow(inquiry, err);
}

static bool has_risen(const History *history, const HistoryStep *step)
{
    const HistorySeries *series = history->series->pdata[step->series];
    const HistoryPoint *after = series->points->pdata[step->point],
                       *before = series->points->pdata[MAX(step->point, 1) - 1];

    return isnan(step->ratio.value) ? after->value > before->value : step->ratio.value > 1;
}

/* What the first runs find stands in for the recordings, and is then confirmed as any step is. */
static bool look_into(Inquiry *inquiry, const HistoryStep *spot, GError **err)
{
    Confirmation *result = inquiry->result;
    g_auto(TrialResult) tried = {0};

    if (!trials_run(inquiry->trials, (Trial){spot->commits[0], spot->commits[1], NAN, false},
                    &tried, err))
        return false;
    if (!verdict_differs(tried.verdict) || fabs(tried.ratio.value - 1) <= inquiry->margin) {
        set_range(result, &(Revision){.name = spot->commits[0]},
                  &(Revision){.name = spot->commits[1]});
        result->confirmed = tried.reason ? MAYBE_UNKNOWN : MAYBE_NO;
        result->ratio = tried.ratio;
        result->confidence = tried.confidence;
        set_reason(result, g_steal_pointer(&tried.reason));
        return true;
    }

    HistoryStep step = *spot;
    step.ratio = tried.ratio;
    step.verdict = result->verdict = tried.verdict;
    inquiry->rises = tried.ratio.value > 1;
    inquiry->fresh = true;
    return trials_take_step(inquiry->trials, &step, err) && inquire(inquiry, &step, err);
}

static bool confirm_step(const History *history, const HistoryStep *step, Trials *trials,
                         Confirmation *result, GError **err)
{
    g_autoptr(GError) obstacle = NULL;
    Inquiry inquiry = {trials,
                       history->series->pdata[step->series],
                       history->margin / 100,
                       has_risen(history, step),
                       false,
                       result};

    result->metric = g_strdup(step->metric);
    result->variant = g_strdup(step->variant);
    result->found_before = json_scalar_text(step->before);
    result->found_after = json_scalar_text(step->after);
    result->verdict = step->verdict;
    if (!trials_take_step(trials, step, &obstacle)) {
        result->reason = g_strdup(obstacle->message);
        return true;
    }
    if (!(verdict_differs(step->verdict) ? inquire(&inquiry, step, err)
                                         : look_into(&inquiry, step, err)))
        return false;
    result->experiment = g_strdup(trials_experiment(trials));
    result->build = g_strdup(trials_build(trials));
    conceal_struct(&confirmation_type, result);
    return true;
}

/* A suspect that has become a step by now, which its blind spot would only find again. */
static bool holds_a_step(const History *history, const HistoryStep *spot)
{
    const HistorySeries *series = history->series->pdata[spot->series];
    const HistoryPoint *const *points = (const HistoryPoint *const *)series->points->pdata;

    LIST_EACH (const HistoryStep, step, history->steps) {
        if (step->confirmed == MAYBE_YES && step->series == spot->series && step->point &&
            points[step->point - 1]->level == points[spot->point]->level &&
            points[step->point]->level == points[spot->point]->level)
            return true;
    }
    return false;
}

/* With another build, the commits may differ after all. */
static bool is_settled(const HistoryStep *step, const Trials *trials)
{
    return step->confirmed == MAYBE_YES ||
           (step->confirmed == MAYBE_NO &&
            text_equal(step->confirmation->build, trials_build(trials)));
}

/* Marking replaces the history's lists, so it comes after all of one list. */
static bool confirm_each(History *history, const GPtrArray *steps, const Entry *experiment,
                         Trials *trials, GError **err)
{
    g_autoptr(Confirmations) done = confirmations_new();
    bool good = true;

    LIST_EACH (const HistoryStep, step, steps) {
        if (!good || !step->commits || is_settled(step, trials) ||
            (steps == history->blind_spots && holds_a_step(history, step)))
            continue;

        g_autoptr(Confirmation) result = confirmation_new();
        good = confirm_step(history, step, trials, result, err) &&
               (!result->confirmed || confirmations_add(experiment, result, err));
        if (good)
            list_add(&done->confirmations, g_steal_pointer(&result));
    }
    history_mark(history, done->confirmations);
    return good;
}

bool history_confirm(History *history, const Entry *experiment, Trials *trials, GError **err)
{
    return confirm_each(history, history->steps, experiment, trials, err) &&
           confirm_each(history, history->changes, experiment, trials, err) &&
           confirm_each(history, history->suspects, experiment, trials, err) &&
           confirm_each(history, history->blind_spots, experiment, trials, err);
}
