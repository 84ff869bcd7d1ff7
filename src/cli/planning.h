/* What the commands that carry out plans share: from the flags to a session, and --dry_run. */
#pragma once

#include "cli/command.h"
#include "record/experiment.h"
#include "run/pipeline.h"

SessionOptions session_options(const Invocation *call);
/* Takes the plan. NULL if there is none. */
Session *open_session(const Invocation *call, Plan *plan, GError **err);
bool is_recorded(const Invocation *call);
/* Where the options say to record. The topic names an experiment that they do not. */
Destination destination_of(const Invocation *call, const char *topic);
/* Whether the runs can be stored there, or else are not meant to be. */
bool check_destination(const Invocation *call, const Destination *destination, GError **err);

/* What --dry_run finds, and prints. */
Outline *outline_session(Session *session, GError **err);
bool show_outline(Invocation *call, Session *session, GError **err);
