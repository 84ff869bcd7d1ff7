/* The server of one run, from its start until it has ended: see docs/how-to/servers.md. */
#pragma once

#include "base/launcher.h"
#include "run/workload.h"

#define SERVER_LOG "server.log"

typedef struct Server Server;

/* Fails if the variant's --serve and --ready could not work together. */
bool server_check(const Workload *workload, GError **err);

/* Returns once it is ready or has failed. `helper` runs --ready. NULL only for an error of ckx's.
 */
Server *server_start(const Workload *workload, int seed, Launcher *helper, GError **err);
/* Ends whatever is left of it. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

bool server_is_ready(const Server *server);
const Launcher *server_launcher(const Server *server);
/* Adds its metrics to the run's, if that has any, and fails the run if the server failed. */
bool server_stop(Server *server, Run *run, GError **err);
