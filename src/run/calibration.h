/*
 * A program with CT_REPEAT_MAIN in its run_vars does its work that many times in each run. Unless
 * the plan fixes the number, ckx finds one that makes a run long enough to time.
 */
#pragma once

#include "run/session.h"

bool calibration_check(const Session *session, const Workload *workload, GError **err);
/* Runs built workloads, and sets the plan's `repeat` for all of them, so that a record keeps it. */
bool calibrate(Session *session, GError **err);
void calibration_describe(const Workload *workload, VariantDescription *description);
