#include "history/series.h"

#include <math.h>

#include "base/words.h"
#include "history/stretches.h"
#include "secret/secrets.h"
#include "stats/steps.h"

/* Up to this length a series may well hide a step, so weaker ones are named as suspects. */
#define SHORT_SERIES 30
#define WEAK_FAMILY 0.03
/* Where noise could hide more than this, a confirmation also runs the ends of each level. */
#define HIDDEN_STEP 0.05
/* So many points stand for one end of a series. */
#define END_POINTS 5
#define DRIFT_DEVIATIONS 5

/* One stretch, on the scale on which its steps are sought. */
typedef struct {
    History *history;
    const Track *track;
    const GArray *stretch;
    double *scaled;
    double unit; /* 0 if they are logarithms; else what they were divided by */
} Search;

static cJSON *place_of(const History *history, const Observation *one)
{
    const Occasion *occasion = one->occasion;
    const char *text =
        history->along == ALONG_COMMITS && occasion->commit ? occasion->commit : occasion->date;

    return !isnan(one->step) ? cJSON_CreateNumber(one->step)
           : text            ? cJSON_CreateString(text)
                             : cJSON_CreateNumber(occasion->recording + 1);
}

/* Noise grows with the value, so logarithms make it even. A zero has none. */
static void scale(Search *search)
{
    const GArray *stretch = search->stretch;
    bool positive = true;

    for (guint i = 0; i < stretch->len; i++) {
        positive = positive && observation_at(stretch, i)->value > 0;
        search->unit += fabs(observation_at(stretch, i)->value) / stretch->len;
    }
    search->unit = positive ? 0 : search->unit > 0 ? search->unit : 1;
    for (guint i = 0; i < stretch->len; i++) {
        double value = observation_at(stretch, i)->value;
        search->scaled[i] = positive ? log(value) : value / search->unit;
    }
}

static double unscaled(const Search *search, double value)
{
    return search->unit ? value * search->unit : exp(value);
}

/* NaN for a step from zero, or from below it. */
static Interval ratio_of(const Search *search, double level, Interval jump)
{
    double from = unscaled(search, level) > 0 ? unscaled(search, level) : NAN;

    return (Interval){unscaled(search, level + jump.value) / from,
                      unscaled(search, level + jump.low) / from,
                      unscaled(search, level + jump.high) / from};
}

static Verdict verdict_of_jump(double jump, Direction better)
{
    return verdict_of((Interval){1 + jump, jump > 0 ? 2 : 0, jump > 0 ? 2 : 0}, 0, better);
}

static HistoryStep *step_between(const History *history, const Track *track,
                                 const Observation *before, const Observation *after)
{
    HistoryStep *step = history_step_new();

    step->metric = g_strdup(track->metric);
    step->variant = g_strdup(track->variant);
    step->before = place_of(history, before);
    step->after = place_of(history, after);
    step->series = (int)history->series->len - 1;
    if (history->along != ALONG_COMMITS)
        return step;
    step->subject = after->occasion->subject ? conceal_text(secrets(), after->occasion->subject,
                                                            (Manner){.treatment = AS_MESSAGE})
                                             : NULL;
    step->recording = g_strdup(after->occasion->id);
    step->factors = json_copy(track->factors);
    return step;
}

static void offer_commits(HistoryStep *step, const Observation *before, const Observation *after)
{
    const char *first = before->occasion->commit, *second = after->occasion->commit;

    if (step->recording && first && second && first != second &&
        !(words_have(step->commits, first) && words_have(step->commits, second))) {
        words_add(&step->commits, first);
        words_add(&step->commits, second);
    }
}

static bool is_same_code(const Occasion *a, const Occasion *b)
{
    return a->commit && a->commit == b->commit && !a->dirty && !b->dirty;
}

