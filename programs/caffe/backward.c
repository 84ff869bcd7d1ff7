#include "backward.h"

#include <caffe/profile.h>

enum { GRADIENT_SEED = 3 };

/* A deploy net has no loss, so seeded gradients at its outputs stand in for one. */
static void fill_ends(const Job *job, CaffeTrainer *trainer)
{
    for (int blob = 0; blob < caffe_net_blob_count(job->net); blob++) {
        CaffeBlobInfo info = caffe_net_blob(job->net, blob);
        CaffeArray array = caffe_trainer_blob(trainer, blob);
        if (info.is_input)
            job_fill_input(job, blob, array.values);
        if (info.is_output && array.gradient)
            caffe_fill_uniform(array.gradient, array.count, GRADIENT_SEED, 0, 1);
    }
}

static void time_pair(CaffeTrainer *trainer, Timings *seconds)
{
    double start = caffe_now();
    caffe_trainer_profile_forward(trainer, seconds->forward.layers);
    double turn = caffe_now();
    caffe_trainer_backward(trainer);
    seconds->backward.total += caffe_now() - turn;
    seconds->forward.total += turn - start;
    caffe_trainer_add_backward_times(trainer, seconds->backward.layers);
    seconds->passes++;
}

bool backward_measure(Job *job, double start, CaffeError *err)
{
    Timings *seconds = &job->seconds;
    if (!job_start_totals(job, &seconds->forward, err) ||
        !job_start_totals(job, &seconds->backward, err) || !job_load(job, err))
        return false;
    CaffeTrainer *trainer = caffe_trainer_new(job->net, false, err);
    if (!trainer)
        return false;
    fill_ends(job, trainer);
    seconds->setup = caffe_now() - start;

    caffe_trainer_forward(trainer);
    caffe_trainer_backward(trainer);
    seconds->first_pass = caffe_now() - start - seconds->setup;
    while (seconds->passes < job->settings.iterations)
        time_pair(trainer, seconds);
    caffe_trainer_free(trainer);
    return true;
}
