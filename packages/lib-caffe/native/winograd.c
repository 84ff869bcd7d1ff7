/* Convolution by Winograd's method: one product over tiles and channels for each point of a tile.
 */
#include "native/native.h"
#include "native/panel.h"
#include "native/winograd_tiles.h"

enum {
    /* These keep every index within an int. */
    MAX_CHANNELS = 4096,
    MAX_STRIDE = 4,
    LEAST_PANELS = 4, /* of a piece, since each reads all of its block's transformed inputs */
    SKEW = 16,        /* between the points' matrices, so that they do not share cache sets */
    MIN_BLOCK_TILES = 24,
    MAX_BLOCK_TILES = 72,
};

typedef struct {
    const Scheme *scheme;
    int inputs, outputs;  /* as stored: whole vectors, and whole panels */
    Extent tiles;         /* of an image */
    int block;            /* the tiles of a block, which may span images */
    const float *weights; /* [group][panel][point][input][PANEL] */
    const float *bias, *zeros;
} Plan;

/* The places in scratch memory. */
typedef struct {
    float *edge;     /* a tile whose channels end within a vector */
    float *in, *out; /* [point][tile][channel] */
    size_t in_step, out_step;
} Work;

static int point_count(const Plan *plan)
{
    return plan->scheme->span * plan->scheme->span;
}

static Plan lay_out(const Convolution *c, const Scheme *scheme)
{
    const Window *w = &c->window;
    Plan plan = {.scheme = scheme,
                 .inputs = round_up(c->inputs, LANES),
                 .outputs = round_up(c->outputs, PANEL),
                 .tiles = {divide_up(w->out.h, scheme->tile), divide_up(w->out.w, scheme->tile)}};

    /* Each block reads all the weights, so larger weights call for larger blocks. */
    int wanted = plan.inputs * plan.outputs / (plan.inputs + plan.outputs);
    wanted = max_int(MIN_BLOCK_TILES, min_int(wanted, MAX_BLOCK_TILES));
    plan.block = native_block_rows(c->batch * plan.tiles.h * plan.tiles.w, wanted);
    return plan;
}

static uint64_t weight_floats(const Convolution *c, const Plan *plan)
{
    return (uint64_t)c->groups * point_count(plan) * c->inputs * plan->outputs;
}

/*
 * Costs are in multiply-adds. Fetching a weight takes as long as FETCH of them, and goes on beside
 * them; moving a channel of a point or a pixel through the transforms takes MOVE.
 */
enum { FETCH = 10, MOVE = 20 };

static double cost(const Convolution *c, const Plan *plan)
{
    double tiles = (double)c->batch * plan->tiles.h * plan->tiles.w;
    return point_count(plan) * ((tiles > FETCH ? tiles : FETCH) * c->inputs * plan->outputs +
                                tiles * MOVE * (plan->inputs + plan->outputs));
}

/* For a stride of 1. NULL if no scheme fits the kernel. */
static const Scheme *cheapest_scheme(const Convolution *c, double *least)
{
    const Scheme *best = NULL;
    for (const Scheme *s = winograd_schemes; s < winograd_schemes + SCHEME_COUNT; s++) {
        if (c->window.kernel.h != s->taps || c->window.kernel.w != s->taps)
            continue;
        Plan plan = lay_out(c, s);
        if ((!best || cost(c, &plan) < *least) && weight_floats(c, &plan) <= CAFFE_MAX_ELEMENTS) {
            *least = cost(c, &plan);
            best = s;
        }
    }
    return best;
}

bool native_winograd_pays(const Convolution *c)
{
    const Window *w = &c->window;
    if (w->dilation.h != 1 || w->dilation.w != 1 || w->stride.h != w->stride.w ||
        w->stride.h > MAX_STRIDE || c->inputs > MAX_CHANNELS / (w->stride.h * w->stride.w) ||
        c->outputs > MAX_CHANNELS)
        return false;

    Convolution folded = native_folded(c);
    if ((double)c->batch * c->groups * folded.inputs * folded.window.in.h * folded.window.in.w >=
            CAFFE_MAX_ELEMENTS &&
        w->stride.h > 1)
        return false;

    double pixels = (double)c->batch * w->out.h * w->out.w, least = 0;
    double direct = ((pixels > FETCH ? pixels : FETCH) * tap_count(c) + pixels * MOVE) *
                    round_up(c->outputs, LANES);
    return cheapest_scheme(&folded, &least) && least < direct;
}

