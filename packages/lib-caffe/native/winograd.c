/*
 * Convolution by Winograd's method: one product over tiles and channels for each point of a tile.
 * A stride s is first turned into s x s times the channels, which makes AlexNet's 11x11 a 3x3.
 */
#include "native/native.h"
#include "native/panel.h"
#include "native/winograd_tiles.h"

enum {
    /* These keep every index within an int. */
    MAX_CHANNELS = 4096,
    MAX_WIDTH = 2048,
    MAX_STRIDE = 4,
    MIN_BLOCK_TILES = 24,
    MAX_BLOCK_TILES = 96,
    LEAST_PANELS = 4, /* of a piece, since each reads all of its block's transformed inputs */
    SKEW = 16,        /* between the points' matrices, so that they do not share cache sets */
};

typedef struct {
    const Scheme *scheme;
    int depth;            /* input channels, with those that a stride adds */
    int inputs, outputs;  /* as stored: whole vectors, and whole panels */
    Extent tiles;         /* of an image */
    int block_rows;       /* rows of tiles in a block, which may span images */
    const float *weights; /* [group][point][panel][depth][PANEL] */
    const float *bias;
} Plan;

/* Some rows of tiles, counted through the batch, and the panels of outputs to make for them. */
typedef struct {
    int group;
    Range rows, panels;
} Block;

/* The places in scratch memory. */
typedef struct {
    float *zeros, *spare; /* what a pixel outside the image reads, and writes */
    float *in, *out;      /* [point][tile][channel] */
    size_t in_step, out_step;
    float *pixels; /* [y][x][channel] */
} Work;

static bool applies(const Convolution *c, const Scheme *scheme)
{
    const Window *w = &c->window;
    return w->dilation.h == 1 && w->dilation.w == 1 && w->stride.h == w->stride.w &&
           w->stride.h <= MAX_STRIDE && divide_up(w->kernel.h, w->stride.h) == scheme->taps &&
           divide_up(w->kernel.w, w->stride.w) == scheme->taps && w->out.w <= MAX_WIDTH &&
           c->inputs <= MAX_CHANNELS / (w->stride.h * w->stride.w) && c->outputs <= MAX_CHANNELS;
}

static Plan lay_out(const Convolution *c, const Scheme *scheme)
{
    const Window *w = &c->window;
    Plan plan = {.scheme = scheme, .depth = c->inputs * w->stride.h * w->stride.w};
    plan.inputs = round_up(plan.depth, LANES);
    plan.outputs = round_up(c->outputs, PANEL);
    plan.tiles = (Extent){divide_up(w->out.h, scheme->tile), divide_up(w->out.w, scheme->tile)};

    /* Each block reads all the weights, so larger weights call for larger blocks. */
    int wanted = plan.inputs * plan.outputs / (plan.inputs + plan.outputs);
    wanted = max_int(MIN_BLOCK_TILES, min_int(wanted, MAX_BLOCK_TILES));
    int rows = c->batch * plan.tiles.h;
    plan.block_rows = divide_up(rows, divide_up(rows, divide_up(wanted, plan.tiles.w)));
    return plan;
}

static uint64_t weight_floats(const Convolution *c, const Plan *plan)
{
    return (uint64_t)c->groups * plan->scheme->span * plan->scheme->span * plan->depth *
           plan->outputs;
}

/*
 * Costs are in multiply-adds. Fetching a weight takes as long as FETCH of them, and goes on beside
 * them; moving a channel of a point or a pixel through the transforms takes MOVE.
 */
enum { FETCH = 10, MOVE = 20 };

static double cost(const Convolution *c, const Plan *plan)
{
    double tiles = (double)c->batch * plan->tiles.h * plan->tiles.w;
    return plan->scheme->span * plan->scheme->span *
           ((tiles > FETCH ? tiles : FETCH) * plan->depth * plan->outputs +
            tiles * MOVE * (plan->inputs + plan->outputs));
}

