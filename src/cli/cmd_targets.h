/* --target, status experiment: and cancel. */
#pragma once

#include "bundle/bundle.h"
#include "cli/command.h"
#include "record/experiment.h"
#include "run/once.h"
#include "target/target.h"

extern const OptionGroup target_options;

/* Checks the flags. *targets stays NULL if everything is to run here, in the ordinary way. */
bool targets_read(const Invocation *call, GPtrArray **targets, GError **err);
/* Makes the targets' names and variables part of a plan's document, if they need to be. */
bool targets_add_to_plan(const GPtrArray *targets, cJSON *document, GError **err);
/* Runs the bundle on the targets, and presents what comes back. */
bool targets_run_bundle(Invocation *call, const GPtrArray *targets, Bundle *bundle,
                        const Destination *destination, GError **err);
/* These two take the plan, and bundle it first. */
bool targets_benchmark(Invocation *call, const GPtrArray *targets, Plan *plan,
                       const Destination *destination, GError **err);
SingleRun *targets_run_once(const Invocation *call, const GPtrArray *targets, Plan *plan,
                            GError **err);
bool has_work_on_targets(Entry *experiment);
bool resume_on_targets(Invocation *call, Entry *experiment, GError **err);
bool show_experiment_status(Invocation *call, GError **err);
/* The commands that ckx gives to itself on other machines. */
bool is_order_from_ckx(char **arguments);
bool serve_other_ckx(char **arguments, GError **err);
