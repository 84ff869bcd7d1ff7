/* Carrying out one order on this machine, into a folder that is laid out as an entry is. */
#pragma once

#include "store/repo.h"
#include "target/message.h"

typedef struct Worker Worker;

/* Resolves and builds, unless `place` has the finished recording. The order must outlive it. */
Worker *worker_new(const Store *store, const Order *order, const char *bundle_dir,
                   const char *place, GError **err);
void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/*
 * Relays the runs that `place` has, then makes and relays the rest. A Slurm task has no sink,
 * since its folder is read later.
 */
bool worker_record(Worker *worker, const Sink *sink, GError **err);
/* As run_once, with the output captured. */
SingleRun *worker_run_once(Worker *worker, GError **err);
