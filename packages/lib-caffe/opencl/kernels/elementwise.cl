/* A task is a piece of a run. The input and the output may be the same buffer. */

/* A run is one channel of one image. */
kernel void affine(int tasks, global const float *in, global const float *gain,
                   global const float *bias, global float *out, int channels, int inner, float slope)
{
    TAKE_TASK;
    Piece piece = take_piece(task, inner);
    float factor = gain[piece.run % channels], offset = bias ? bias[piece.run % channels] : 0;
#define AFFINE(AT) RECTIFIED(AT(in) * factor + offset, slope)
    MAP(piece, out, AFFINE);
}

kernel void relu(int tasks, global const float *in, global float *out, int count, float slope)
{
    TAKE_TASK;
    Piece piece = take_piece(task, count);
#define RELU(AT) RECTIFIED(AT(in), slope)
    MAP(piece, out, RELU);
}

kernel void prelu(int tasks, global const float *in, global const float *slopes, global float *out,
                  int channels, int inner)
{
    TAKE_TASK;
    Piece piece = take_piece(task, inner);
    float slope = slopes[piece.run % channels];
    MAP(piece, out, RELU);
}

/* tanh, and the sigmoid, which is tanh(x / 2) / 2 + 1 / 2. */
kernel void squash(int tasks, global const float *in, global float *out, int count, float scale,
                   float offset)
{
    TAKE_TASK;
    Piece piece = take_piece(task, count);
#define SQUASH(AT) (scale * tanh(scale * AT(in)) + offset)
    MAP(piece, out, SQUASH);
}

enum { COMBINE_PRODUCT, COMBINE_SUM, COMBINE_MAX };

kernel void combine(int tasks, global const float *in, global const float *operand,
                    global float *out, int count, int kind, float in_factor, float operand_factor)
{
    TAKE_TASK;
    Piece piece = take_piece(task, count);
#define SUM(AT) (in_factor * AT(in) + operand_factor * AT(operand))
#define PRODUCT(AT) (AT(in) * AT(operand))
#define LARGER(AT) (AT(in) > AT(operand) ? AT(in) : AT(operand))
    if (kind == COMBINE_SUM)
        MAP(piece, out, SUM);
    else if (kind == COMBINE_PRODUCT)
        MAP(piece, out, PRODUCT);
    else
        MAP(piece, out, LARGER);
}

kernel void copy_rows(int tasks, global const float *in, global float *out, int length,
                      int out_stride, int offset)
{
    TAKE_TASK;
    Piece piece = take_piece(task, length);
#define COPY(AT) AT(in)
    MAP(piece, out + offset + piece.run * (out_stride - length), COPY);
}
