/* A net that learns to label images. */
#ifndef LEARNER_H
#define LEARNER_H

#include "images.h"

#include <caffe/train.h>

typedef struct {
    const char *model_file;
    CaffeBackendOptions backend;
    int batch;
    uint32_t seed;
} LearnerOptions;

/* Starts zeroed. */
typedef struct {
    CaffeModel *model;
    CaffeNet *net;
    CaffeTrainer *trainer;
    CaffeArray input, scores;
    int batch, classes;
    uint8_t *labels; /* of the current batch */
} Learner;

/* The net takes its input's size from the images. */
bool learner_open(Learner *learner, const LearnerOptions *options, const Images *images,
                  CaffeError *err);
void learner_close(Learner *learner);
bool learner_accepts(const Learner *learner, const Images *images, CaffeError *err);

/* One step on these images, at most a batch of them. Adds their score before it to `score`. */
bool learner_learn(Learner *learner, const Images *images, const int *chosen, int count, float rate,
                   CaffeScore *score, CaffeError *err);
CaffeScore learner_test(Learner *learner, const Images *images);

#endif
