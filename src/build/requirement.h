/* A dependency as an entry states it, in an object of {name: rules}. */
#pragma once

#include "build/os_limits.h"

typedef struct {
    char *name;
    GStrv tags, no_tags, version_from, version_to, only_for_cmd;
    char *or_tags;
    char *preferred; /* a selector to try first */
    gint64 sort;
    bool optional;
    OsLimits os;
    cJSON *stated;
} Requirement;

/* A list that frees them. Lists of words are never NULL. */
GPtrArray *requirements_read(const cJSON *stated);
Requirement *requirement_for_tags(const char *name, GStrv tags);
void requirement_free(Requirement *requirement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Requirement, requirement_free)
bool requirement_check(const Requirement *requirement, const char *owner, GError **err);

/* Applies only_for_cmd, and the command's update_deps. */
void requirements_apply_command(cJSON *stated, const char *command, const cJSON *updates);
/* Those for this machine and these variables of an installation, with the tags that they gain. */
cJSON *requirements_select(const cJSON *stated, const cJSON *variables);
