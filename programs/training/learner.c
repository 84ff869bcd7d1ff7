#include "learner.h"

#include <cktimer.h>
#include <stdlib.h>

#define MOMENTUM 0.9F

static bool find_ends(Learner *learner, const char *model_file, CaffeError *err)
{
    int outputs = 0;

    for (int blob = 0; blob < caffe_net_blob_count(learner->net); blob++) {
        CaffeBlobInfo info = caffe_net_blob(learner->net, blob);
        if (info.is_input)
            learner->input = caffe_trainer_blob(learner->trainer, blob);
        if (info.is_output && !outputs++ && info.shape.dim[0] == learner->batch)
            learner->scores = caffe_trainer_blob(learner->trainer, blob);
    }
    learner->classes = (int)(learner->scores.count / (size_t)learner->batch);
    return (outputs == 1 && learner->scores.gradient) ||
           caffe_fail(err, "%s: the net needs weights, and one output with scores for each image",
                      model_file);
}

bool learner_open(Learner *learner, const LearnerOptions *options, const Images *images,
                  CaffeError *err)
{
    CaffeShape shape = {4, {options->batch, 1, images->height, images->width}};

    learner->batch = options->batch;
    learner->labels = malloc((size_t)options->batch);
    if (!learner->labels)
        return caffe_fail(err, "out of memory");
    learner->model = caffe_model_read(options->model_file, CAFFE_TEST, err);
    if (learner->model)
        learner->net = caffe_net_new(learner->model, (CaffeInputSize){.shape = &shape}, err);
    if (learner->net && caffe_net_open_backend(learner->net, &options->backend, err) &&
        caffe_net_seed_weights(learner->net, options->seed, err))
        learner->trainer = caffe_trainer_new(learner->net, false, err);
    return learner->trainer && find_ends(learner, options->model_file, err);
}

void learner_close(Learner *learner)
{
    caffe_trainer_free(learner->trainer);
    caffe_net_free(learner->net);
    caffe_model_free(learner->model);
    free(learner->labels);
}

bool learner_accepts(const Learner *learner, const Images *images, CaffeError *err)
{
    for (int i = 0; i < images->count; i++) {
        if (images->labels[i] >= learner->classes)
            return caffe_fail(err, "image %d has the label %d, but the net gives only %d scores", i,
                              images->labels[i], learner->classes);
    }
    return true;
}

static void load_image(Learner *learner, int row, const Images *images, int index)
{
    size_t size = (size_t)images->height * (size_t)images->width;
    const uint8_t *restrict pixels = images->pixels + (size_t)index * size;
    float *restrict input = learner->input.values + (size_t)row * size;

    for (size_t i = 0; i < size; i++)
        input[i] = (float)pixels[i] * (1.0F / UINT8_MAX);
    learner->labels[row] = images->labels[index];
}

/* In a short batch the later rows keep old images, which the loss leaves out. */
static void score_batch(Learner *learner, int count, CaffeScore *total)
{
    caffe_trainer_forward(learner->trainer);

    CaffeScore score =
        caffe_softmax_loss(learner->scores, learner->classes, learner->labels, count);
    total->loss += score.loss;
    total->correct += score.correct;
}

bool learner_learn(Learner *learner, const Images *images, const int *chosen, int count, float rate,
                   CaffeScore *score, CaffeError *err)
{
    cktimer_start("batching");
    for (int row = 0; row < count; row++)
        load_image(learner, row, images, chosen[row]);
    cktimer_stop("batching");
    cktimer_start("forward");
    score_batch(learner, count, score);
    cktimer_stop("forward");
    cktimer_start("backward");
    caffe_trainer_backward(learner->trainer);
    cktimer_stop("backward");
    cktimer_start("update");

    bool updated = caffe_trainer_update(learner->trainer, rate, MOMENTUM, err);
    cktimer_stop("update");
    return updated;
}

CaffeScore learner_test(Learner *learner, const Images *images)
{
    CaffeScore score = {0};

    for (int first = 0; first < images->count; first += learner->batch) {
        int count = images->count - first < learner->batch ? images->count - first : learner->batch;
        for (int row = 0; row < count; row++)
            load_image(learner, row, images, first + row);
        score_batch(learner, count, &score);
    }
    return score;
}