/* NULL if no scheme beats the direct way. */
static const Scheme *cheapest_scheme(const Convolution *c)
{
    double pixels = (double)c->batch * c->window.out.h * c->window.out.w;
    double least = ((pixels > FETCH ? pixels : FETCH) * tap_count(c) + pixels * MOVE) *
                   round_up(c->outputs, LANES);
    const Scheme *best = NULL;
    for (const Scheme *s = winograd_schemes; s < winograd_schemes + SCHEME_COUNT; s++) {
        if (!applies(c, s))
            continue;
        Plan plan = lay_out(c, s);
        if (cost(c, &plan) < least && weight_floats(c, &plan) <= CAFFE_MAX_ELEMENTS) {
            least = cost(c, &plan);
            best = s;
        }
    }
    return best;
}

bool native_winograd_pays(const Convolution *c)
{
    return cheapest_scheme(c);
}

/* One panel of filters, as [y][x][depth][PANEL], with the stride turned into channels. */
static void gather_filters(const Op *op, const Plan *plan, int group, int first, float *filters)
{
    const Convolution *c = &op->convolution;
    int stride = c->window.stride.h, taps = plan->scheme->taps, size = tap_count(c);
    int columns = min_int(PANEL, c->outputs - first);
    const float *from = op->operand->host + (group * c->outputs + first) * size;

    host_fill(filters, (size_t)taps * taps * plan->depth * PANEL, 0);
    for (int channel = 0; channel < c->inputs; channel++) {
        for (int y = 0; y < c->window.kernel.h; y++) {
            for (int x = 0; x < c->window.kernel.w; x++, from++) {
                int k = (channel * stride + y % stride) * stride + x % stride;
                float *to = filters + ((y / stride * taps + x / stride) * plan->depth + k) * PANEL;
                for (int o = 0; o < columns; o++)
                    to[o] = from[o * size];
            }
        }
    }
}

static const float *transform_weights(const Op *op, const Plan *plan, Arena *arena, CaffeError *err)
{
    const Scheme *scheme = plan->scheme;
    FilterMatrix matrix = winograd_filter_matrix(scheme);
    int panel = plan->depth * PANEL, point = plan->depth * plan->outputs;
    Arena passing = {0};
    float *filters =
        arena_alloc(&passing, (size_t)scheme->taps * scheme->taps, panel * sizeof(float));
    float *weights = arena_floats(arena, weight_floats(&op->convolution, plan), err);

    for (int group = 0; weights && group < op->convolution.groups; group++) {
        float *points = weights + group * scheme->span * scheme->span * point;
        for (int first = 0; first < plan->outputs; first += PANEL) {
            gather_filters(op, plan, group, first, filters);
            winograd_transform_filters(scheme, &matrix, filters, (size_t)panel, panel,
                                       points + first * plan->depth, (size_t)point);
        }
    }
    arena_clear(&passing);
    return weights;
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    *plan = lay_out(&op->convolution, cheapest_scheme(&op->convolution));
    plan->weights = transform_weights(op, plan, arena, err);
    plan->bias = native_padded_bias(op, plan->outputs, arena, err);
    op->prepared = plan;
}

/* The image that the tiles are cut from. With a stride it includes the padding. */
typedef struct {
    Extent size, pad;
} Source;

static Source source_of(const Window *w, const Plan *plan)
{
    int more = plan->scheme->taps - 1;
    if (w->stride.h == 1)
        return (Source){w->in, w->pad};
    return (Source){{w->out.h + more, w->out.w + more}, {0, 0}};
}

/* Deals one row of a padded plane out to `pixels` pixels, `stride` values to each. */
SPECIALISED void deal_row(const Window *w, const float *row, int stride, int pixels, int channels,
                          float *to)
{
    for (int x = -w->pad.w; pixels > 0; pixels--, x += stride, to += channels) {
        if (row && x >= 0 && x + stride <= w->in.w)
            memcpy(to, row + x, stride * sizeof *to);
        else
            for (int i = 0; i < stride; i++)
                to[i] = row && x + i >= 0 && x + i < w->in.w ? row[x + i] : 0;
    }
}

