/* The ways through the pipeline: a dry run, a recording, and the rest of one that was cut short. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"
#include "record/experiment.h"
#include "run/setup.h"

/* What --dry_run finds: the variants, their exact commands, and the rounds. */
typedef struct {
    cJSON *plan;
    GPtrArray *variants; /* of VariantDescription */
    int warmup, repetitions;
    int max_rounds; /* this and the budget, if there are no fixed repetitions */
    double budget;
} Outline;
DECLARE_STRUCT(Outline, outline)

Outline *pipeline_outline(const Session *session, GError **err);

/*
 * With no destination nothing is stored. If the rounds are cut short, these return the findings so
 * far and set the error too.
 */
Findings *pipeline_run(Session *session, const Destination *destination, GError **err);
Findings *pipeline_complete(Entry *experiment, SessionOptions options, GError **err);

/* The steps that a plan also takes when it is divided between machines: */

/* What the plan asks of this table. Fails if it needs a comparison that the table cannot give. */
Question *pipeline_question(const Plan *plan, const Table *table, GError **err);
bool pipeline_check_machine(const Plan *plan, GError **err);
/* Sets the governors, and gives the header, for a session whose variants are built. */
RecordingHeader *pipeline_begin(Session *session, GError **err);
