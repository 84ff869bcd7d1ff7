/* The three ways to get the net's scores for some blocks. */
#ifndef PREDICT_H
#define PREDICT_H

#include "settings.h"

#define MODEL_FILE "tmp-resnet.prototxt"

typedef struct {
    double setup, calls;
} Seconds;

typedef struct {
    Seconds first, later; /* the first call with its set-up; all the others together */
    int calls;
    char ran_on[CAFFE_RAN_ON_SIZE];
} Timing;

/* Fills in CLASSES scores for each of the sample's blocks. */
bool predict(const Settings *settings, Mode mode, const float *blocks, float *scores,
             Timing *timing, CaffeError *err);

#endif
