/* What is done with resolved revisions, and the note of a project's commit. */
#pragma once

#include "git/request.h"

/*
 * On the user's own project, whose top folder is `project`. `levels` is {name: {commit, subject,
 * dirty, tree}}, where the tree is a snapshot. `objects` lists the folders that hold the snapshots.
 * `untracked` is {path: SHA-256} of the files that a record only names, in a level that is dirty.
 */
GitAction action_describe; /* {project, entry} -> {commit, dirty, unknown} */
/* {levels, untracked, projects, pieces, withheld, unpack_to} -> {objects} */
GitAction action_locate;
GitAction action_check_out; /* {objects, level, untracked, to} -> {absent} */
/* {objects, levels, untracked, limit, to, withheld_to} -> {bytes, withheld}; none past the limit */
GitAction action_pack;
/*
 * {pieces, levels, untracked, unpack_to, to} -> {sifted, withheld, keys}: a recorded pack without
 * its private files, if it has any. `keys` is {path: SHA-256} of those that only their content
 * gives away.
 */
GitAction action_sift;
