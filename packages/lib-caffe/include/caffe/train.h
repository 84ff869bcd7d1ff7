/*
 * Backward passes and training, on the CPU back ends. The calls come in this order:
 *
 *   caffe_net_new -> caffe_net_open_backend -> caffe_net_load_weights or caffe_net_seed_weights
 *     -> caffe_trainer_new, in place of caffe_net_prepare
 *     -> fill the inputs' values, caffe_trainer_forward
 *     -> fill the outputs' gradients, caffe_trainer_backward, caffe_trainer_update
 *
 * Every layer type has a backward pass. Layers act as in phase TEST: Dropout is a copy, and
 * BatchNorm keeps its stored statistics. A trainer keeps every intermediate result and never
 * repacks the weights, so its forward pass is slower than that of a prepared net.
 */
#ifndef CAFFE_TRAIN_H
#define CAFFE_TRAIN_H

#include "caffe.h"

typedef struct CaffeTrainer CaffeTrainer;

/*
 * The net must outlive the trainer, and cannot be prepared as well. `to_inputs` is Caffe's
 * force_backward: without it, no gradient is computed that no weight needs.
 */
CaffeTrainer *caffe_trainer_new(CaffeNet *net, bool to_inputs, CaffeError *err);
void caffe_trainer_free(CaffeTrainer *trainer);

/* Memory that belongs to the trainer. The gradient starts at zero, and is NULL if unneeded. */
typedef struct {
    float *values, *gradient;
    size_t count;
} CaffeArray;

/* An input as it is before the pass, and any other blob as it is after. */
CaffeArray caffe_trainer_blob(const CaffeTrainer *trainer, int blob);

/* The weights that are learnt, in the order of the layers. */
int caffe_trainer_weight_count(const CaffeTrainer *trainer);
CaffeArray caffe_trainer_weight(const CaffeTrainer *trainer, int index);

void caffe_trainer_forward(CaffeTrainer *trainer);

/* Replaces every gradient but the outputs'. It can be repeated after one forward pass. */
void caffe_trainer_backward(CaffeTrainer *trainer);

/* Adds the time that each layer took in the latest backward pass to seconds[layer]. */
void caffe_trainer_add_backward_times(const CaffeTrainer *trainer, double *seconds);

/* One step of Caffe's SGD solver: history = momentum history + rate gradient; weight -= history. */
bool caffe_trainer_update(CaffeTrainer *trainer, float rate, float momentum, CaffeError *err);

typedef struct {
    double loss; /* summed over the rows */
    int correct;
} CaffeScore;

/*
 * The cross-entropy of the softmax of the first `rows` rows of scores. If the array has a
 * gradient, it becomes that of their mean loss, and zero in any later rows.
 */
CaffeScore caffe_softmax_loss(CaffeArray scores, int classes, const uint8_t *labels, int rows);

#endif