/* One panel of filters, as [y][x][input][PANEL]. */
static void gather_filters(const Op *op, int group, int first, float *filters)
{
    const Convolution *c = &op->convolution;
    int size = tap_count(c), taps = size / c->inputs, columns = min_int(PANEL, c->outputs - first);
    const float *from = op->operand->host + (group * c->outputs + first) * size;

    host_fill(filters, (size_t)size * PANEL, 0);
    for (int channel = 0; channel < c->inputs; channel++)
        transpose(from + channel * taps, (size_t)size, columns, taps, filters + channel * PANEL,
                  (size_t)c->inputs * PANEL);
}

static const float *transform_weights(const Op *op, const Plan *plan, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    FilterMatrix matrix = winograd_filter_matrix(plan->scheme);
    int panel = c->inputs * PANEL;
    Arena passing = {0};
    float *filters = arena_alloc(&passing, (size_t)tap_count(c) * PANEL, sizeof(float));
    float *weights = arena_floats(arena, weight_floats(c, plan), err), *to = weights;

    for (int group = 0; weights && group < c->groups; group++) {
        for (int first = 0; first < plan->outputs; first += PANEL) {
            gather_filters(op, group, first, filters);
            winograd_transform_filters(plan->scheme, &matrix, filters, (size_t)panel, panel, to,
                                       (size_t)panel);
            to += point_count(plan) * panel;
        }
    }
    arena_clear(&passing);
    return weights;
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    double least = 0;
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    *plan = lay_out(&op->convolution, cheapest_scheme(&op->convolution, &least));
    plan->weights = transform_weights(op, plan, arena, err);
    plan->bias = native_padded_bias(op, plan->outputs, arena, err);
    plan->zeros = arena_alloc(arena, (size_t)plan->inputs, sizeof(float));
    op->prepared = plan;
}

/* Where a tile starts in the output. Tiles are counted through the batch. */
typedef struct {
    int image, top, left;
} Place;

static Place place_of(const Plan *plan, int tile)
{
    int row = tile / plan->tiles.w, size = plan->scheme->tile;
    return (Place){row / plan->tiles.h, row % plan->tiles.h * size, tile % plan->tiles.w * size};
}

static void advance(const Op *op, Place *at)
{
    const Plan *plan = op->prepared;
    Extent size = op->convolution.window.out;
    at->left += plan->scheme->tile;
    if (at->left >= size.w)
        *at = (Place){at->image, at->top + plan->scheme->tile, 0};
    if (at->top >= size.h)
        *at = (Place){at->image + 1, 0, 0};
}

static void transform_inputs(const Op *op, int group, Range tiles, const Work *work)
{
    const Plan *plan = op->prepared;
    const Window w = op->convolution.window;
    int span = plan->scheme->span, pitch = op->in->pitch;
    const float *pixels[MAX_SPAN * MAX_SPAN];
    Place at = place_of(plan, tiles.first);

    for (int i = 0; i < tiles.end - tiles.first; i++, advance(op, &at)) {
        const float *image =
            pixel_at(op->in, at.image * w.in.h * w.in.w) + group * op->convolution.inputs;
        int top = at.top - w.pad.h, left = at.left - w.pad.w;
        const float **pixel = pixels;
        for (int y = top; y < top + span; y++)
            for (int x = left; x < left + span; x++)
                *pixel++ = y >= 0 && y < w.in.h && x >= 0 && x < w.in.w
                               ? image + (y * w.in.w + x) * pitch
                               : plan->zeros;
        plan->scheme->transform_input(pixels, plan->inputs, work->in + i * plan->inputs,
                                      work->in_step);
    }
}

