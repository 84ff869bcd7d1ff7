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
