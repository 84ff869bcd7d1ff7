/* The ways through the pipeline. Each returns what --out=json prints. */
#pragma once

#include "record/experiment.h"
#include "run/session.h"

/* The variants and their exact commands. */
cJSON *pipeline_describe(Session *session, GError **err);
cJSON *pipeline_compile(Session *session, GError **err);
/* One run, not recorded. With `capture`, its output is returned rather than shown. */
cJSON *pipeline_run_once(Session *session, bool capture, GError **err);

/*
 * With no destination nothing is stored. If the rounds are cut short, these return the findings so
 * far and set the error too.
 */
cJSON *pipeline_benchmark(Session *session, const Destination *destination, GError **err);
cJSON *pipeline_resume(Entry *experiment, SessionOptions options, GError **err);
