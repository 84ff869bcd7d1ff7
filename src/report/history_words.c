#include "report/history_words.h"

#include <math.h>

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "report/labels.h"
#include "report/quantity.h"
#include "report/sections/verdicts.h"

#define LONGEST_SUBJECT 60
#define DIFFERENCES_NAMED 3
#define LARGE_STEP 0.1

const char *place_text(Composer *c, const History *history, const cJSON *at)
{
    g_autofree char *text = json_scalar_text(at);
    g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;

    return date                              ? keep(c, g_date_time_format(date, "%Y-%m-%d %H:%M"))
           : history->along == ALONG_COMMITS ? words(c, "%.*s", SHORT_ID, clip(c, text))
                                             : clip(c, text);
}

/* With the names that a report was asked to give its levels. */
static const char *variant_text(Composer *c, const History *history, const char *variant)
{
    const HistorySeries *series = c->detail.labels ? list_find(history->series, variant) : NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    bool is_renamed = false;

    JSON_EACH (level, series ? series->factors : NULL) {
        const char *name = labels_level(c->detail.labels, level->string, level->valuestring);
        is_renamed = is_renamed || name;
        gather(c, parts, name ? name : words(c, "%s=%s", level->string, level->valuestring));
    }
    return name_of(c, is_renamed ? join_words(c, parts, " ", " ") : variant);
}

const char *series_subject(Composer *c, const History *history, const char *metric,
                           const char *variant)
{
    const HistorySeries *first = history->series->pdata[0],
                        *last = history->series->pdata[history->series->len - 1];

    return text_equal(first->variant, last->variant) && text_equal(first->variant, variant)
               ? name_of(c, metric)
               : words(c, "%s of %s", name_of(c, metric), variant_text(c, history, variant));
}

static const char *between(Composer *c, const History *history, const cJSON *from, const cJSON *to)
{
    const char *first = place_text(c, history, from), *second = place_text(c, history, to);

    if (history->along == ALONG_STEPS)
        return words(c, "between %s %s and %s%s", name_of(c, history->step_name), first, second,
                     text_equal(history->step_name, "row") ? " (if the first row is the oldest)"
                                                           : "");
    if (history->along == ALONG_DATES)
        return words(c, "between %s and %s", first, second);
    return json_equal(from, to) ? words(c, "between two recordings of commit %s", first)
                                : words(c, "between commits %s and %s", first, second);
}

static const char *whereabouts(Composer *c, const History *history, const HistoryStep *step)
{
    if (step->confirmed == MAYBE_YES && step->confirmation->commits == 1)
        return words(c, "at commit %s%s", place_text(c, history, step->after),
                     step->subject ? words(c, " (%s)", clip_to(c, step->subject, LONGEST_SUBJECT))
                                   : "");
    /* Unless it is sure of the place, it names all that the step may be in. */
    return step->confirmed != MAYBE_YES && step->earliest
               ? between(c, history, step->earliest, step->latest)
               : between(c, history, step->before, step->after);
}

static const char *ratio_phrase(Composer *c, Interval ratio, double confidence)
{
    const char *value = keep(c, format_ratio(ratio.value));

    return isnan(ratio.low) ? words(c, "%s×", value)
                            : words(c, "%s× (%s interval %s)", value,
                                    keep(c, format_confidence(confidence)), ratio_range(c, ratio));
}

static const char *movement(const HistoryStep *step)
{
    static const char *const verbs[VERDICTS] = {[VERDICT_BETTER] = "got better",
                                                [VERDICT_WORSE] = "got worse",
                                                [VERDICT_HIGHER] = "rose",
                                                [VERDICT_LOWER] = "fell"};
    return verbs[step->verdict];
}

static const char *accompaniment(Accompaniment cause)
{
    static const char *const phrases[] = {[WITH_SAME_COMMIT] = "the code was the same",
                                          [WITH_UNCOMMITTED] = "one side had uncommitted changes",
                                          [WITH_SOFTWARE] = "the software changed",
                                          [WITH_SETTINGS] = "the settings changed",
                                          [WITH_MACHINE] = "the machine changed",
                                          [WITH_REFERENCE] = "the reference commit changed"};
    return phrases[cause];
}

static const char *standing(Composer *c, const History *history, const HistoryStep *step)
{
    const Confirmation *tried = step->confirmation;

    if (step->confirmed == MAYBE_YES)
        return " Interleaved runs confirm it.";
    if (step->confirmed == MAYBE_NO)
        return words(c, " It is not confirmed: run side by side, the commits give %s.",
                     ratio_phrase(c, tried->ratio, tried->confidence));
    if (tried)
        return words(c, " It could not be checked: %s.",
                     clip(c, tried->reason ? tried->reason : "no reason is known"));
    return history->along == ALONG_COMMITS && !step->cause ? " It is not confirmed yet." : "";
}

