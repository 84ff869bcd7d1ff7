/* A variant's dataset: choosing it, handing it to the command, and recording it. */
#pragma once

#include "run/session.h"

/* Does nothing if the command takes none. One that lacks a file makes the workload unavailable. */
bool workload_take_dataset(const Session *session, Workload *workload, GError **err);
/* Adds `dataset`, and the digest of each of its files to `files`. */
void describe_dataset(Session *session, const Workload *workload, cJSON *description);
