/* A task is one element. The input and the output may be the same buffer. */

kernel void affine(int tasks, global const float *in, global const float *gain,
                   global const float *bias, global float *out, int channels, int inner)
{
    TAKE_TASK;
    int channel = task / inner % channels;
    out[task] = in[task] * gain[channel] + (bias ? bias[channel] : 0);
}

kernel void relu(int tasks, global const float *in, global float *out, float slope)
{
    TAKE_TASK;
    out[task] = rectified(in[task], slope);
}

kernel void prelu(int tasks, global const float *in, global const float *slopes, global float *out,
                  int channels, int inner)
{
    TAKE_TASK;
    out[task] = rectified(in[task], slopes[task / inner % channels]);
}

/* tanh, and the sigmoid, which is tanh(x / 2) / 2 + 1 / 2. */
kernel void squash(int tasks, global const float *in, global float *out, float scale, float offset)
{
    TAKE_TASK;
    out[task] = scale * tanh(scale * in[task]) + offset;
}

enum { COMBINE_PRODUCT, COMBINE_SUM, COMBINE_MAX };

kernel void combine(int tasks, global const float *in, global const float *operand,
                    global float *out, int kind, float in_factor, float operand_factor)
{
    TAKE_TASK;
    float a = in[task], b = operand[task];
    if (kind == COMBINE_SUM)
        out[task] = in_factor * a + operand_factor * b;
    else if (kind == COMBINE_PRODUCT)
        out[task] = a * b;
    else
        out[task] = a > b ? a : b;
}

kernel void copy_rows(int tasks, global const float *in, global float *out, int length,
                      int out_stride, int offset)
{
    TAKE_TASK;
    out[offset + task / length * out_stride + task % length] = in[task];
}
