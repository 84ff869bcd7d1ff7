/* --trace=cpu: samples the stacks of a run's threads and processes. */
#include "plan/probe.h"
#include "probe/cpu/export.h"
#include "probe/cpu/sampling.h"
#include "probe/cpu/summary.h"
#include "record/profile.h"

const Probe cpu_probe = {
    .name = "cpu",
    .help = "samples of its stacks, and says in which functions a difference lies",
    .set_up = sampling_begin_run,
    .collect = sampling_end_run,
    .finish = sampling_finish,
    .event = "sample",
    .event_count = SAMPLE_COUNT,
    .advice =
        "A run needs some milliseconds of CPU time. Without perf events it must also be linked "
        "dynamically, and keep LD_PRELOAD and CKX_SAMPLES.",
    .summarise = cpu_summarise,
    .write_folded = cpu_write_folded,
    .write_speedscope = cpu_write_speedscope,
};
