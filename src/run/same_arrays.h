/* --same_arrays: taking the .npy files that a run wrote, and comparing them with another's. */
#pragma once

#include "run/written_files.h"

/*
 * Copies them, since the next run may write the same paths. Sets *fault if there are none, or if
 * one cannot stand for a result.
 */
bool arrays_collect(const Workload *workload, const WrittenFiles *watched, char **fault,
                    GError **err);

/* The rest is about the variant's latest run. */
bool arrays_exist(const Workload *workload);
char *arrays_digest(const Workload *workload);
/* Where they differ by more than the plan allows, or NULL. `whose` names the expected ones. */
char *arrays_difference(const Workload *expected, const Workload *actual, const char *whose);
