/* clone, status, commit, pull and push, on the repo that the request names. */
#pragma once

#include "store/git_protocol.h"
#include "store/repo.h"

bool action_clone(Store *store, const RepoRequest *request, RepoState *state, GError **err);
bool action_status(Store *store, const RepoRequest *request, RepoState *state, GError **err);
bool action_commit(Store *store, const RepoRequest *request, RepoState *state, GError **err);
bool action_pull(Store *store, const RepoRequest *request, RepoState *state, GError **err);
bool action_push(Store *store, const RepoRequest *request, RepoState *state, GError **err);
