/* From a stored experiment to the bundle that replays it. */
#pragma once

#include "bundle/bundle.h"

typedef struct {
    const char
        *recording; /* as for experiment_read; NULL if the entry or a point leaves no doubt */
    const char *const *points; /* none: all of the recording's */
    const cJSON *flags;        /* in a plan's terms: env and deps, and keys such as repetitions */
    const char *from;          /* the target whose runs to take, if there were several */
} ReplayChoice;

/*
 * The bundle has `replay_of`, so whichever machine runs it makes a record that is linked to the
 * original. *accepted tells whether it may run without the user's consent. Nothing is run here.
 */
Bundle *replay_bundle(Entry *experiment, const ReplayChoice *choice, bool *accepted, GError **err);
/* For after the factor `target` has been added to the bundle's plan, which renames its variants. */
bool replay_follow_targets(Bundle *bundle, GError **err);

/* {name: {sha256, large}}: the files that the entry's recordings name and it does not hold. */
cJSON *replay_lacking_files(const Entry *experiment);

/*
 * Looks for what each variant needs, and builds nothing. Says which variants cannot run here, and
 * fails if none can.
 */
bool replay_check_machine(Bundle *bundle, const Store *store, SessionOptions options, GError **err);
