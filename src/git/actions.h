/* clone, status, commit, pull and push. */
#pragma once

#include "git/request.h"

/*
 * On the repo named by `repo`. All answer with repo_uoa, path, url, branch, commit, ahead, behind
 * and trusted; `changes` and `pulled` are lists of {name, state}.
 */
GitAction action_clone;  /* {url, branch, path, trust} -> {pulled} */
GitAction action_status; /* {fetch} -> {changes, left_out} */
GitAction action_commit; /* {message} -> {changes, left_out, committed}, and see cleaning.h */
GitAction action_pull;   /* {url, trust} -> {pulled, rebased, trust_withdrawn} */
GitAction action_push;   /* {url, trust} -> as pull and status, and {pushed} */
