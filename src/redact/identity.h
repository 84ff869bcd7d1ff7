/* The filter that puts stand-ins in place of host names, user names and home paths. */
#pragma once

#include "redact/filter.h"

typedef struct IdentityFilter IdentityFilter;

IdentityFilter *identity_filter_new(bool changes_users_files);
void identity_filter_free(IdentityFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IdentityFilter, identity_filter_free)
TextFilter *identity_filter_base(IdentityFilter *filter);
/* Afterwards: of names that had to stay, and of plans that now run with a stand-in. */
void identity_filter_warn(const IdentityFilter *filter);

/* A file that a path with a stand-in may mean here, as under this user's home; or NULL. */
char *identity_find_here(const char *path);
/* Of the path, such as /home/anon1, with which the text starts, or 0. */
size_t identity_home_length(const char *text);
