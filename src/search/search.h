/* Carries out a search, or a sweep and its confirmation, as a row of recordings in one entry. */
#pragma once

#include "run/pipeline.h"

/*
 * As pipeline_run and pipeline_complete. `whole` is the session of the plan as it was given,
 * which is itself never built.
 */
Findings *search_start(Session *whole, const Destination *destination, GError **err);
Findings *search_complete(Entry *experiment, SessionOptions options, GError **err);
/* Whether the entry holds one that has stages to go. */
bool search_is_unfinished(const Entry *experiment);
/* As pipeline_outline, for the first batch of samples. */
Outline *search_outline(const Session *whole, GError **err);
