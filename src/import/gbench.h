/* Google Benchmark's JSON output. */
#pragma once

#include "base/json.h"

bool gbench_recognise(const cJSON *document);
const char *gbench_case_name(const cJSON *row);
/* NaN if the row's time_unit is unknown. */
double gbench_seconds_per_unit(const cJSON *row);
/* Whether a number under this key describes the run instead of measuring it. */
bool gbench_is_bookkeeping(const char *key);
/*
 * One process's results as a timer file: NAME.real_time, NAME.cpu_time and NAME.COUNTER, in
 * seconds an iteration, with each benchmark a part and their sum the execution_time. Repetitions
 * inside the process are averaged, since they are not independent. Fails if a benchmark did.
 */
cJSON *gbench_to_timer(const cJSON *document, GError **err);