static void fold_stride(const Convolution *c, const Plan *plan, const float *planes, Range rows,
                        float *to)
{
    const Window w = c->window;
    int stride = w.stride.h, width = source_of(&w, plan).size.w;
    for (int y = rows.first; y < rows.end; y++, to += width * plan->inputs) {
        for (int i = 0; i < c->inputs * stride; i++) {
            int line = y * stride + i % stride - w.pad.h;
            const float *row =
                line >= 0 && line < w.in.h ? planes + (i / stride * w.in.h + line) * w.in.w : NULL;
            if (stride == 2)
                deal_row(&w, row, 2, width, plan->inputs, to + i * 2);
            else if (stride == 3)
                deal_row(&w, row, 3, width, plan->inputs, to + i * 3);
            else
                deal_row(&w, row, 4, width, plan->inputs, to + i * 4);
        }
    }
}

/* Puts rows of the source into `pixels`, channels last. */
static void stage_rows(const Op *op, int image_group, Range rows, float *pixels)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    const float *planes = op->in->host + image_group * c->inputs * w->in.h * w->in.w;
    int count = (rows.end - rows.first) * source_of(w, plan).size.w;

    if (count <= 0)
        return;
    if (plan->depth < plan->inputs)
        host_fill(pixels, (size_t)count * plan->inputs, 0);
    if (w->stride.h > 1)
        fold_stride(c, plan, planes, rows, pixels);
    else
        transpose(planes + rows.first * w->in.w, (size_t)w->in.h * w->in.w, c->inputs, count,
                  pixels, (size_t)plan->inputs);
}

/* Transforms some rows of tiles of one image. */
static void transform_inputs(const Op *op, int image_group, Range rows, const Work *work, float *to)
{
    const Plan *plan = op->prepared;
    Source source = source_of(&op->convolution.window, plan);
    int tile = plan->scheme->tile, span = plan->scheme->span, width = source.size.w;
    Range staged = {max_int(0, rows.first * tile - source.pad.h),
                    min_int(source.size.h, (rows.end - 1) * tile + span - source.pad.h)};
    const float *pixels[MAX_SPAN * MAX_SPAN];

    stage_rows(op, image_group, staged, work->pixels);
    for (int row = rows.first; row < rows.end; row++) {
        for (int column = 0; column < plan->tiles.w; column++, to += plan->inputs) {
            int top = row * tile - source.pad.h, left = column * tile - source.pad.w;
            const float **pixel = pixels;
            for (int y = top; y < top + span; y++)
                for (int x = left; x < left + span; x++)
                    *pixel++ = y >= staged.first && y < staged.end && x >= 0 && x < width
                                   ? work->pixels + ((y - staged.first) * width + x) * plan->inputs
                                   : work->zeros;
            plan->scheme->transform_input(pixels, plan->inputs, to, work->in_step);
        }
    }
}

static void multiply(const Plan *plan, Block block, const Work *work)
{
    int points = plan->scheme->span * plan->scheme->span;
    PanelProduct p = {.rows = (block.rows.end - block.rows.first) * plan->tiles.w,
                      .depth = plan->depth,
                      .a_stride = (size_t)plan->inputs,
                      .c_stride = (size_t)plan->outputs};
    int first = block.panels.first * PANEL, end = block.panels.end * PANEL;
    for (int point = 0; point < points; point++) {
        const float *weights =
            plan->weights + (block.group * points + point) * plan->outputs * plan->depth;
        for (int o = first; o < end; o += PANEL) {
            int next = o + PANEL < end || point == points - 1 ? o + PANEL : plan->outputs + first;
            p.a = work->in + point * work->in_step;
            p.b = weights + o * plan->depth;
            p.next_b = weights + next * plan->depth;
            p.c = work->out + point * work->out_step + o;
            panel_multiply(&p);
        }
    }
}

