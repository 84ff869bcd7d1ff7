/* Backward passes of the operations that treat each element, or each channel, alone. */
#include "train/step.h"

enum { LANES = 16 };

/* Several running sums, because the compiler may not reorder one into vectors. */
static float sum_of(const float *values, int count)
{
    float lanes[LANES] = {0}, total = 0;
    int whole = count - count % LANES;
    for (int i = 0; i < whole; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane];
    for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    for (int i = whole; i < count; i++)
        total += values[i];
    return total;
}

void sum_by_channel(const float *values, Axes axes, float *sums)
{
    host_fill(sums, (size_t)axes.channels, 0);
    for (int outer = 0; outer < axes.outer; outer++, values += axes.channels * axes.inner)
        for (int channel = 0; channel < axes.channels; channel++)
            sums[channel] += axes.inner == 1 ? values[channel]
                                             : sum_of(values + channel * axes.inner, axes.inner);
}

static void relu(const Step *step)
{
    const float *in = step->op.in->host, *of_out = step->of_out;
    float slope = step->op.negative_slope, *restrict of_in = step->of_in;
    for (size_t i = 0, count = step->op.in->count; i < count; i++)
        of_in[i] += of_out[i] * (in[i] > 0 ? 1 : slope);
}

static void sigmoid(const Step *step)
{
    const float *out = step->op.out->host;
    for (size_t i = 0; i < step->op.out->count; i++)
        step->of_in[i] += step->of_out[i] * out[i] * (1 - out[i]);
}

static void hyperbolic_tangent(const Step *step)
{
    const float *out = step->op.out->host;
    for (size_t i = 0; i < step->op.out->count; i++)
        step->of_in[i] += step->of_out[i] * (1 - out[i] * out[i]);
}

/* A gain for each channel, which PReLU applies only where the input is not positive. */
static void through_gains(const Step *step, bool everywhere)
{
    const Op *op = &step->op;
    Axes axes = op->axes;
    if (step->of_operand && op->operand->is_weight)
        host_fill(step->of_operand, (size_t)axes.channels, 0);
    for (int plane = 0; plane < axes.outer * axes.channels; plane++) {
        float gain = op->operand->host[plane % axes.channels], sum = 0;
        for (int i = plane * axes.inner; i < (plane + 1) * axes.inner; i++) {
            bool applies = everywhere || op->in->host[i] <= 0;
            sum += applies ? step->of_out[i] * op->in->host[i] : 0;
            if (step->of_in)
                step->of_in[i] += step->of_out[i] * (applies ? gain : 1);
        }
        if (step->of_operand)
            step->of_operand[plane % axes.channels] += sum;
    }
}

static void affine(const Step *step)
{
    through_gains(step, true);
    if (step->of_bias)
        sum_by_channel(step->of_out, step->op.axes, step->of_bias);
}

static void prelu(const Step *step)
{
    through_gains(step, false);
}

static void combine(const Step *step)
{
    const Op *op = &step->op;
    for (size_t i = 0; i < op->out->count; i++) {
        float in = op->in->host[i], operand = op->operand->host[i];
        float by_in = op->combine.in_factor, by_operand = op->combine.operand_factor;
        if (op->combine.kind == COMBINE_PRODUCT) {
            by_in = operand;
            by_operand = in;
        } else if (op->combine.kind == COMBINE_MAX) {
            by_in = (float)(in > operand);
            by_operand = 1 - by_in;
        }
        if (step->of_in)
            step->of_in[i] += step->of_out[i] * by_in;
        if (step->of_operand)
            step->of_operand[i] += step->of_out[i] * by_operand;
    }
}

static void copy(const Step *step)
{
    Copy c = step->op.copy;
    for (int row = 0; row < c.rows; row++)
        for (int i = 0; i < c.length; i++)
            step->of_in[row * c.length + i] += step->of_out[c.offset + row * c.out_stride + i];
}

const Rule relu_rule = {.inference = &host_relu, .backward = relu};
const Rule sigmoid_rule = {.inference = &host_sigmoid, .backward = sigmoid};
const Rule tanh_rule = {.inference = &host_tanh, .backward = hyperbolic_tangent};
const Rule affine_rule = {.inference = &host_affine, .backward = affine};
const Rule prelu_rule = {.inference = &host_prelu, .backward = prelu};
const Rule combine_rule = {.inference = &host_combine, .backward = combine};
const Rule copy_rule = {.inference = &host_copy, .backward = copy};
