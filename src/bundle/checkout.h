/* Each variant's own copy of its revision. */
#pragma once

#include "bundle/revisions.h"

/* Finds every revision's files before anything is built. */
bool revisions_open(Session *session, GError **err);
/* The variant's member of `levels`, or NULL. */
const cJSON *workload_revision(const Session *session, const Workload *workload);
/* Points the workload's folder and variables at its checkout. */
void revisions_place(const Session *session, Workload *workload);
bool revisions_check_out(const Session *session, const Workload *workload, GError **err);
