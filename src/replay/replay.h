/* From a stored experiment to the bundle that replays it. */
#pragma once

#include "replay/choose.h"
#include "run/session.h"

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
