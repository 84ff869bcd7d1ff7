/* The near end of an SSH connection: see serve.h. Errors are for the caller to name the target. */
#pragma once

#include "target/mirror.h"

typedef struct Link Link;

/* Starts the user's ssh, with `config` as its -F if given, and checks the ckx that answers. */
Link *link_open(const cJSON *target, const char *config, GError **err);
void link_free(Link *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)

/* Sends the order, the bundle and its secrets, and the runs that `entry_dir`, if given, has
 * already. */
bool link_send(Link *link, const cJSON *order, const char *bundle_dir, const cJSON *secrets,
               const char *entry_dir, GError **err);
/* Returns once the variants are built. */
bool link_await_ready(Link *link, GError **err);
/* Lets the rounds begin, and passes on what comes back, up to the outcome or the result. */
bool link_run(Link *link, Sink sink, GError **err);
