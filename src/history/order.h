/* Laying observations along commits, dates or a log's steps. */
#pragma once

#include "history/observations.h"

/*
 * Numbers the occasions, sorts every track, and sets the history's axis. Commits are in git's order
 * if one of the projects has them, and else in the order in which they were first recorded.
 */
void observations_order(Observations *all, const char *const *projects, History *history);
/* Where recordings compare with a pinned commit, turns their values into ratios to it. */
void observations_follow_references(Observations *all);
