#include "predict.h"

#include "resnet.h"

#include <stdio.h>

enum { WEIGHT_SEED = 1 };

typedef struct {
    CaffeModel *model;
    CaffeNet *net;
} Session;

static bool open_session(Session *s, const Settings *settings, int batch, CaffeError *err)
{
    s->model = caffe_model_read(MODEL_FILE, CAFFE_TEST, err);
    s->net = s->model ? caffe_net_new(s->model, (CaffeInputSize){.batch = batch}, err) : NULL;
    if (!s->net)
        return false;
    caffe_net_keep_only_ends(s->net);
    return caffe_net_open_backend(s->net, &settings->backend, err) &&
           caffe_net_seed_weights(s->net, WEIGHT_SEED, err) && caffe_net_prepare(s->net, err);
}

static void close_session(Session *s)
{
    caffe_net_free(s->net);
    caffe_model_free(s->model);
    *s = (Session){0};
}

/* From host memory to host memory, as a caller sees it. */
static bool call(CaffeNet *net, const float *blocks, float *scores, CaffeError *err)
{
    return caffe_net_write_blob(net, 0, blocks, err) && caffe_net_forward(net, err) &&
           caffe_net_read_blob(net, caffe_net_blob_count(net) - 1, scores, err);
}

bool predict(const Settings *settings, Mode mode, const float *blocks, float *scores,
             Timing *timing, CaffeError *err)
{
    int batch = mode == ONE_CALL ? settings->sample : 1;
    size_t pixels = (size_t)settings->side * settings->side;
    Session session = {0};

    *timing = (Timing){.calls = settings->sample / batch};
    for (int i = 0; i < timing->calls && !err->status; i++) {
        Seconds *seconds = i ? &timing->later : &timing->first;
        if (i == 0 || mode == SETUP_A_BLOCK) {
            double start = caffe_now();
            close_session(&session);
            open_session(&session, settings, batch, err);
            seconds->setup += caffe_now() - start;
        }
        double start = caffe_now();
        if (!err->status)
            call(session.net, blocks + i * pixels, scores + (size_t)i * CLASSES, err);
        seconds->calls += caffe_now() - start;
    }
    if (!err->status)
        snprintf(timing->ran_on, sizeof timing->ran_on, "%s", caffe_net_ran_on(session.net));
    close_session(&session);
    return !err->status;
}
