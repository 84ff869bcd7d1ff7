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

#include "base/json.h"