static const char *trial_text(Composer *c, const Confirmation *tried)
{
    return tried->reason ? words(c, "they could not be checked: %s", clip(c, tried->reason))
                         : words(c, "run side by side, they give %s",
                                 ratio_phrase(c, tried->ratio, tried->confidence));
}

static bool is_suspect(const History *history, const HistoryStep *step)
{
    return g_ptr_array_find(history->suspects, step, NULL);
}

const char *step_sentence(Composer *c, const History *history, const HistoryStep *step)
{
    const char *subject = series_subject(c, history, step->metric, step->variant),
               *where = whereabouts(c, history, step), *verb = movement(step);
    double confidence = step->confirmed == MAYBE_YES ? step->confirmation->confidence : 0.95;

    if (!verb)
        return words(c, "For %s, %s %s%s.%s", subject, accompaniment(step->cause), where,
                     isnan(step->ratio.value) ? ", so the two sides are not compared"
                                              : ", with no change to speak of",
                     step->confirmation
                         ? words(c, " The commits: %s.", trial_text(c, step->confirmation))
                         : "");
    return words(c, "%s %s%s %s%s%s.%s", subject, is_suspect(history, step) ? "may have " : "",
                 is_suspect(history, step) && step->verdict == VERDICT_HIGHER  ? "risen"
                 : is_suspect(history, step) && step->verdict == VERDICT_LOWER ? "fallen"
                                                                               : verb,
                 where,
                 isnan(step->ratio.value)
                     ? ""
                     : words(c, ", by %s", ratio_phrase(c, step->ratio, confidence)),
                 step->cause ? words(c, ", where %s", accompaniment(step->cause)) : "",
                 standing(c, history, step));
}

static const char *side_text(Composer *c, const cJSON *value)
{
    g_autofree char *text = json_scalar_text(value);

    return !text             ? "none"
           : is_sha256(text) ? words(c, "content %.8s", text)
                             : clip_to(c, text, LONGEST_SUBJECT);
}

static const char *differences_text(Composer *c, const HistoryStep *step)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    guint count = list_length(step->differences), most = most_shown(c, DIFFERENCES_NAMED, 20);

    LIST_EACH (const FactDifference, difference, step->differences) {
        if (parts->len < most)
            gather(c, parts,
                   words(c, "%s (%s, then %s)", name_of(c, difference->key),
                         side_text(c, difference->baseline), side_text(c, difference->candidate)));
    }
    return words(c, "What differed: %s%s. ", join_words(c, parts, "; ", "; "),
                 count > most ? words(c, "; and %u more", count - most) : "");
}

const char *step_notes(Composer *c, const History *history, const HistoryStep *step)
{
    const Confirmation *done = step->confirmed == MAYBE_YES ? step->confirmation : NULL;
    g_autoptr(GString) notes = g_string_new(NULL);

    if (!done && step->differences)
        g_string_append(notes, differences_text(c, step));
    if (!done && step->earliest &&
        !(json_equal(step->earliest, step->before) && json_equal(step->latest, step->after)))
        g_string_append_printf(notes, "It is most likely %s. ",
                               between(c, history, step->before, step->after));
    if (done && done->reason)
        g_string_append_printf(notes, "It could be narrowed no further: %s. ",
                               clip(c, done->reason));
    if (done && fabs(log(done->ratio.value)) < 0.7 * fabs(log(done->whole_ratio)))
        g_string_append_printf(notes, "With the commits around it, it comes to %s×. ",
                               keep(c, format_ratio(done->whole_ratio)));
    if (done && !isnan(step->recorded_ratio))
        g_string_append_printf(notes, "The recordings, which were not interleaved, gave %s×. ",
                               keep(c, format_ratio(step->recorded_ratio)));
    return keep(c, g_strdup(g_strchomp(notes->str)));
}

const char *blind_spot_sentence(Composer *c, const History *history, const HistoryStep *spot)
{
    return words(c, "%s %s: %s.", series_subject(c, history, spot->metric, spot->variant),
                 whereabouts(c, history, spot), trial_text(c, spot->confirmation));
}

const char *drift_sentence(Composer *c, const History *history, const HistorySeries *series)
{
    return words(c, "%s drifted by %s× from its first points to its last, in no one step.",
                 series_subject(c, history, series->metric, series->variant),
                 keep(c, format_ratio(series->drift)));
}

const char *gap_sentence(Composer *c, const History *history, const HistoryGap *gap)
{
    const char *subject = series_subject(c, history, gap->metric, gap->variant);

    return gap->latest
               ? words(c, "The latest recording has no %s: %s.", subject, clip(c, gap->latest))
               : words(c, "%d recording%s gave no whole evidence of %s.", gap->recordings,
                       text_plural(gap->recordings), subject);
}

double step_size(const HistoryStep *step)
{
    return isnan(step->ratio.value) ? INFINITY : fabs(log(step->ratio.value));
}

static bool stands(const HistoryStep *step)
{
    return movement(step) && (step->confirmed != MAYBE_NO || step->cause);
}

