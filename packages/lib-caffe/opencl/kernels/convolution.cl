/*
 * Convolution reads a padded image, so its loops need no bounds checks. taps[k] is how far the
 * k-th weight's input lies from the window's corner, which covers channels and dilation.
 */

kernel void pad(int tasks, global const float *in, global float *out, int in_h, int in_w, int pad_h,
                int pad_w)
{
    TAKE_TASK;
    int height = in_h + 2 * pad_h, width = in_w + 2 * pad_w;
    int x = task % width - pad_w, y = task / width % height - pad_h, plane = task / width / height;
    bool inside = x >= 0 && x < in_w && y >= 0 && y < in_h;
    out[task] = inside ? in[(plane * in_h + y) * in_w + x] : 0;
}

/* On a GPU, neighbouring work items take neighbouring pixels. On a CPU, each takes a run. */
static inline int tile_pixel(int tile, int tiles, int i)
{
    return WIDE ? tile + i * tiles : tile * PIXELS + i;
}

/* A task is PIXELS pixels of BLOCK channels. The weights lie as [group][block][tap][BLOCK]. */
kernel void convolve(int tasks, global const float *in, global const float16 *weights,
                     global const float *bias, global const int *taps, global float *out,
                     int groups, int outputs, int tap_count, int group_size, int row_step,
                     int column_step, int out_w, int pixels, float slope)
{
    TAKE_TASK;
    int tiles = (pixels + PIXELS - 1) / PIXELS, blocks = (outputs + BLOCK - 1) / BLOCK;
    int tile = task % tiles, block = task / tiles % blocks, image_group = task / tiles / blocks;
    int group = image_group % groups;
    global const float *corner[PIXELS];
    float16 sum[PIXELS];

#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        int p = min(tile_pixel(tile, tiles, i), pixels - 1);
        corner[i] = in + image_group * group_size + p / out_w * row_step + p % out_w * column_step;
        sum[i] = 0;
    }

    weights += (group * blocks + block) * tap_count;
    for (int k = 0; k < tap_count; k++) {
        float16 w = weights[k];
        int tap = taps[k];
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
            sum[i] += w * corner[i][tap];
    }

    float results[PIXELS][BLOCK];
#pragma unroll
    for (int i = 0; i < PIXELS; i++)
        vstore16(sum[i], 0, results[i]);
    for (int o = block * BLOCK; o < min(outputs, (block + 1) * BLOCK); o++) {
        float offset = bias ? bias[group * outputs + o] : 0;
        global float *plane = out + (image_group * outputs + o) * pixels;
        for (int i = 0; i < PIXELS; i++)
            if (tile_pixel(tile, tiles, i) < pixels)
                plane[tile_pixel(tile, tiles, i)] = rectified(results[i][o % BLOCK] + offset, slope);
    }
}

/* For groups too narrow to fill a block, as in a depthwise layer. A task is one output. */
kernel void convolve_narrow(int tasks, global const float *in, global const float *weights,
                            global const float *bias, global const int *taps, global float *out,
                            int groups, int outputs, int tap_count, int group_size, int row_step,
                            int column_step, int out_w, int pixels, float slope)
{
    TAKE_TASK;
    int p = task % pixels, channel = task / pixels % (groups * outputs);
    float sum = bias ? bias[channel] : 0;

    in += task / pixels / outputs * group_size + p / out_w * row_step + p % out_w * column_step;
    weights += channel * tap_count;
    for (int k = 0; k < tap_count; k++)
        sum += weights[k] * in[taps[k]];
    out[task] = rectified(sum, slope);
}
