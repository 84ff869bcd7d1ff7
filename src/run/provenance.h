/* What a record says about how it was made. */
#pragma once

#include "run/session.h"

/* The recording's header, for a session whose variants are built. */
RecordingHeader *describe_recording(Session *session, int seed, int looks, GError **err);
/* What a variant would do, for --dry_run and for the header. */
VariantDescription *describe_workload(Workload *workload);
/* What its record keeps, once it has been described. */
const Bundle *session_bundle(const Session *session);
