/*
 * A program with CT_REPEAT_MAIN in its run_vars does its work that many times in each run. Unless
 * the plan fixes the number, ckx finds one that makes a run long enough to time.
 */
#pragma once

#include "run/session.h"

bool workload_repeats(const Session *session, const Workload *workload);
/* How often a bound workload does its work; 1 if it does not repeat. */
int workload_repeat(const Session *session, const Workload *workload);
bool calibration_check(const Session *session, const Workload *workload, GError **err);
/* Runs built workloads, and sets the plan's `repeat` for all of them, so that a record keeps it. */
bool calibrate(Session *session, GError **err);
/* A recording made on a target keeps the plan as it was sent; this adds the repeat that it found.
 */
void calibration_recall(cJSON *plan, const cJSON *header);
void describe_calibration(const Session *session, const Workload *workload, cJSON *description);
