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
GitAction action_commit; /* {message} -> {changes, left_out, committed} */
GitAction action_pull;   /* {url, trust} -> {pulled, rebased, trust_withdrawn} */
GitAction action_push;   /* {url, trust} -> as pull and status, and {pushed} */

/*
 * On the user's own project, whose top folder is `project`. `levels` is {name: {commit, subject,
 * dirty, tree}}, where the tree is a snapshot. `objects` lists the folders that hold the snapshots.
 */
GitAction action_describe;  /* {project, entry} -> {commit, dirty, unknown} */
GitAction action_resolve;   /* {project, names} -> {levels, names: {as given: [level]}} */
GitAction action_locate;    /* {levels, projects, pieces, unpack_to} -> {objects} */
GitAction action_check_out; /* {objects, tree, to} */
GitAction action_pack;      /* {objects, levels, limit, to} -> {bytes}; no file past the limit */
