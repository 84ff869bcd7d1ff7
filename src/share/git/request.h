/* The actions of ckx-git: see base/helper.h. */
#pragma once

#include "store/repo.h"

typedef bool GitAction(Store *store, const cJSON *request, cJSON *result, GError **err);

/*
 * On the repo named by `repo`. All answer with repo_uoa, path, url, branch, commit, ahead, behind
 * and trusted; `changes` and `pulled` are lists of {name, state}.
 */
GitAction action_clone;  /* {url, branch, path, trust} -> {pulled} */
GitAction action_status; /* {fetch} -> {changes, left_out} */
GitAction action_commit; /* {message} -> {changes, left_out, committed}, and see cleaning.h */
GitAction action_pull;   /* {url, trust} -> {pulled, rebased, trust_withdrawn} */
GitAction action_push;   /* {url, trust} -> as pull and status, and {pushed} */

/*
 * On the user's own project, whose top folder is `project`. `levels` is {name: {commit, subject,
 * dirty, tree}}, where the tree is a snapshot. `objects` lists the folders that hold the snapshots.
 * `untracked` is {path: SHA-256} of the files that a record only names, in a level that is dirty.
 */
GitAction action_describe; /* {project, entry} -> {commit, dirty, unknown} */
/* {project, folder} -> {tracked}: the user's own files that git has in the repo at that folder */
GitAction action_tracked;
/* {project, names} -> {levels, untracked, names: {as given: [level]}} */
GitAction action_resolve;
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