static void add_step(const Search *search, Step found, double level, bool is_shown)
{
    History *history = search->history;
    const GArray *stretch = search->stretch;
    Interval ratio = ratio_of(search, level, found.jump);
    double margin = history->margin / 100;

    if (fabs(ratio.value - 1) <= margin || (is_shown && found.jump.low * found.jump.high <= 0))
        return;

    const Observation *first = observation_at(stretch, found.earliest - 1),
                      *last = observation_at(stretch, found.latest);
    HistoryStep *step = step_between(history, search->track, observation_at(stretch, found.at - 1),
                                     observation_at(stretch, found.at));
    step->point = (int)found.at;
    step->ratio = is_shown ? ratio : (Interval){ratio.value, NAN, NAN};
    step->verdict = verdict_of_jump(found.jump.value, search->track->better);
    step->earliest = place_of(history, first);
    step->latest = place_of(history, last);
    step->cause =
        stretch_differences(stretch, found.earliest - 1, found.latest, &step->differences);
    if (!step->cause && history->along == ALONG_COMMITS &&
        is_same_code(first->occasion, last->occasion))
        step->cause = WITH_SAME_COMMIT;
    /* A busy night next to a step looks like a part of it. */
    offer_commits(step, first, last);
    if (step->commits && is_shown)
        offer_commits(step, observation_at(stretch, MAX(found.earliest, 2) - 2),
                      observation_at(stretch, MIN(found.latest + 1, stretch->len - 1)));
    list_add(!is_shown     ? &history->suspects
             : step->cause ? &history->changes
                           : &history->steps,
             step);
}

static void add_lone_suspect(const Search *search, size_t at, double from, double to)
{
    add_step(search, (Step){at, at, at, {to - from, NAN, NAN}}, from, false);
}

static bool is_near_any(const GArray *steps, size_t at)
{
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (at <= step->latest + 1 && step->earliest <= at + 1)
            return true;
    }
    return false;
}

/* What more recordings, or a confirmation, may yet show to be a step. */
static void add_suspects(const Search *search, const Segmentation *found)
{
    const double *values = search->scaled;
    size_t count = search->stretch->len, last = count - 1;
    bool is_short = count <= SHORT_SERIES && search->history->along != ALONG_STEPS;

    if (count < FEWEST_HISTORY_POINTS) {
        for (size_t i = 1; is_short && i < count; i++)
            add_lone_suspect(search, i, values[i - 1], values[i]);
        return;
    }

    g_auto(Segmentation) weak =
        is_short ? find_steps((Sample){values, count}, WEAK_FAMILY) : (Segmentation){0};
    if (is_short && found->outliers[0])
        add_lone_suspect(search, 1, values[0], (found->steps->len ? found : &weak)->levels[1]);
    for (guint i = 0; is_short && i < weak.steps->len; i++) {
        Step step = g_array_index(weak.steps, Step, i);
        if (!is_near_any(found->steps, step.at))
            add_step(search, step, weak.levels[step.at - 1], false);
    }

    if (found->outliers[last] && fabs(values[last] - found->levels[last]) > 3 * found->noise)
        add_lone_suspect(search, last, found->levels[last], values[last]);
}

static double median_about_levels(const Search *search, const Segmentation *found, size_t from)
{
    double rest[END_POINTS];

    for (size_t i = 0; i < END_POINTS; i++)
        rest[i] = search->scaled[from + i] - found->levels[from + i];
    return sample_median((Sample){rest, END_POINTS});
}

/* Many small changes add up, and no one of them is a step. */
static double drift_of(const Search *search, const Segmentation *found)
{
    size_t count = search->stretch->len;

    if (count < 2 * (size_t)END_POINTS)
        return NAN;

    double moved = median_about_levels(search, found, count - END_POINTS) -
                   median_about_levels(search, found, 0),
           ratio = ratio_of(search, found->levels[0] - moved / 2, (Interval){moved, 0, 0}).value;
    return fabs(moved) > DRIFT_DEVIATIONS * found->jitter &&
                   fabs(ratio - 1) > 2 * search->history->margin / 100
               ? ratio
               : NAN;
}

static void add_series(const Search *search, const Segmentation *found, char *conditions)
{
    const Observation *first = observation_at(search->stretch, 0);
    HistorySeries *series = list_add(&search->history->series, history_series_new());
    double visible = search->unit ? found->visible : expm1(found->visible),
           margin = search->history->margin / 100;

    *series = (HistorySeries){
        g_strdup(search->track->variant),
        g_strdup(search->track->metric),
        first->reference ? g_strdup("") : g_strndup(first->method, strcspn(first->method, ",")),
        g_strdup(first->reference ? first->reference->level : NULL),
        conditions,
        json_copy(search->track->factors),
        .noise = found->noise,
        .visible = visible < margin ? margin : visible,
        .drift = drift_of(search, found)};
    for (guint i = 0; i < search->stretch->len; i++) {
        const Observation *one = observation_at(search->stretch, i);
        HistoryPoint *point = list_add(&series->points, history_point_new());
        *point = (HistoryPoint){place_of(search->history, one),
                                isnan(one->step) ? one->occasion->position : one->step,
                                g_strdup(isnan(one->step) ? one->occasion->date : NULL),
                                one->value,
                                unscaled(search, found->levels[i]),
                                found->outliers[i]};
    }
}

