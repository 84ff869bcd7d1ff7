/* Starting a plan on other machines. */
#pragma once

#include "analysis/findings/findings.h"
#include "bundle/bundle.h"
#include "record/experiment.h"
#include "run/once.h"

typedef struct {
    const GPtrArray *targets;
    GStrv sbatch; /* more words for sbatch */
    const char *ssh_config;
    int jobs, task_size; /* 0: not given */
    bool detach;
} Launch;

/* As pipeline_benchmark. A detached one gives findings with only `experiment` and `detached`. */
Findings *launch_benchmark(const Store *store, Bundle *bundle, const Launch *launch,
                           const Destination *destination, GError **err);
/* As run_once, on one target that ckx attends to. */
SingleRun *launch_run_once(const Store *store, Bundle *bundle, const Launch *launch, GError **err);
