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
        out[i] = rectified(in[i], slope);
}

static void relu(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    Range mine = part_of(part, (int)op->out->count);
    host_rectify(op->in->host + mine.first, op->out->host + mine.first,
                 (size_t)(mine.end - mine.first), op->negative_slope);
}

static void prelu(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    size_t inner = (size_t)op->axes.inner;
    Range runs = part_of(part, op->axes.outer * op->axes.channels);
    for (int run = runs.first; run < runs.end; run++)
        host_rectify(op->in->host + run * inner, op->out->host + run * inner, inner,
                     op->operand->host[run % op->axes.channels]);
}

static void affine(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    size_t inner = (size_t)op->axes.inner;
    float slope = op->negative_slope;
    Range runs = part_of(part, op->axes.outer * op->axes.channels);
    for (int run = runs.first; run < runs.end; run++) {
        int channel = run % op->axes.channels;
        float gain = op->operand->host[channel], offset = op->bias ? op->bias->host[channel] : 0;
        const float *in = op->in->host + run * inner;
        float *out = op->out->host + run * inner;
        for (size_t i = 0; i < inner; i++)
            out[i] = rectified(in[i] * gain + offset, slope);
    }
}

static void sigmoid(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    Range mine = part_of(part, (int)op->out->count);
    for (int i = mine.first; i < mine.end; i++)
        op->out->host[i] = 0.5F * tanhf(0.5F * op->in->host[i]) + 0.5F;
}

static void hyperbolic_tangent(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    Range mine = part_of(part, (int)op->out->count);
    for (int i = mine.first; i < mine.end; i++)
        op->out->host[i] = tanhf(op->in->host[i]);
}

static void combine(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    const float *a = op->in->host, *b = op->operand->host;
    float *out = op->out->host;
    Range mine = part_of(part, (int)op->out->count);
    Combine how = op->combine;

    if (how.kind == COMBINE_SUM)
        for (int i = mine.first; i < mine.end; i++)
            out[i] = how.in_factor * a[i] + how.operand_factor * b[i];
    else if (how.kind == COMBINE_PRODUCT)
        for (int i = mine.first; i < mine.end; i++)
            out[i] = a[i] * b[i];
    else
        for (int i = mine.first; i < mine.end; i++)
            out[i] = a[i] > b[i] ? a[i] : b[i];
}

static void copy(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    const Copy *c = &op->copy;
    Range rows = part_of(part, c->rows);
    for (int row = rows.first; row < rows.end; row++)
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
