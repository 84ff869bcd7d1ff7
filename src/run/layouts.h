/* Measuring each build in several code layouts: see docs/explanation/layouts.md. */
#pragma once

#include "plan/schedule.h"
#include "run/session.h"

/* Undoes what a killed ckx left in place. It comes before the builds are looked at. */
void layouts_recover(const Session *session);
/* Once all is built: fills in each workload's `layouts`, and links the first of them. */
bool layouts_open(Session *session, int seed, GError **err);

/* From here on the runs use the session's copies of packages. It comes after they are described. */
void layouts_begin(Session *session);
/* Puts every file in that round's layout, of so many. With none, it does nothing. */
bool layouts_place(const Session *session, Round round, int count, GError **err);
/* The layout that the run which has just ended had; 0 if its files were as they were built. */
int layout_of_run(const Workload *workload, Round round, int count);
/* Puts the originals back. */
void layouts_end(const Session *session);
