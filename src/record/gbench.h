/* Google Benchmark's JSON output. */
#pragma once

#include "base/json.h"

bool gbench_recognise(const cJSON *document);
/*
 * One process's results as a timer file: NAME.real_time, NAME.cpu_time and NAME.COUNTER, in
 * seconds an iteration, with each benchmark a part and their sum the execution_time. Repetitions
 * inside the process are averaged, since they are not independent. Fails if a benchmark did.
 */
cJSON *gbench_to_timer(const cJSON *document, GError **err);
