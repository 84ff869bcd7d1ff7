#include "history/history.h"

#include <math.h>

#include "base/json_print.h"
#include "base/text.h"
#include "base/words.h"
#include "history/confirmations.h"
#include "history/order.h"
#include "history/series.h"
#include "store/git_tree.h"

static int oldest_first(const void *left, const void *right, void *history)
{
    double a = step_position(history, *(HistoryStep *const *)left),
           b = step_position(history, *(HistoryStep *const *)right);
    return (a > b) - (a < b);
}

static void mark(const History *history, HistoryStep *step, const Confirmation *confirmation)
{
    step->confirmed = confirmation->confirmed;
    confirmation_free(step->confirmation);
    step->confirmation = struct_copy(&confirmation_type, confirmation);
    if (step->confirmed != MAYBE_YES)
        return;
    cJSON_Delete(step->before);
    cJSON_Delete(step->after);
    g_free(step->subject);
    step->before = cJSON_CreateString(confirmation->before);
    step->after = cJSON_CreateString(confirmation->after);
    step->subject = g_strdup(confirmation->subject);
    step->recorded_ratio = step->ratio.value;
    step->ratio = confirmation->ratio;
    step->verdict = confirmation->verdict;
    step->cause = WITH_NOTHING;

    int point =
        series_find_commit(history->series->pdata[step->series], confirmation->first_recorded);
    step->point = point < 0 ? step->point : point;
}

/* Two steps in the recordings may be narrowed to one commit. */
static bool is_listed(const GPtrArray *steps, const HistoryStep *step)
{
    LIST_EACH (const HistoryStep, other, step->confirmed == MAYBE_YES ? steps : NULL) {
        if (other->confirmed == MAYBE_YES && text_equal(other->metric, step->metric) &&
            text_equal(other->variant, step->variant) && json_equal(other->after, step->after))
            return true;
    }
    return false;
}

void history_mark(History *history, const GPtrArray *confirmations)
{
    GPtrArray **lists[] = {&history->steps, &history->changes, &history->suspects,
                           &history->blind_spots};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GPtrArray) unmarked = *lists[i];
        *lists[i] = g_ptr_array_new();
        LIST_EACH (HistoryStep, step, unmarked) {
            const Confirmation *confirmation =
                step->confirmed == MAYBE_YES ? NULL : confirmation_of(confirmations, step);
            if (confirmation)
                mark(history, step, confirmation);
            if (is_listed(history->steps, step))
                history_step_free(step);
            else
                g_ptr_array_add(step->confirmed == MAYBE_YES ? history->steps : *lists[i], step);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_sort_with_data(*lists[i], oldest_first, history);
}

/* An imported record does not get to say which folders are looked into. */
static GStrv projects_of(const Entry *experiment, const Observations *all)
{
    g_autofree char *here = git_tree_top("."),
                    *there = all->directory && repo_is_trusted(experiment->repo)
                                 ? git_tree_top(all->directory)
                                 : NULL;
    GStrv projects = NULL;

    words_merge(&projects, WORDS(here));
    words_merge(&projects, WORDS(there));
    return projects;
}

History *history_of(Entry *experiment, const cJSON *options, GError **err)
{
    g_autoptr(Observations) all = observations_read(experiment, options, err);

    if (!all)
        return NULL;

    History *history = history_new();
    g_auto(GStrv) projects = projects_of(experiment, all);
    *history = (History){.experiment = entry_cid(experiment),
                         .step_name = g_strdup(all->step_name),
                         .recordings = all->recordings,
                         .damaged = all->damaged,
                         .margin = all->margin * 100,
                         .steps = g_ptr_array_new(),
                         .changes = g_ptr_array_new(),
                         .suspects = g_ptr_array_new(),
                         .blind_spots = g_ptr_array_new(),
                         .gaps = g_ptr_array_new(),
                         .series = g_ptr_array_new()};
    observations_follow_references(all);
    observations_order(all, AS_WORDS(projects), history);
    LIST_EACH (const Track, track, all->tracks)
        add_track(history, track, all->tracks->len);

    g_autoptr(Confirmations) earlier = confirmations_load(experiment);
    history_mark(history, earlier->confirmations);
    return history;
}

static bool has_long_series(const History *history)
{
    LIST_EACH (const HistorySeries, series, history->series) {
        if (series->points->len >= FEWEST_HISTORY_POINTS)
            return true;
    }
    return false;
}

void add_history(Findings *findings, const Table *table, const Store *store, const cJSON *options)
{
    const Recording *last = table_recording(table, table->recordings->len - 1);
    bool is_nightly = last->invocation + 1 >= FEWEST_HISTORY_POINTS && !findings->search,
         is_one_log = table->variants->len == 1 && recording_is_imported(last);
    g_autoptr(Entry) experiment =
        findings->experiment && !table->by_entry && (is_nightly || is_one_log)
            ? store_find_in(store, "experiment", findings->experiment, NULL)
            : NULL;
    g_autoptr(cJSON) asked = json_copy(options);

    /* A loss is meant to move, so of a log only what the report is about is followed. */
    if (!is_nightly)
        json_set(asked, "metric", json_from_words(WORDS(findings_metric(findings))));

    g_autoptr(History) history = experiment ? history_of(experiment, asked, NULL) : NULL;
    findings->history_leads =
        history && is_nightly && table->by_recording && has_long_series(history);
    if (findings->history_leads || (history && history->steps->len))
        findings->history = g_steal_pointer(&history);
}
