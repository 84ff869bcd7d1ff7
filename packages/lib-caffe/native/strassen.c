/*
 * A large 1x1 convolution by one level of Strassen's method: with the pixels, the inputs and the
 * outputs each cut in halves, seven products of halves do the work of eight.
 */
#include "native/native.h"
#include "native/panel.h"

enum {
    PRODUCTS = 7,
    SUMS = 5, /* of the products, those whose left factor is a sum */
    MAX_CHANNELS = 8192,
    /* Below these, the sums cost what the eighth product would. */
    LEAST_INPUTS = 128,
    LEAST_OUTPUTS = 256,
    LEAST_PIXELS = 48,
    BAND_ROWS = 36,
    LEAST_PANELS = 4, /* of a piece, since each reads all of its band's sums */
};

typedef struct {
    int pixels, depth, panels;  /* all the pixels, half the inputs, and half the outputs */
    int rows;                   /* the pairs of neighbouring pixels in a band */
    const int *uppers, *lowers; /* where each pair's two pixels lie in the input */
    const float *weights;       /* [panel][product][depth][PANEL] */
    const float *bias;
} Plan;

static int half_panels(const Convolution *c)
{
    return divide_up(c->outputs, 2 * PANEL);
}

bool native_strassen_pays(const Convolution *c)
{
    const Window *w = &c->window;
    return tap_count(c) == c->inputs && c->groups == 1 && !w->pad.h && !w->pad.w &&
           c->inputs % (2 * LANES) == 0 && c->outputs % LANES == 0 && c->inputs >= LEAST_INPUTS &&
           c->outputs >= LEAST_OUTPUTS && max_int(c->inputs, c->outputs) <= MAX_CHANNELS &&
           c->batch * w->out.h * w->out.w >= LEAST_PIXELS &&
           half_panels(c) * 2 * PANEL <= c->outputs + c->outputs / 32;
}

/* Quarter ij of the weights is the i-th half of the inputs for the j-th half of the outputs. */
static void combine_weights(const float *left, const float *right, int size, float *to)
{
    for (int i = 0; i < size; i++) {
        float b11 = left[i], b21 = left[size + i], b12 = right[i], b22 = right[size + i];
        float factors[PRODUCTS] = {b11 + b22, b11, b22, b11 + b12, b21 + b22, b12 - b22, b21 - b11};
        for (int p = 0; p < PRODUCTS; p++)
            to[p * size + i] = factors[p];
    }
}

static const float *pack_weights(const Op *op, const Plan *plan, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    int size = plan->depth * PANEL;
    Arena passing = {0};
    float *halves = arena_alloc(&passing, (size_t)4 * size, sizeof(float));
    float *weights = arena_floats(arena, (uint64_t)plan->panels * PRODUCTS * size, err);

    for (int panel = 0; weights && panel < plan->panels; panel++) {
        for (int half = 0; half < 2; half++) {
            int first = min_int((half * plan->panels + panel) * PANEL, c->outputs);
            panel_pack_runs(op->operand->host + first * c->inputs, (size_t)c->inputs,
                            min_int(PANEL, c->outputs - first), c->inputs,
                            halves + half * 2 * size);
        }
        combine_weights(halves, halves + 2 * size, size, weights + panel * PRODUCTS * size);
    }
    arena_clear(&passing);
    return weights;
}

/* An odd pixel at the end pairs with itself. */
static void pair_pixels(const Op *op, Plan *plan, Arena *arena)
{
    const int *corners = native_corners(op, arena);
    int pairs = divide_up(plan->pixels, 2);
    int *places = arena_alloc(arena, (size_t)2 * pairs, sizeof *places);
    for (int i = 0; i < pairs; i++) {
        places[i] = corners[2 * i];
        places[pairs + i] = corners[min_int(2 * i + 1, plan->pixels - 1)];
    }
    plan->uppers = places;
    plan->lowers = places + pairs;
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    *plan = (Plan){.pixels = c->batch * c->window.out.h * c->window.out.w,
                   .depth = c->inputs / 2,
                   .panels = half_panels(c)};
    pair_pixels(op, plan, arena);

    plan->rows = native_block_rows(divide_up(plan->pixels, 2), BAND_ROWS);
    plan->weights = pack_weights(op, plan, arena, err);
    plan->bias = native_padded_bias(op, c->outputs, arena, err);
    op->prepared = plan;
}

static size_t sum_step(const Plan *plan)
{
    return (size_t)plan->rows * plan->depth + PANEL;
}

/* The left factors of the first five products, as [product][row][depth]. */
static void combine_inputs(const Op *op, Range pairs, float *sums)
{
    const Plan *plan = op->prepared;
    int depth = plan->depth;
    size_t step = sum_step(plan);

    for (int pair = pairs.first; pair < pairs.end; pair++, sums += depth) {
        const float *upper = op->in->host + plan->uppers[pair];
        const float *lower = op->in->host + plan->lowers[pair];
        for (int k = 0; k < depth; k += LANES) {
            Vector a11 = vector_load(upper + k), a12 = vector_load(upper + depth + k);
            Vector a21 = vector_load(lower + k), a22 = vector_load(lower + depth + k);
            Vector all[SUMS] = {a11 + a22, a21 + a22, a11 + a12, a21 - a11, a12 - a22};
            UNROLLED
            for (int p = 0; p < SUMS; p++)
                vector_store(sums + p * step + k, all[p]);
        }
    }
}

