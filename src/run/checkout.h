/* Each variant's own copy of its revision. */
#pragma once

#include "run/session.h"

/* Finds every revision's files before anything is built. */
bool revisions_open(Session *session, GError **err);
/* Sets the workload's `revision`, and points its folder and variables at its checkout. */
void revisions_place(const Session *session, Workload *workload);
bool revisions_check_out(const Session *session, const Workload *workload, GError **err);
/* Where its checkout has the file with this name from the project's top. */
char *checkout_path(const Workload *workload, const char *name);
