/* The sentences of a history. Only the composer's document and detail are used. */
#pragma once

#include "analysis/findings/history.h"
#include "report/composer.h"

/* A short commit, a date to the minute, or a step. */
const char *place_text(Composer *c, const History *history, const cJSON *at);
/* "execution_time of level=9", without the variant if there is only one. */
const char *series_subject(Composer *c, const History *history, const char *metric,
                           const char *variant);
/* What moved, where and by how much, and what is known of its cause. */
const char *step_sentence(Composer *c, const History *history, const HistoryStep *step);
/* What a reader should also know of it; "" if nothing. */
const char *step_notes(Composer *c, const History *history, const HistoryStep *step);
/* Of one that a confirmation has looked into. */
const char *blind_spot_sentence(Composer *c, const History *history, const HistoryStep *spot);
const char *drift_sentence(Composer *c, const History *history, const HistorySeries *series);
const char *gap_sentence(Composer *c, const History *history, const HistoryGap *gap);
/* Of a step whose size is unknown, as of the largest. */
double step_size(const HistoryStep *step);
/* The step or suspect that the headline is about; or NULL. */
const HistoryStep *history_lead(const History *history);
const char *history_headline(Composer *c, const History *history);