static void add_blind_spots(const Search *search, const Segmentation *found)
{
    const GArray *stretch = search->stretch, *steps = found->steps;

    for (guint i = 0;
         stretch->len <= SHORT_SERIES && found->visible > HIDDEN_STEP && i <= steps->len; i++) {
        size_t from = i ? g_array_index(steps, Step, i - 1).latest : 0,
               to = i < steps->len ? g_array_index(steps, Step, i).earliest - 1 : stretch->len - 1;
        const Observation *first = observation_at(stretch, from),
                          *last = observation_at(stretch, to);
        g_autoptr(HistoryStep) spot = step_between(search->history, search->track, first, last);
        spot->point = (int)to;
        spot->verdict = VERDICT_INCONCLUSIVE;
        offer_commits(spot, first, last);
        if (spot->commits && from < to)
            list_add(&search->history->blind_spots, g_steal_pointer(&spot));
    }
}

static void add_stretch(History *history, const Track *track, const GArray *stretch,
                        char *conditions, double family)
{
    g_autofree double *scaled = g_new(double, stretch->len);
    Search search = {history, track, stretch, scaled, 0};

    scale(&search);

    g_auto(Segmentation) found = find_steps((Sample){scaled, stretch->len}, family);
    add_series(&search, &found, conditions);
    for (guint i = 0; i < found.steps->len; i++) {
        Step step = g_array_index(found.steps, Step, i);
        add_step(&search, step, found.levels[step.at - 1], true);
    }
    add_suspects(&search, &found);
    add_blind_spots(&search, &found);
}

static double median_of(const GArray *stretch, guint from)
{
    double values[END_POINTS];
    guint count = MIN(END_POINTS, stretch->len - from);

    for (guint i = 0; i < count; i++)
        values[i] = observation_at(stretch, from + i)->value;
    return sample_median((Sample){values, count});
}

/* Where one stretch takes over from another. Two that go on side by side have no such place. */
static void add_handover(History *history, const Track *track, const GArray *old, const GArray *new)
{
    const Observation *before = observation_at(old, old->len - 1), *after = observation_at(new, 0);

    if (before->occasion->position > after->occasion->position)
        return;

    HistoryStep *step = list_add(&history->changes, step_between(history, track, before, after));
    double from = median_of(old, old->len - MIN(old->len, END_POINTS));
    step->cause = stretches_differ_by(before, after);
    step->verdict = VERDICT_INCONCLUSIVE;
    list_differences(before->occasion, after->occasion, &step->differences);
    if (step->cause != WITH_REFERENCE && before->method == after->method && from > 0)
        step->ratio.value = median_of(new, 0) / from;
    if (fabs(step->ratio.value - 1) > history->margin / 100)
        step->verdict = verdict_of_jump(step->ratio.value - 1, track->better);
    /* A faster machine may hide a slower commit. */
    offer_commits(step, before, after);
}

void add_track(History *history, const Track *track, double family)
{
    g_autoptr(GPtrArray) stretches = track_stretches(track);

    for (guint i = 0; i < stretches->len; i++) {
        add_stretch(history, track, stretches->pdata[i],
                    stretches->len > 1 ? stretch_label(stretches, i) : NULL, family);
        if (i && history->along != ALONG_STEPS)
            add_handover(history, track, stretches->pdata[i - 1], stretches->pdata[i]);
    }
    if (!track->gaps)
        return;

    HistoryGap *gap = list_add(&history->gaps, history_gap_new());
    *gap = (HistoryGap){
        g_strdup(track->variant), g_strdup(track->metric), track->gaps,
        g_strdup(track->latest_gap == history->recordings - 1 ? track->why_gap : NULL)};
}
