/* Times or runs a Caffe net on lib-caffe. docs/workloads/caffe.md describes the commands and
 * variables. */
#include "backward.h"
#include "bvlc.h"
#include "outputs.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_UNAVAILABLE = 77 };

typedef struct {
    const char *name;
    const char *device; /* the second word, for a command that runs on one */
    CaffeBackendKind backend;
    bool (*run)(Job *, CaffeError *);
} Command;

/* Only the blobs that will be saved need to outlast a pass. */
static bool measure(Job *job, const Outputs *saved, double start, int later_passes, CaffeError *err)
{
    caffe_net_keep_only_ends(job->net);
    for (int i = 0; i < saved->count; i++)
        caffe_net_keep_blob(job->net, saved->list[i].blob);
    return job_prepare(job, start, err) && job_measure(job, later_passes, err);
}

static bool report(const Job *job, CaffeError *err)
{
    report_summary(job);
    return report_timer_file(job, err);
}

static bool time_net(Job *job, CaffeError *err)
{
    double start = caffe_now();
    return job_link(job, err) &&
           (job->settings.backward
                ? backward_measure(job, start, err)
                : measure(job, &(Outputs){0}, start, job->settings.iterations, err)) &&
           report(job, err);
}

static bool forward(Job *job, CaffeError *err)
{
    double start = caffe_now();
    Outputs outputs = {0};
    bool done = job_link(job, err) && outputs_choose(&outputs, job, err) &&
                measure(job, &outputs, start, 0, err) && outputs_save(&outputs, job, err) &&
                report(job, err);
    outputs_clear(&outputs);
    return done;
}

static bool start_up(Job *job, CaffeError *err)
{
    CaffeStartup startup;
    return caffe_opencl_startup(&job->settings.backend, &startup, err) &&
           report_startup(&startup, err);
}

static bool describe(Job *job, CaffeError *err)
{
    if (!job_link(job, err))
        return false;
    report_net(job);
    return true;
}

static bool list_layers(Job *job, CaffeError *err)
{
    CaffeModel *train = job_read_model(job, CAFFE_TRAIN, err);
    if (train)
        job->model = job_read_model(job, CAFFE_TEST, err);
    if (job->model)
        report_phases(train, job->model);
    caffe_model_free(train);
    return job->model;
}

static const Command commands[] = {
    {"time", "cpu", CAFFE_NATIVE, time_net},    {"time", "gpu", CAFFE_OPENCL, time_net},
    {"forward", "cpu", CAFFE_NATIVE, forward},  {"forward", "gpu", CAFFE_OPENCL, forward},
    {"startup", "gpu", CAFFE_OPENCL, start_up}, {.name = "describe", .run = describe},
    {.name = "layers", .run = list_layers},
};

static const Command *find_command(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        const Command *command = &commands[i];
        if (argc == (command->device ? 3 : 2) && !strcmp(argv[1], command->name) &&
            (!command->device || !strcmp(argv[2], command->device)))
            return command;
    }
    return NULL;
}

static bool run(const Command *command, Job *job, CaffeError *err)
{
    if (!job->settings.bvlc)
        return command->run(job, err);
    if (command->run == time_net)
        return bvlc_time(&job->settings, err);
    return caffe_unavailable(err, "with BVLC Caffe only `time` is possible, not `%s`",
                             command->name);
}

int main(int argc, char **argv)
{
    const Command *command = find_command(argc, argv);
    if (!command) {
        fputs("usage: caffe time cpu|gpu, forward cpu|gpu, startup gpu, describe or layers, "
              "with CK_CAFFE_MODEL_FILE set\n",
              stderr);
        return EXIT_USAGE;
    }
    if (command->device) /* a failed run must not leave an earlier run's figures behind */
        remove(TIMER_FILE);

    Job job = {0};
    CaffeError err = {0};
    bool done = settings_read(&job.settings, command->backend, &err) && run(command, &job, &err) &&
                (fflush(stdout) == 0 || caffe_fail(&err, "cannot write to standard output"));
    job_clear(&job);
    if (done)
        return EXIT_SUCCESS;
    fprintf(stderr, "caffe: %s\n", err.message);
    return err.status == CAFFE_UNAVAILABLE ? EXIT_UNAVAILABLE : EXIT_FAILURE;
}
