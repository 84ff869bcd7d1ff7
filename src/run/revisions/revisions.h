/*
 * The factor `rev`: revisions of the git project that ckx is called in. Its levels are resolved
 * once, and the plan keeps the answer as
 *
 *     "revisions": {"folder": the caller's within the project,
 *                   "levels": {name: {commit, subject, dirty, tree}},
 *                   "untracked": {path: SHA-256} of the working tree's files that no record keeps}
 *
 * so that a resumed, replayed or shipped plan means the same files. In a plan without that key,
 * `rev` is a name like any other. Each variant is built and run in a checkout of its own.
 */
#pragma once

#include "run/session.h"

/* The bundle's group for the revisions' files: the pieces of one git pack, in order. */
#define BUNDLE_REVISIONS "revisions"
/* Also in that group, for a target: a pack of the committed files that look private. */
#define WITHHELD_PACK "withheld"

/* Resolves a plan's levels of `rev`, if it has any. With `for_later` they are only listed. */
bool revisions_pin(cJSON *document, bool for_later, GError **err);
bool plan_has_revisions(const cJSON *document);

/* Finds every revision's files before anything is built. */
bool revisions_open(Session *session, GError **err);
/* The variant's member of `levels`, or NULL. */
const cJSON *workload_revision(const Session *session, const Workload *workload);
/* Points the workload's folder and variables at its checkout. */
void revisions_place(const Session *session, Workload *workload);
bool revisions_check_out(const Session *session, const Workload *workload, GError **err);

/*
 * Adds the revisions' files, and `git`: the commit of the program's entry or else of the caller's
 * folder. A bundle with no session is for another machine, and takes files of any size.
 */
bool revisions_gather(Bundle *bundle, Session *session, const Entry *program, GError **err);