static void multiply(const Op *op, int group, int panel, int tiles, const Work *work)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    int points = point_count(plan), size = c->inputs * PANEL;
    PanelProduct p = {.rows = tiles,
                      .depth = c->inputs,
                      .narrow = c->outputs - panel * PANEL <= LANES,
                      .a_stride = (size_t)plan->inputs,
                      .b = plan->weights + (group * plan->outputs / PANEL + panel) * points * size,
                      .c_stride = PANEL};
    for (int point = 0; point < points; point++, p.b = p.next_b) {
        p.a = work->in + point * work->in_step;
        p.next_b = p.b + size;
        p.c = work->out + point * work->out_step;
        panel_multiply(&p);
    }
}

static void transform_outputs(const Op *op, int group, int panel, Range tiles, const Work *work)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    Extent size = c->window.out;
    int first = panel * PANEL, channels = min_int(PANEL, c->outputs - first);
    int pitch = op->out->pitch;
    bool ragged = channels % LANES;
    TileOutput to = {.pixels = work->edge,
                     .pitch = (size_t)(ragged ? PANEL : pitch),
                     .row_step = (size_t)(ragged ? MAX_TILE * PANEL : size.w * pitch),
                     .channels = channels,
                     .bias = plan->bias + group * plan->outputs + first,
                     .slope = op->negative_slope};
    Place at = place_of(plan, tiles.first);

    for (int i = 0; i < tiles.end - tiles.first; i++, advance(op, &at)) {
        float *out = pixel_at(op->out, (at.image * size.h + at.top) * size.w + at.left) +
                     group * c->outputs + first;
        to.pixels = ragged ? work->edge : out;
        to.rows = min_int(plan->scheme->tile, size.h - at.top);
        to.columns = min_int(plan->scheme->tile, size.w - at.left);
        plan->scheme->transform_output(work->out + i * PANEL, work->out_step, &to);
        for (int y = 0; ragged && y < to.rows; y++)
            for (int x = 0; x < to.columns; x++)
                memcpy(out + (y * size.w + x) * pitch, work->edge + (y * MAX_TILE + x) * PANEL,
                       (size_t)channels * sizeof *out);
    }
}

static size_t point_step(const Plan *plan, int channels)
{
    return (size_t)round_up(plan->block * channels, 2 * SKEW) + SKEW;
}

static Work divide_scratch(const Plan *plan, float *scratch)
{
    Work work = {.edge = scratch,
                 .in = scratch + MAX_TILE * MAX_TILE * PANEL,
                 .in_step = point_step(plan, plan->inputs),
                 .out_step = point_step(plan, PANEL)};
    work.out = work.in + point_count(plan) * work.in_step;
    return work;
}

static uint64_t scratch_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return (uint64_t)MAX_TILE * MAX_TILE * PANEL +
           (uint64_t)point_count(plan) * (point_step(plan, plan->inputs) + point_step(plan, PANEL));
}

/* Threads share out the panels of all blocks, so that one small image keeps them all busy. */
static void run(const Op *op, Part part, float *scratch)
{
    const Plan *plan = op->prepared;
    Work work = divide_scratch(plan, scratch);
    int all = op->convolution.batch * plan->tiles.h * plan->tiles.w;
    int blocks = divide_up(all, plan->block), panels = plan->outputs / PANEL;
    Range jobs = part_at_least(part, op->convolution.groups * blocks * panels, LEAST_PANELS);

    for (int job = jobs.first; job < jobs.end; job++) {
        int group = job / panels / blocks, panel = job % panels;
        Range tiles = {job / panels % blocks * plan->block, 0};
        tiles.end = min_int(tiles.first + plan->block, all);
        if (!panel || (job == jobs.first && !part.resumes))
            transform_inputs(op, group, tiles, &work);
        multiply(op, group, panel, tiles.end - tiles.first, &work);
        transform_outputs(op, group, panel, tiles, &work);
    }
}

const HostRoutine native_winograd = {run, scratch_floats, prepare};
