#include "host/host.h"

#include <math.h>
#include <string.h>

void host_fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

void host_rectify(const float *in, float *out, size_t count, float slope)
{
    if (slope == 1 && in == out)
        return;
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] < 0 ? in[i] * slope + 0.0F : in[i]; /* adding 0 turns -0 into 0 */
}

static void relu(const Op *op, float *scratch)
{
    (void)scratch;
    host_rectify(op->in->host, op->out->host, op->out->count, op->negative_slope);
}

static void prelu(const Op *op, float *scratch)
{
    (void)scratch;
    size_t inner = (size_t)op->axes.inner;
    for (int run = 0; run < op->axes.outer * op->axes.channels; run++)
        host_rectify(op->in->host + run * inner, op->out->host + run * inner, inner,
                     op->operand->host[run % op->axes.channels]);
}

static void affine(const Op *op, float *scratch)
{
    (void)scratch;
    size_t inner = (size_t)op->axes.inner;
    for (int run = 0; run < op->axes.outer * op->axes.channels; run++) {
        int channel = run % op->axes.channels;
        float gain = op->operand->host[channel], offset = op->bias ? op->bias->host[channel] : 0;
        const float *in = op->in->host + run * inner;
        float *out = op->out->host + run * inner;
        for (size_t i = 0; i < inner; i++)
            out[i] = in[i] * gain + offset;
    }
}

static void sigmoid(const Op *op, float *scratch)
{
    (void)scratch;
    for (size_t i = 0; i < op->out->count; i++)
        op->out->host[i] = 0.5F * tanhf(0.5F * op->in->host[i]) + 0.5F;
}

static void hyperbolic_tangent(const Op *op, float *scratch)
{
    (void)scratch;
    for (size_t i = 0; i < op->out->count; i++)
        op->out->host[i] = tanhf(op->in->host[i]);
}

static void combine(const Op *op, float *scratch)
{
    (void)scratch;
    const float *a = op->in->host, *b = op->operand->host;
    float *out = op->out->host;
    size_t count = op->out->count;
    Combine how = op->combine;

    if (how.kind == COMBINE_SUM)
        for (size_t i = 0; i < count; i++)
            out[i] = how.in_factor * a[i] + how.operand_factor * b[i];
    else if (how.kind == COMBINE_PRODUCT)
        for (size_t i = 0; i < count; i++)
            out[i] = a[i] * b[i];
    else
        for (size_t i = 0; i < count; i++)
            out[i] = a[i] > b[i] ? a[i] : b[i];
}

static void copy(const Op *op, float *scratch)
{
    (void)scratch;
    const Copy *c = &op->copy;
    for (int row = 0; row < c->rows; row++)
        memcpy(op->out->host + c->offset + row * c->out_stride, op->in->host + row * c->length,
               (size_t)c->length * sizeof(float));
}

const HostRoutine host_relu = {.run = relu};
const HostRoutine host_prelu = {.run = prelu};
const HostRoutine host_affine = {.run = affine};
const HostRoutine host_sigmoid = {.run = sigmoid};
const HostRoutine host_tanh = {.run = hyperbolic_tangent};
const HostRoutine host_combine = {.run = combine};
const HostRoutine host_copy = {.run = copy};
