/* What a record says about how it was made. */
#pragma once

#include "run/session.h"

/* The recording's header, for a session whose variants are built. */
cJSON *describe_recording(Session *session, int seed, int looks, GError **err);
/* What a variant would do, for --dry_run and for the header. */
cJSON *describe_workload(Session *session, Workload *workload);
/* Copies the sources that the header names into the entry. */
bool keep_sources(Session *session, const Entry *experiment, GError **err);
