static inline float sum_of(float8 v)
{
    float4 four = v.lo + v.hi;
    return four.x + four.y + four.z + four.w;
}

/*
 * A task is DENSE_ROWS outputs of DENSE_IMAGES images. Tasks that share weights follow each other,
 * so the weights come from memory once. A task at the edge repeats its last row or image.
 */
kernel void dense(int tasks, global const float *in, global const float *weights,
                  global const float *bias, global float *out, int batch, int inputs, int outputs,
                  float slope)
{
    local float shared[MAX_LOCAL];
    TAKE_SHARED_TASK;
    int image_tiles = (batch + DENSE_IMAGES - 1) / DENSE_IMAGES;
    int first_image = task % image_tiles * DENSE_IMAGES;
    int first_row = task / image_tiles * DENSE_ROWS;
    float8 sum[DENSE_ROWS * DENSE_IMAGES];

#define ROW(i) (weights + min(first_row + (i) / DENSE_IMAGES, outputs - 1) * inputs)
#define IMAGE(i) (in + min(first_image + (i) % DENSE_IMAGES, batch - 1) * inputs)

#pragma unroll
    for (int i = 0; i < DENSE_ROWS * DENSE_IMAGES; i++)
        sum[i] = 0;
    for (int k = LANE; k < inputs / 8; k += LANES) {
#pragma unroll
        for (int i = 0; i < DENSE_ROWS * DENSE_IMAGES; i++)
            sum[i] += vload8(k, ROW(i)) * vload8(k, IMAGE(i));
    }

    float totals[DENSE_ROWS * DENSE_IMAGES];
#pragma unroll
    for (int i = 0; i < DENSE_ROWS * DENSE_IMAGES; i++)
        totals[i] = sum_of(sum[i]);
    for (int i = 0; i < DENSE_ROWS * DENSE_IMAGES; i++) {
        float total = totals[i];
        for (int k = inputs / 8 * 8 + LANE; k < inputs; k += LANES)
            total += ROW(i)[k] * IMAGE(i)[k];
        total = across_lanes(total, true, shared);

        int row = first_row + i / DENSE_IMAGES, image = first_image + i % DENSE_IMAGES;
        if (LANE == 0 && row < outputs && image < batch)
            out[image * outputs + row] = rectified(total + (bias ? bias[row] : 0), slope);
    }
}
