#include "job.h"

#include <caffe/npy.h>

#include <stdlib.h>
#include <string.h>

enum { WEIGHT_SEED = 1, INPUT_SEED = 2 };

void *allocate(size_t count, size_t size, CaffeError *err)
{
    void *memory = calloc(count, size);
    if (!memory)
        caffe_fail(err, "out of memory");
    return memory;
}

CaffeModel *job_read_model(const Job *job, CaffePhase phase, CaffeError *err)
{
    if (job->settings.model_file)
        return caffe_model_read(job->settings.model_file, phase, err);
    caffe_fail(err, "no model: set CK_CAFFE_MODEL_FILE to a .prototxt file");
    return NULL;
}

bool job_link(Job *job, CaffeError *err)
{
    CaffeShape shape;
    CaffeInputSize size = {.batch = job->settings.batch};

    job->model = job_read_model(job, CAFFE_TEST, err);
    if (!job->model)
        return false;
    if (job->settings.input) {
        job->input = caffe_npy_read(job->settings.input, &shape, err);
        if (!job->input)
            return false;
        size.shape = &shape;
    }
    job->net = caffe_net_new(job->model, size, err);
    return job->net;
}

static size_t blob_count(const Job *job, int blob)
{
    CaffeShape shape = caffe_net_blob(job->net, blob).shape;
    return caffe_shape_count(&shape);
}

void job_fill_input(const Job *job, int blob, float *values)
{
    if (job->input)
        memcpy(values, job->input, blob_count(job, blob) * sizeof *values);
    else
        caffe_fill_uniform(values, blob_count(job, blob), INPUT_SEED + (uint32_t)blob, 0, 1);
}

static bool write_input(Job *job, int blob, CaffeError *err)
{
    if (job->input)
        return caffe_net_write_blob(job->net, blob, job->input, err);

    float *values = allocate(blob_count(job, blob), sizeof *values, err);
    if (!values)
        return false;
    job_fill_input(job, blob, values);
    bool written = caffe_net_write_blob(job->net, blob, values, err);
    free(values);
    return written;
}

static bool write_inputs(Job *job, CaffeError *err)
{
    for (int blob = 0; blob < caffe_net_blob_count(job->net); blob++)
        if (caffe_net_blob(job->net, blob).is_input && !write_input(job, blob, err))
            return false;
    return true;
}

bool job_load(Job *job, CaffeError *err)
{
    const char *weights = job->settings.weights;
    return caffe_net_open_backend(job->net, &job->settings.backend, err) &&
           (weights ? caffe_net_load_weights(job->net, weights, err)
                    : caffe_net_seed_weights(job->net, WEIGHT_SEED, err));
}

bool job_prepare(Job *job, double start, CaffeError *err)
{
    bool prepared =
        job_load(job, err) && caffe_net_prepare(job->net, err) && write_inputs(job, err);
    job->seconds.setup = caffe_now() - start;
    return prepared;
}

bool job_start_totals(const Job *job, Totals *totals, CaffeError *err)
{
    totals->layers = allocate((size_t)caffe_model_layer_count(job->model), sizeof(double), err);
    return totals->layers;
}

static bool time_pass(Job *job, double *seconds, CaffeError *err)
{
    double start = caffe_now();
    bool ran = caffe_net_forward(job->net, err);
    *seconds = caffe_now() - start;
    return ran;
}

static bool count_pass(Job *job, double seconds, CaffeError *err)
{
    job->seconds.forward.total += seconds;
    job->seconds.passes++;
    return caffe_net_add_layer_times(job->net, job->seconds.forward.layers, err);
}

bool job_measure(Job *job, int later_passes, CaffeError *err)
{
    if (!job_start_totals(job, &job->seconds.forward, err) ||
        !time_pass(job, &job->seconds.first_pass, err))
        return false;
    if (!later_passes)
        return count_pass(job, job->seconds.first_pass, err);

    /* A layer that works in place on an input would feed each pass the last one's result. */
    bool restore_inputs = caffe_net_overwrites_input(job->net);
    for (int pass = 0; pass < later_passes; pass++) {
        double seconds;
        if ((restore_inputs && !write_inputs(job, err)) || !time_pass(job, &seconds, err) ||
            !count_pass(job, seconds, err))
            return false;
    }
    return true;
}

/* The first blob of a net is always an input. */
int job_batch_size(const Job *job)
{
    return caffe_net_blob(job->net, 0).shape.dim[0];
}

void job_clear(Job *job)
{
    caffe_net_free(job->net);
    caffe_model_free(job->model);
    free(job->input);
    free(job->seconds.forward.layers);
    free(job->seconds.backward.layers);
}
