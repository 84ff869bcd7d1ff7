/* Pooling, LRN and softmax: each output depends on its neighbours. */

kernel void pool(int tasks, global const float *in, global float *out, int in_h, int in_w,
                 int out_h, int out_w, int kernel_h, int kernel_w, int stride_h, int stride_w,
                 int pad_h, int pad_w, int average)
{
    TAKE_TASK;
    int left = task % out_w * stride_w - pad_w, top = task / out_w % out_h * stride_h - pad_h;
    float sum = 0, largest = -FLT_MAX;

    in += task / out_w / out_h * in_h * in_w;
    for (int y = max(top, 0); y < min(top + kernel_h, in_h); y++) {
        for (int x = max(left, 0); x < min(left + kernel_w, in_w); x++) {
            float value = in[y * in_w + x];
            sum += value;
            largest = value > largest ? value : largest;
        }
    }
    /* An average counts the padding, but not what hangs over it. */
    float rows = clamp(in_h + pad_h - top, 1, kernel_h);
    float columns = clamp(in_w + pad_w - left, 1, kernel_w);
    out[task] = average ? sum / (rows * columns) : largest;
}

/* For a float or a vector. Nearly every net has this exponent, for which roots are quicker. */
#define LRN_FACTOR(base, beta)                                                                     \
    ((beta) == 0.75f ? 1 / (sqrt(base) * sqrt(sqrt(base))) : exp(-(beta) * log(base)))

/* A run is one channel of one image. */
kernel void lrn_across(int tasks, global const float *in, global float *out, int channels,
                       int plane, int radius, float k, float scale, float beta)
{
    TAKE_TASK;
    Piece piece = take_piece(task, plane);
    int channel = piece.run % channels, i = piece.first;
    int low = max(-radius, -channel), high = min(radius, channels - 1 - channel);

    for (; !WIDE && i + 8 <= piece.end; i += 8) {
        float8 sum = 0;
        for (int c = low; c <= high; c++)
            sum += EIGHT_AT(in + c * plane) * EIGHT_AT(in + c * plane);
        vstore8(EIGHT_AT(in) * LRN_FACTOR(k + scale * sum, beta), 0, out + i);
    }
    for (; i < piece.end; i++) {
        float sum = 0;
        for (int c = low; c <= high; c++)
            sum += in[i + c * plane] * in[i + c * plane];
        out[i] = in[i] * LRN_FACTOR(k + scale * sum, beta);
    }
}

kernel void lrn_within(int tasks, global const float *in, global float *out, int height, int width,
                       int radius, float k, float scale, float beta)
{
    TAKE_TASK;
    int column = task % width, row = task / width % height;
    float sum = 0;
    for (int y = max(-radius, -row); y <= min(radius, height - 1 - row); y++)
        for (int x = max(-radius, -column); x <= min(radius, width - 1 - column); x++)
            sum += in[task + y * width + x] * in[task + y * width + x];
    out[task] = in[task] * LRN_FACTOR(k + scale * sum, beta);
}

/* A probability under exp(-64) is taken as 0, which keeps it clear of the denormal range. */
kernel void softmax(int tasks, global const float *in, global float *out, int channels, int inner)
{
    local float shared[MAX_LOCAL];
    TAKE_SHARED_TASK;
    int first = task / inner * channels * inner + task % inner;
    float largest = -FLT_MAX, sum = 0;

    for (int c = LANE; c < channels; c += LANES)
        largest = fmax(largest, in[first + c * inner]);
    largest = across_lanes(largest, false, shared);
    for (int c = LANE; c < channels; c += LANES) {
        float x = in[first + c * inner] - largest, power = x < -64 ? 0 : exp(x);
        out[first + c * inner] = power;
        sum += power;
    }
    sum = across_lanes(sum, true, shared);
    for (int c = LANE; c < channels; c += LANES)
        out[first + c * inner] /= sum;
}
