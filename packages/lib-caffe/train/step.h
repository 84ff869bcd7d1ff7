/* One operation of a trainer, and the rule that takes a gradient back through it. */
#ifndef CAFFE_STEP_H
#define CAFFE_STEP_H

#include "host/host.h"

/* A gradient that nothing needs is NULL. */
typedef struct {
    Op op;
    const float *of_out;
    float *of_in, *of_operand, *of_bias;
    Backend *backend;
    float *scratch;
} Step;

/*
 * A backward pass adds to the gradient of a blob, which may have other readers, and replaces that
 * of a weight.
 */
typedef struct {
    void (*backward)(const Step *);
    uint64_t (*scratch_floats)(const Op *); /* NULL if it needs none */
    const HostRoutine *inference;           /* the forward pass, unless there is the next */
    void (*forward)(const Step *);
} Rule;

/* Replaces sums[channel]. */
void sum_by_channel(const float *values, Axes axes, float *sums);

extern const Rule convolution_rule, dense_rule, pooling_rule, lrn_rule, softmax_rule, affine_rule,
    relu_rule, prelu_rule, sigmoid_rule, tanh_rule, combine_rule, copy_rule;

#endif
