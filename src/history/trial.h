/* Running a recording's plan again, on two commits side by side. */
#pragma once

#include "analysis/findings/history.h"
#include "run/session.h"

typedef struct Trials Trials;

/* `overrides` are plan keys, laid over every plan. Both arguments must outlive it. */
Trials *trials_new(const Entry *experiment, const cJSON *overrides, SessionOptions options);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* From here on, trials are of this step's plan, variant and metric. */
bool trials_take_step(Trials *trials, const HistoryStep *step, GError **err);
/* The top of the git project that the step's plan runs in. */
const char *trials_project(const Trials *trials);

typedef struct {
    const char *older, *newer;
    double telling; /* it runs until the ratio is shown to be on one side of this; or NaN */
    bool fresh;     /* so runs that have helped to choose these commits do not count */
} Trial;

typedef struct {
    Interval ratio; /* newer over older */
    double confidence;
    Verdict verdict; /* of a trial with no `telling` */
    char *reason;    /* why there is none */
} TrialResult;

static inline void trial_result_clear(TrialResult *result)
{
    g_free(result->reason);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialResult, trial_result_clear)

/* Fails only if the runs were cut short, or could not be stored. */
bool trials_run(Trials *trials, Trial trial, TrialResult *result, GError **err);
/* A file outside the project that changed with the step, and that the last trial used; or NULL. */
const char *trials_stale_file(const Trials *trials);
/* The --build among the overrides; or NULL. */
const char *trials_build(const Trials *trials);
/* The experiment that has the runs; NULL until there are some. */
const char *trials_experiment(const Trials *trials);
