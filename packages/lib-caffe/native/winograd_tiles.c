#include "native/winograd_tiles.h"

/* A scheme evaluates at the first span - 1 nodes, and at infinity. Row i has their i-th powers. */
static const float powers[MAX_TILE][MAX_SPAN - 1] = {
    {1, 1, 1, 1, 1, 1, 1},
    {0, 1, -1, 2, -2, 0.5F, -0.5F},
    {0, 1, 1, 4, 4, 0.25F, 0.25F},
    {0, 1, -1, 8, -8, 0.125F, -0.125F},
    {0, 1, 1, 16, 16, 0.0625F, 0.0625F},
};

/* By span. Row i has the coefficients of the polynomial whose roots are all nodes but the i-th. */
static const float input_matrices[MAX_SPAN + 1][MAX_SPAN][MAX_SPAN] = {
    [4] = {{-1, 0, 1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, 0, 1}},
    [6] = {{4, 0, -5, 0, 1, 0},
           {0, -4, -4, 1, 1, 0},
           {0, 4, -4, -1, 1, 0},
           {0, -2, -1, 2, 1, 0},
           {0, 2, -1, -2, 1, 0},
           {0, 4, 0, -5, 0, 1}},
    [7] = {{-2, 4, 2.5F, -5, -0.5F, 1, 0},
           {0, 2, -2, -4.5F, 0.5F, 1, 0},
           {0, -2, 6, -3.5F, -1.5F, 1, 0},
           {0, 1, -1.5F, -2, 1.5F, 1, 0},
           {0, -1, 2.5F, 0, -2.5F, 1, 0},
           {0, 4, 0, -5, 0, 1, 0},
           {0, -2, 4, 2.5F, -5, -0.5F, 1}},
    [8] = {{-1, 0, 5.25F, 0, -5.25F, 0, 1, 0},
           {0, 1, 1, -4.25F, -4.25F, 1, 1, 0},
           {0, -1, 1, 4.25F, -4.25F, -1, 1, 0},
           {0, 0.5F, 0.25F, -2.5F, -1.25F, 2, 1, 0},
           {0, -0.5F, 0.25F, 2.5F, -1.25F, -2, 1, 0},
           {0, 2, 4, -2.5F, -5, 0.5F, 1, 0},
           {0, -2, 4, 2.5F, -5, -0.5F, 1, 0},
           {0, -1, 0, 5.25F, 0, -5.25F, 0, 1}},
};

/* Of a polynomial with `terms` coefficients, infinity sees only the last. */
SPECIALISED float power(int span, int node, int exponent, int terms)
{
    return node < span - 1 ? powers[exponent][node] : (float)(exponent == terms - 1);
}

/* The weights are constants once inlined, so that a 0 costs nothing and a 1 no product. */
SPECIALISED Vector add_term(Vector sum, Vector term, float weight)
{
    return weight == 0 ? sum : sum + term * weight;
}

/* Adding to -0 changes no value, which lets the compiler drop the first addition. */
#define EMPTY_SUM (-(Vector){0})

SPECIALISED void input_line(int span, const Vector *in, float *out, size_t step)
{
    UNROLLED
    for (int i = 0; i < span; i++) {
        Vector sum = EMPTY_SUM;
        UNROLLED
        for (int j = 0; j < span; j++)
            sum = add_term(sum, in[j], input_matrices[span][i][j]);
        vector_store(out + i * step, sum);
    }
}

/* Nodes 1 and 2, 3 and 4, and so on are opposite, so each pair counts by its sum or difference. */
SPECIALISED void output_line(int span, int tile, const float *in, size_t step, Vector *out)
{
    Vector even[MAX_SPAN], odd[MAX_SPAN];
    UNROLLED
    for (int j = 0; j < span; j++)
        even[j] = odd[j] = vector_load_once(in + j * step);
    UNROLLED
    for (int j = 1; j < span - 2; j += 2) {
        even[j] += odd[j + 1];
        odd[j] -= odd[j + 1];
    }
    UNROLLED
    for (int i = 0; i < tile; i++) {
        Vector sum = EMPTY_SUM;
        UNROLLED
        for (int j = 0; j < span; j++)
            if (j == 0 || j % 2 || j == span - 1)
                sum = add_term(sum, i % 2 ? odd[j] : even[j], power(span, j, i, tile));
        out[i] = sum;
    }
}

/* Keeps the code small enough for the processor's cache of decoded instructions. */
#define ROLLED _Pragma("GCC unroll 1")

