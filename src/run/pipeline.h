/* The ways through the pipeline. Each returns what --out=json prints. */
#pragma once

#include "analysis/question.h"
#include "record/experiment.h"
#include "run/setup.h"

/* The variants and their exact commands. */
cJSON *pipeline_describe(Session *session, GError **err);

/*
 * With no destination nothing is stored. If the rounds are cut short, these return the findings so
 * far and set the error too.
 */
cJSON *pipeline_benchmark(Session *session, const Destination *destination, GError **err);
cJSON *pipeline_resume(Entry *experiment, SessionOptions options, GError **err);

/* The steps that a plan also takes when it is divided between machines: */

/* What the plan asks of this table. Fails if it needs a comparison that the table cannot give. */
Question *pipeline_question(const Plan *plan, const Table *table, GError **err);
bool pipeline_check_machine(const Plan *plan, GError **err);
/* Sets the governors, and gives the header, for a session whose variants are built. */
cJSON *pipeline_begin_recording(Session *session, GError **err);
/* The two halves of a recording are treated as one, so they must measure the same thing. */
bool pipeline_check_same_work(const cJSON *then, const cJSON *now, bool forced, GError **err);
