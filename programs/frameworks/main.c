/*
 * Times a net on our engine by the rules of packages/lib-inference/inference/timing.py, which times
 * the other frameworks. docs/studies/frameworks.md describes the variables.
 */
#include <caffe/caffe.h>
#include <caffe/npy.h>

#include <cktimer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WEIGHT_SEED = 1,
    INPUT_SEED = 2,
    FEWEST_PASSES = 3,
    MOST_PASSES = 1 << 20,
    PATH_SIZE = 4200
};

/* An input or an output, with its values in the host's memory. */
typedef struct {
    int blob;
    CaffeBlobInfo info;
    float *values;
} End;

typedef struct {
    CaffeModel *model;
    CaffeNet *net;
    End *ends;
    int end_count, pass_count;
    double *passes, *layers; /* seconds: each pass, and each layer in all of them */
} Job;

static const char *text_setting(const char *variable, const char *fallback)
{
    const char *text = getenv(variable);
    return text && *text ? text : fallback;
}

static void *allocate(size_t count, size_t size, CaffeError *err)
{
    void *memory = calloc(count, size);
    if (!memory)
        caffe_fail(err, "out of memory");
    return memory;
}

/* The other frameworks are handed their weights, so reading or making these is not set-up. */
static bool set_up(Job *job, bool gpu, CaffeError *err)
{
    const char *path = text_setting("CK_INFERENCE_MODEL", getenv("CK_ENV_MODEL_CAFFE_FILE")),
               *weights = text_setting("CK_INFERENCE_WEIGHTS", NULL);
    CaffeInputSize size = {.batch = (int)cktimer_setting("CK_INFERENCE_BATCH_SIZE", 0, 1, 1 << 20)};
    CaffeBackendOptions backend = {
        .kind = gpu ? CAFFE_OPENCL : CAFFE_NATIVE,
        .threads = (int)cktimer_setting("CK_INFERENCE_THREADS", 1, 1, 1024),
        .platform = (int)cktimer_setting("CK_COMPUTE_PLATFORM_ID", -1, 0, 63),
        .device = (int)cktimer_setting("CK_COMPUTE_DEVICE_ID", -1, 0, 63)};

    if (!path)
        return caffe_fail(err, "CK_INFERENCE_MODEL must name a .prototxt file");
    if (text_setting("CK_INFERENCE_INPUT", text_setting("CK_INFERENCE_SHAPE", NULL)))
        return caffe_fail(err, "CK_INFERENCE_INPUT and CK_INFERENCE_SHAPE are for the other "
                               "frameworks; program:caffe takes CK_CAFFE_INPUT");
    if (!(job->model = caffe_model_read(path, CAFFE_TEST, err)))
        return false;

    double start = cktimer_now();
    if (!(job->net = caffe_net_new(job->model, size, err)))
        return false;
    caffe_net_keep_only_ends(job->net);
    if (!caffe_net_open_backend(job->net, &backend, err))
        return false;

    double opening = cktimer_now() - start;
    if (!(weights ? caffe_net_load_weights(job->net, weights, err)
                  : caffe_net_seed_weights(job->net, WEIGHT_SEED, err)))
        return false;
    start = cktimer_now();
    if (!caffe_net_prepare(job->net, err))
        return false;
    cktimer_set("time_setup_s", opening + cktimer_now() - start);
    return true;
}

static bool make_ends(Job *job, CaffeError *err)
{
    int blobs = caffe_net_blob_count(job->net);

    if (!(job->ends = allocate((size_t)blobs, sizeof *job->ends, err)))
        return false;
    for (int blob = 0; blob < blobs; blob++) {
        CaffeBlobInfo info = caffe_net_blob(job->net, blob);
        if (!info.is_input && !info.is_output)
            continue;

        size_t count = caffe_shape_count(&info.shape);
        float *values = allocate(count, sizeof *values, err);
        if (!values)
            return false;
        if (info.is_input)
            caffe_fill_uniform(values, count, INPUT_SEED + (uint32_t)blob, 0, 1);
        job->ends[job->end_count++] = (End){blob, info, values};
    }
    return true;
}

