#ifndef CAFFE_TRAINER_H
#define CAFFE_TRAINER_H

#include "train/step.h"

#include <caffe/train.h>

/* One state of a tensor. An operation that works in place makes a new one, so none is lost. */
typedef struct {
    Tensor tensor;
    float *gradient; /* NULL if nothing needs it */
    float *history;  /* of a weight, once it has been updated */
    int last_reader; /* a node, or -1 */
} Value;

typedef struct {
    Step step;
    const Rule *rule;
    Value *reads[2]; /* the blobs among its inputs */
    double backward_seconds;
} Node;

struct CaffeTrainer {
    Arena arena;
    Node *nodes;
    int node_count;
    Value **blobs, **weights;
    int weight_count;
};

#endif
