/* A variant's dataset: choosing it, handing it to the command, and recording it. */
#pragma once

#include "run/session.h"

/*
 * The program's command line with the dataset's marks filled in, if it takes a dataset. One whose
 * files are missing makes the workload unavailable.
 */
char *workload_take_dataset(const Session *session, Workload *workload, GError **err);
/* Adds `dataset`, and the digest of each of its files to `files`. */
void describe_dataset(Session *session, const Workload *workload, cJSON *description);
