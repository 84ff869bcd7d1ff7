/* Starting a plan on other machines. */
#pragma once

#include "bundle/bundle.h"
#include "record/experiment.h"

typedef struct {
    const cJSON *targets;
    const cJSON *sbatch; /* more words for sbatch */
    const char *ssh_config;
    int jobs, task_size; /* 0: not given */
    bool detach;
} Launch;

/* As pipeline_benchmark. A detached one returns {experiment, detached} in place of findings. */
cJSON *launch_benchmark(const Store *store, Bundle *bundle, const Launch *launch,
                        const Destination *destination, GError **err);
/* As pipeline_run_once, on one SSH target. */
cJSON *launch_run_once(Bundle *bundle, const Launch *launch, GError **err);