/* Into [row][product][PANEL]. The last two products read a11 and a22 where they lie. */
static void multiply(const Op *op, int panel, Range pairs, const float *sums, float *products)
{
    const Plan *plan = op->prepared;
    int size = plan->depth * PANEL;
    PanelProduct p = {.rows = pairs.end - pairs.first,
                      .depth = plan->depth,
                      .a_stride = (size_t)plan->depth,
                      .b = plan->weights + panel * PRODUCTS * size,
                      .c_stride = PRODUCTS * PANEL};
    for (int i = 0; i < PRODUCTS; i++, p.b = p.next_b) {
        if (i < SUMS) {
            p.a = sums + i * sum_step(plan);
        } else {
            p.a = op->in->host + (i - SUMS) * plan->depth;
            p.corners = (i == SUMS ? plan->uppers : plan->lowers) + pairs.first;
        }
        p.next_b = panel + 1 < plan->panels || i + 1 < PRODUCTS ? p.b + size : plan->weights;
        p.c = products + i * PANEL;
        panel_multiply(&p);
    }
}

/* One pixel's quarter: the sum of the products, each times 1, 0 or -1, then the bias and the ReLU.
 */
SPECIALISED void finish(const float *products, const float *signs, int vectors, const float *bias,
                        const float *addend, float slope, float *out)
{
    UNROLLED
    for (int j = 0; j < vectors * LANES; j += LANES) {
        Vector sum = vector_load(bias + j);
        UNROLLED
        for (int p = 0; p < PRODUCTS; p++)
            if (signs[p] != 0)
                sum += vector_load(products + p * PANEL + j) * signs[p];
        if (addend)
            sum += vector_load(addend + j);
        vector_store(out + j, vector_activate(sum, slope));
    }
}

SPECIALISED void finish_quarter(const Op *op, const float *signs, int channel, Range pixels,
                                const float *products)
{
    const Plan *plan = op->prepared;
    const float *bias = plan->bias + channel;
    const float *addend = op->addend ? op->addend->host + channel : NULL;
    float *out = op->out->host + channel, slope = op->negative_slope;
    ptrdiff_t pitch = op->out->pitch, addend_pitch = addend ? op->addend->pitch : 0;
    int columns = op->convolution.outputs - channel;

    for (int i = pixels.first; columns > 0 && i < pixels.end; i += 2) {
        const float *extra = addend ? addend + i * addend_pitch : NULL;
        if (columns >= PANEL && slope == 0)
            finish(products, signs, 2, bias, extra, 0, out + i * pitch);
        else
            for (int j = 0; j < min_int(columns, PANEL); j += LANES)
                finish(products + j, signs, 1, bias + j, extra ? extra + j : NULL, slope,
                       out + i * pitch + j);
        products += PRODUCTS * PANEL;
    }
}

static void combine_products(const Op *op, int panel, Range pairs, const float *products)
{
    static const float c11[] = {1, 0, -1, 0, 1, 0, 1}, c12[] = {0, 0, 1, 0, 0, 1, 0},
                       c21[] = {0, 1, 0, 0, 0, 0, 1}, c22[] = {1, -1, 0, 1, 0, 1, 0};
    const Plan *plan = op->prepared;
    int left = panel * PANEL, right = left + plan->panels * PANEL;
    Range uppers = {2 * pairs.first, min_int(2 * pairs.end, plan->pixels)};
    Range lowers = {uppers.first + 1, uppers.end};

    finish_quarter(op, c11, left, uppers, products);
    finish_quarter(op, c12, right, uppers, products);
    finish_quarter(op, c21, left, lowers, products);
    finish_quarter(op, c22, right, lowers, products);
}

static void run(const Op *op, Part part, float *products)
{
    const Plan *plan = op->prepared;
    float *sums = products + plan->rows * PRODUCTS * PANEL;
    int all = divide_up(plan->pixels, 2);
    Range jobs = part_at_least(part, divide_up(all, plan->rows) * plan->panels, LEAST_PANELS);

    for (int job = jobs.first; job < jobs.end; job++) {
        int first = job / plan->panels * plan->rows, panel = job % plan->panels;
        Range pairs = {first, min_int(first + plan->rows, all)};
        if (!panel || (job == jobs.first && !part.resumes))
            combine_inputs(op, pairs, sums);
        multiply(op, panel, pairs, sums, products);
        combine_products(op, panel, pairs, products);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return (uint64_t)plan->rows * PRODUCTS * PANEL + SUMS * sum_step(plan);
}

const HostRoutine native_strassen = {run, scratch_floats, prepare};