static const HistorySeries *series_of(const History *history, const HistoryStep *step)
{
    return history->series->pdata[step->series];
}

/* A change for the worse comes before any other, then the latest, and then the largest. */
static bool outweighs(const History *history, const HistoryStep *step, const HistoryStep *other)
{
    bool worse = step->verdict == VERDICT_WORSE;

    if (!other || worse != (other->verdict == VERDICT_WORSE))
        return !other || worse;
    return step_position(history, step) != step_position(history, other)
               ? step_position(history, step) > step_position(history, other)
               : step_size(step) > step_size(other);
}

static const HistoryStep *weightiest(const History *history, const GPtrArray *steps)
{
    const HistoryStep *lead = NULL;

    LIST_EACH (const HistoryStep, step, steps)
        lead = stands(step) && outweighs(history, step, lead) ? step : lead;
    return lead;
}

static const HistoryStep *tonights_suspect(const History *history)
{
    const HistoryStep *suspect = weightiest(history, history->suspects);
    guint points = suspect ? series_of(history, suspect)->points->len : 0;

    return points >= FEWEST_HISTORY_POINTS && suspect->verdict == VERDICT_WORSE &&
                   (guint)suspect->point + 1 == points
               ? suspect
               : NULL;
}

const HistoryStep *history_lead(const History *history)
{
    const GPtrArray *lists[] = {history->steps, history->suspects, history->changes};
    const HistoryStep *lead = tonights_suspect(history);

    for (size_t i = 0; !lead && i < G_N_ELEMENTS(lists); i++)
        lead = weightiest(history, lists[i]);
    return lead;
}

/* What has just gone wrong matters more than any step of the past. NULL if nothing has. */
static const char *latest_trouble(Composer *c, const History *history)
{
    const HistoryStep *suspect = tonights_suspect(history);

    LIST_EACH (const HistoryGap, gap, history->gaps) {
        if (gap->latest)
            return gap_sentence(c, history, gap);
    }
    return suspect ? step_sentence(c, history, suspect) : NULL;
}

/* What would make a bare "no step" misleading; or NULL. */
static const char *reservation(Composer *c, const History *history)
{
    const HistoryStep *suspect = weightiest(history, history->suspects),
                      *change = weightiest(history, history->changes);

    if (suspect || change)
        return step_sentence(c, history, suspect ? suspect : change);
    LIST_EACH (const HistorySeries, series, history->series) {
        if (!isnan(series->drift))
            return drift_sentence(c, history, series);
    }
    LIST_EACH (const HistoryStep, step, history->changes) {
        if (isnan(step->ratio.value) && !step->confirmed)
            return words(c, "%s No step was found on either side.",
                         step_sentence(c, history, step));
    }
    return NULL;
}

static const char *no_step_sentence(Composer *c, const History *history, guint longest)
{
    const char *scope =
        history->along == ALONG_STEPS
            ? words(c, "%u values", longest)
            : words(c, "%d recording%s", history->recordings, text_plural(history->recordings));
    double hidden = 0;

    LIST_EACH (const HistorySeries, series, history->series)
        hidden = fmax(hidden, series->visible);
    if (hidden >= 1)
        return words(c, "No step was found in %s, but the noise could hide a doubling.", scope);
    return hidden > LARGE_STEP
               ? words(c, "No step was found in %s, but the noise could hide one of %.0f%%.", scope,
                       hidden * 100)
               : words(c, "No step was found in %s.", scope);
}

const char *history_headline(Composer *c, const History *history)
{
    guint count = 0, longest = 0;
    const HistoryStep *lead = weightiest(history, history->steps);
    const char *trouble = latest_trouble(c, history), *also = reservation(c, history);

    LIST_EACH (const HistoryStep, step, history->steps)
        count += stands(step);

    guint refuted = history->steps->len - count;
    if (trouble)
        return lead ? words(c, "%s Before that, there %s %u step%s.", trouble,
                            count > 1 ? "were" : "was", count, text_plural(count))
                    : trouble;
    if (lead)
        return words(
            c, "%s%s%s", step_sentence(c, history, lead),
            count > 1 ? words(c, " That is one of %u steps.", count) : "",
            refuted > 1
                ? words(c, " %u other steps in the recordings are not the commits' doing.", refuted)
            : refuted ? " Another step in the recordings is not the commits' doing."
                      : "");
    LIST_EACH (const HistorySeries, series, history->series)
        longest = MAX(longest, series->points->len);
    if (longest < FEWEST_HISTORY_POINTS)
        return words(c,
                     "Too few recordings are alike to tell a step from noise: there are %u, and it "
                     "takes %d.",
                     longest, FEWEST_HISTORY_POINTS);
    if (also)
        return also;
    if (history->steps->len)
        return words(c,
                     "The recordings have %s, but the commits do not show %s when they are run "
                     "side by side.",
                     history->steps->len > 1 ? "steps" : "a step",
                     history->steps->len > 1 ? "them" : "it");
    return no_step_sentence(c, history, longest);
}