/* From the host's memory to the host's memory, as a caller sees it. */
static bool time_pass(const Job *job, double *seconds, CaffeError *err)
{
    const End *last = job->ends + job->end_count;
    double start = cktimer_now();

    for (const End *end = job->ends; end < last; end++)
        if (end->info.is_input && !caffe_net_write_blob(job->net, end->blob, end->values, err))
            return false;
    if (!caffe_net_forward(job->net, err))
        return false;
    for (const End *end = job->ends; end < last; end++)
        if (!end->info.is_input && !caffe_net_read_blob(job->net, end->blob, end->values, err))
            return false;
    *seconds = cktimer_now() - start;
    return true;
}

static bool measure(Job *job, CaffeError *err)
{
    double budget = (double)cktimer_setting("CK_INFERENCE_MILLISECONDS", 1000, 0, 3600000) / 1000;
    double first;

    job->passes = allocate(MOST_PASSES, sizeof *job->passes, err);
    job->layers = allocate((size_t)caffe_model_layer_count(job->model), sizeof *job->layers, err);
    if (!job->passes || !job->layers || !time_pass(job, &first, err))
        return false;
    cktimer_set("time_first_pass_s", first);

    double until = cktimer_now() + budget;
    while (job->pass_count < FEWEST_PASSES ||
           (job->pass_count < MOST_PASSES && cktimer_now() < until))
        if (!time_pass(job, &job->passes[job->pass_count++], err) ||
            !caffe_net_add_layer_times(job->net, job->layers, err))
            return false;
    return true;
}

static bool save_outputs(const Job *job, CaffeError *err)
{
    const char *folder = text_setting("CK_INFERENCE_OUTPUT_DIR", ".");
    char path[PATH_SIZE];

    for (int i = 0, number = 0; i < job->end_count; i++) {
        const End *end = &job->ends[i];
        if (end->info.is_input)
            continue;
        snprintf(path, sizeof path, "%s/output-%d.npy", folder, number++);
        if (!caffe_npy_write(path, &end->info.shape, end->values, err))
            return false;
    }
    return true;
}

/* As in inference/operators.py. */
static const char *kind_of(const char *type)
{
    static const char *const kinds[][2] = {
        {"InnerProduct", "Dense"}, {"ReLU", "Activation"},       {"PReLU", "Activation"},
        {"Sigmoid", "Activation"}, {"TanH", "Activation"},       {"Eltwise", "Elementwise"},
        {"Scale", "Elementwise"},  {"BatchNorm", "Elementwise"}, {"Flatten", "Copy"},
        {"Split", "Copy"},         {"Dropout", "Copy"},          {"Input", "Copy"}};

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(type, kinds[i][0]))
            return kinds[i][1];
    return type;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const Job *job)
{
    int count = job->pass_count, batch = job->ends[0].info.shape.dim[0];
    int layers = cktimer_setting("CK_INFERENCE_OPERATORS", 1, 0, 1)
                     ? caffe_model_layer_count(job->model)
                     : 0;
    double in_layers = 0;

    qsort(job->passes, (size_t)count, sizeof *job->passes, compare_seconds);

    double median = (job->passes[(count - 1) / 2] + job->passes[count / 2]) / 2;
    cktimer_set("execution_time", median);
    cktimer_set("images_per_second", batch / median);
    cktimer_set("passes", count);
    cktimer_text("ran_on", caffe_net_ran_on(job->net));
    for (int i = 0; i < layers; i++)
        in_layers += job->layers[i];
    for (int i = 0; i < layers; i++)
        if (job->layers[i] > 0)
            cktimer_add_phase(kind_of(caffe_model_layer_type(job->model, i)),
                              median * job->layers[i] / in_layers);
    printf("%s: %.3f ms a pass of %d (median of %d)\n", caffe_net_ran_on(job->net), 1e3 * median,
           batch, count);
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "gpu") != 0)) {
        fputs("usage: frameworks cpu|gpu\n", stderr);
        return 2;
    }

    Job job = {0};
    CaffeError err = {0};
    bool done = set_up(&job, !strcmp(argv[1], "gpu"), &err) && make_ends(&job, &err) &&
                measure(&job, &err) && save_outputs(&job, &err);
    if (done)
        report(&job);
    else
        fprintf(stderr, "%s\n", err.message);
    for (int i = 0; i < job.end_count; i++)
        free(job.ends[i].values);
    free(job.ends);
    free(job.passes);
    free(job.layers);
    caffe_net_free(job.net);
    caffe_model_free(job.model);
    return done && cktimer_write()           ? EXIT_SUCCESS
           : err.status == CAFFE_UNAVAILABLE ? CKTIMER_UNAVAILABLE
                                             : EXIT_FAILURE;
}