/* Turns one row of tiles into rows of the output. */
static void transform_outputs(const Op *op, Block block, int row, const Work *work)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    Extent size = c->window.out;
    int tile = plan->scheme->tile, top = row % plan->tiles.h * tile;
    int height = min_int(tile, size.h - top), first = block.panels.first * PANEL;
    int channels = min_int(block.panels.end * PANEL, c->outputs) - first;
    const float *from =
        work->out + (row - block.rows.first) * plan->tiles.w * plan->outputs + first;
    float *pixels[MAX_TILE * MAX_TILE];

    for (int left = 0; left < size.w; left += tile, from += plan->outputs) {
        float **pixel = pixels;
        for (int y = 0; y < tile; y++)
            for (int x = left; x < left + tile; x++)
                *pixel++ = y < height && x < size.w
                               ? work->pixels + (y * size.w + x) * plan->outputs
                               : work->spare;
        plan->scheme->transform_output(from, work->out_step, round_up(channels, LANES),
                                       plan->bias + block.group * plan->outputs + first,
                                       op->negative_slope, pixels);
    }
    int channel = (row / plan->tiles.h * c->groups + block.group) * c->outputs + first;
    transpose(work->pixels, (size_t)plan->outputs, height * size.w, channels,
              op->out->host + (channel * size.h + top) * size.w, (size_t)size.h * size.w);
}

static void transform_block(const Op *op, Block block, const Work *work)
{
    const Plan *plan = op->prepared;
    for (int row = block.rows.first, count; row < block.rows.end; row += count) {
        int first = row % plan->tiles.h;
        count = min_int(plan->tiles.h - first, block.rows.end - row);
        transform_inputs(op, row / plan->tiles.h * op->convolution.groups + block.group,
                         (Range){first, first + count}, work,
                         work->in + (row - block.rows.first) * plan->tiles.w * plan->inputs);
    }
}

static size_t point_step(const Plan *plan, int channels)
{
    return (size_t)round_up(plan->block_rows * plan->tiles.w * channels, 2 * SKEW) + SKEW;
}

static Work divide_scratch(const Plan *plan, float *scratch)
{
    int points = plan->scheme->span * plan->scheme->span;
    Work work = {.zeros = scratch,
                 .spare = scratch + MAX_CHANNELS,
                 .in = scratch + 2 * MAX_CHANNELS,
                 .in_step = point_step(plan, plan->inputs),
                 .out_step = point_step(plan, plan->outputs)};
    work.out = work.in + points * work.in_step;
    work.pixels = work.out + points * work.out_step;
    host_fill(work.zeros, (size_t)plan->inputs, 0);
    return work;
}

/* The points, and as much again for the pixels, which are never more. */
static uint64_t scratch_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return 2 * MAX_CHANNELS +
           (uint64_t)2 * plan->scheme->span * plan->scheme->span *
               (point_step(plan, plan->inputs) + point_step(plan, plan->outputs));
}

/* Threads share out the panels of all blocks, so that one small image keeps them all busy. */
static void run(const Op *op, Part part, float *scratch)
{
    const Plan *plan = op->prepared;
    Work work = divide_scratch(plan, scratch);
    int rows = op->convolution.batch * plan->tiles.h, blocks = divide_up(rows, plan->block_rows);
    int panels = plan->outputs / PANEL;
    Range jobs = part_at_least(part, op->convolution.groups * blocks * panels, LEAST_PANELS);

    for (int job = jobs.first, count; job < jobs.end; job += count) {
        int row = job / panels % blocks * plan->block_rows, panel = job % panels;
        count = min_int(panels - panel, jobs.end - job);
        Block block = {job / panels / blocks,
                       {row, min_int(row + plan->block_rows, rows)},
                       {panel, panel + count}};
        if (!panel || !part.resumes)
            transform_block(op, block, &work);
        multiply(plan, block, &work);
        for (; row < block.rows.end; row++)
            transform_outputs(op, block, row, &work);
    }
}

const HostRoutine native_winograd = {run, scratch_floats, prepare};