SPECIALISED void transform_input(int span, const float *const *pixels, int channels, float *points,
                                 size_t step)
{
    for (int c = 0; c < channels; c += LANES) {
        Vector half[MAX_SPAN][MAX_SPAN], column[MAX_SPAN];
        ROLLED
        for (int x = 0; x < span; x++) {
            UNROLLED
            for (int y = 0; y < span; y++)
                column[y] = vector_load_once(pixels[y * span + x] + c);
            input_line(span, column, (float *)half + x * LANES, MAX_SPAN * LANES);
        }
        ROLLED
        for (int y = 0; y < span; y++) {
            UNROLLED
            for (int x = 0; x < span; x++)
                column[x] = vector_load_once((const float *)&half[y][x]);
            input_line(span, column, points + y * span * step + c, step);
        }
    }
}

SPECIALISED void transform_output(int span, int tile, const float *points, size_t step,
                                  TileOutput to)
{
    for (int c = 0; c < to.channels; c += LANES) {
        Vector half[MAX_SPAN][MAX_TILE], row[MAX_TILE], offset = vector_load(to.bias + c);
        ROLLED
        for (int x = 0; x < span; x++)
            output_line(span, tile, points + x * step + c, span * step, half[x]);
        ROLLED
        for (int y = 0; y < to.rows; y++) {
            output_line(span, tile, (const float *)half + y * LANES, MAX_TILE * LANES, row);
            UNROLLED
            for (int x = 0; x < tile; x++)
                if (x < to.columns)
                    vector_store(to.pixels + y * to.row_step + x * to.pitch + c,
                                 vector_activate(row[x] + offset, to.slope));
        }
    }
}

#define DEFINE_TRANSFORMS(tile, taps)                                                              \
    static void input_##tile##_##taps(const float *const *pixels, int channels, float *points,     \
                                      size_t step)                                                 \
    {                                                                                              \
        transform_input((tile) + (taps)-1, pixels, channels, points, step);                        \
    }                                                                                              \
    static void output_##tile##_##taps(const float *points, size_t step, const TileOutput *to)     \
    {                                                                                              \
        transform_output((tile) + (taps)-1, tile, points, step, *to);                              \
    }

DEFINE_TRANSFORMS(2, 3)
DEFINE_TRANSFORMS(4, 3)
DEFINE_TRANSFORMS(5, 3)
DEFINE_TRANSFORMS(4, 4)
DEFINE_TRANSFORMS(4, 5)

const Scheme winograd_schemes[SCHEME_COUNT] = {
    {2, 3, 4, input_2_3, output_2_3}, {4, 3, 6, input_4_3, output_4_3},
    {5, 3, 7, input_5_3, output_5_3}, {4, 4, 7, input_4_4, output_4_4},
    {4, 5, 8, input_4_5, output_4_5},
};

FilterMatrix winograd_filter_matrix(const Scheme *scheme)
{
    FilterMatrix matrix = {0};
    int nodes = scheme->span - 1;
    for (int i = 0; i < scheme->span; i++) {
        float divisor = 1;
        for (int j = 0; i < nodes && j < nodes; j++)
            divisor *= j == i ? 1 : powers[1][i] - powers[1][j];
        for (int tap = 0; tap < scheme->taps; tap++)
            matrix.at[i][tap] = power(scheme->span, i, tap, scheme->taps) / divisor;
    }
    return matrix;
}

static void weigh(const float *weights, int terms, const float *in, size_t step, int count,
                  float *out)
{
    for (int c = 0; c < count; c += LANES) {
        Vector sum = {0};
        for (int j = 0; j < terms; j++)
            sum += vector_load(in + j * step + c) * weights[j];
        vector_store(out + c, sum);
    }
}

void winograd_transform_filters(const Scheme *scheme, const FilterMatrix *matrix,
                                const float *filters, size_t filter_step, int count, float *points,
                                size_t step)
{
    enum { PIECE = 256 };
    float half[MAX_TAPS][PIECE];
    int taps = scheme->taps, span = scheme->span;

    for (int first = 0; first < count; first += PIECE) {
        int piece = min_int(PIECE, count - first);
        for (int y = 0; y < span; y++) {
            for (int x = 0; x < taps; x++)
                weigh(matrix->at[y], taps, filters + x * filter_step + first, taps * filter_step,
                      piece, half[x]);
            for (int x = 0; x < span; x++)
                weigh(matrix->at[x], taps, (const float *)half, PIECE, piece,
                      points + (y * span + x) * step + first);
        }
    }
}
