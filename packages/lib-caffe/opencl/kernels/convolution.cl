/*
 * Convolution reads a padded image, so its loops need no bounds checks. taps[k] is how far the
 * k-th weight's input lies from the window's corner, which covers channels and dilation.
 */

/* A run is one padded plane. */
kernel void pad(int tasks, global const float *in, global float *out, int in_h, int in_w, int pad_h,
                int pad_w)
{
    TAKE_TASK;
    int width = in_w + 2 * pad_w, size = (in_h + 2 * pad_h) * width;
    Piece piece = take_piece(task, size);
    int at = piece.first - piece.run * size, x = at % width - pad_w, y = at / width - pad_h;

    in += piece.run * in_h * in_w;
    for (int i = piece.first, step; i < piece.end; i += step) {
        bool inside = x >= 0 && x < in_w && y >= 0 && y < in_h;
        step = !WIDE && inside && x + 8 <= in_w && i + 8 <= piece.end ? 8 : 1;
        if (step == 8)
            vstore8(vload8(0, in + y * in_w + x), 0, out + i);
        else
            out[i] = inside ? in[y * in_w + x] : 0;
        x += step;
        if (x == in_w + pad_w)
            x = -pad_w, y++;
    }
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

/* Eight values, `step` (1 or 2) apart, reading nothing beyond the last. */
static inline float8 load_apart(global const float *from, int step)
{
    return step == 1 ? vload8(0, from) : (float8)(vload8(0, from).even, vload8(0, from + 7).odd);
}

/* For groups too narrow to fill a block, as in a depthwise layer. A run is one row of outputs. */
kernel void convolve_narrow(int tasks, global const float *in, global const float *weights,
                            global const float *bias, global const int *taps, global float *out,
                            int groups, int outputs, int tap_count, int group_size, int row_step,
                            int column_step, int out_w, int pixels, float slope)
{
    TAKE_TASK;
    Piece piece = take_piece(task, out_w);
    int rows = pixels / out_w, plane = piece.run / rows, channel = plane % (groups * outputs);
    int first = piece.first - piece.run * out_w, end = piece.end - piece.run * out_w;
    float offset = bias ? bias[channel] : 0;

    in += plane / outputs * group_size + piece.run % rows * row_step;
    out += piece.run * out_w;
    weights += channel * tap_count;
    if (!WIDE && column_step <= 2 && end - first >= 8) {
        for (int next = first; next < end; next += 8) {
            int x = min(next, end - 8); /* the last vector overlaps the one before */
            float8 sum = offset;
            for (int k = 0; k < tap_count; k++)
                sum += weights[k] * load_apart(in + x * column_step + taps[k], column_step);
            vstore8(RECTIFIED(sum, slope), 0, out + x);
        }
        return;
    }
    for (int x = first; x < end; x++) {
        float sum = offset;
        for (int k = 0; k < tap_count; k++)
            sum += weights[k] * in[x * column_step + taps[k]];
        out[x] = rectified(sum, slope);
    }
}
