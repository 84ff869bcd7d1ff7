/*
 * Convolution of any shape, without unfolding: the kernel reads each pixel's window where it lies,
 * and writes the finished pixel. A band of pixels stays in cache while the weights pass it.
 */
#include "native/native.h"
#include "native/panel.h"

enum { BAND_FLOATS = 48 * 1024, MAX_DEPTH = 1024, FEW_WEIGHTS = 32 * 1024, SHORT_BAND = 48 };

typedef struct {
    int pixels, band; /* in all, and of a band */
    int depth;        /* of one pass over a band */
    int panels;
    int group_step;       /* in the input */
    const int *corners;   /* of each pixel's window */
    const int *taps;      /* from the corner; NULL if they are a run */
    const float *weights; /* [group][panel][tap][PANEL] */
    const float *bias;
} Plan;

typedef struct {
    int group;
    Range pixels, panels;
} Block;

static void size_blocks(const Convolution *c, Plan *plan)
{
    int depth = tap_count(c);
    plan->pixels = c->batch * c->window.out.h * c->window.out.w;
    plan->panels = divide_up(c->outputs, PANEL);
    plan->depth = divide_up(depth, divide_up(depth, MAX_DEPTH));

    /* Weights that stay in cache anyway allow short bands, which go through memory in order. */
    int most = depth * c->outputs <= FEW_WEIGHTS ? SHORT_BAND : BAND_FLOATS / plan->depth;
    plan->band = native_block_rows(plan->pixels, most);
}

static void tabulate_windows(const Op *op, Plan *plan, Arena *arena)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    int pitch = op->in->pitch, plane = w->in.h * w->in.w;
    int pixel_step = pitch ? pitch : 1, channel_step = pitch ? 1 : plane;
    plan->group_step = c->inputs * channel_step;
    plan->corners = native_corners(op, arena);
    if (pitch && tap_count(c) == c->inputs)
        return;

    int *tap = arena_alloc(arena, (size_t)tap_count(c), sizeof *tap);
    plan->taps = tap;
    for (int channel = 0; channel < c->inputs; channel++)
        for (int y = 0; y < w->kernel.h; y++)
            for (int x = 0; x < w->kernel.w; x++)
                *tap++ = channel * channel_step +
                         (y * w->dilation.h * w->in.w + x * w->dilation.w) * pixel_step;
}

static const float *pack_weights(const Op *op, int panels, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    int depth = tap_count(c);
    float *packed = arena_floats(arena, (uint64_t)c->groups * panels * depth * PANEL, err);
    for (int i = 0; packed && i < c->groups * panels; i++) {
        int first = i % panels * PANEL;
        panel_pack_runs(op->operand->host + (i / panels * c->outputs + first) * depth,
                        (size_t)depth, min_int(PANEL, c->outputs - first), depth,
                        packed + i * depth * PANEL);
    }
    return packed;
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    size_blocks(&op->convolution, plan);
    tabulate_windows(op, plan, arena);
    plan->weights = pack_weights(op, plan->panels, arena, err);
    plan->bias = native_padded_bias(op, plan->panels * PANEL, arena, err);
    op->prepared = plan;
}

static const float *weights_at(const Op *op, int group, int panel, int k)
{
    const Plan *plan = op->prepared;
    return plan->weights +
           ((ptrdiff_t)(group * plan->panels + panel) * tap_count(&op->convolution) + k) * PANEL;
}

/* Adds the taps from `k` on, as many as one pass takes, to a panel of the block's pixels. */
static void convolve_panel(const Op *op, Block block, int panel, int k, float *edge)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    int channel = block.group * c->outputs + panel * PANEL, left = tap_count(c) - k;
    bool last = left <= plan->depth;
    PanelProduct p = {.rows = block.pixels.end - block.pixels.first,
                      .depth = min_int(plan->depth, left),
                      .a = op->in->host + block.group * plan->group_step + (plan->taps ? 0 : k),
                      .corners = plan->corners + block.pixels.first,
                      .taps = plan->taps ? plan->taps + k : NULL,
                      .b = weights_at(op, block.group, panel, k),
                      .c = pixel_at(op->out, block.pixels.first) + channel,
                      .c_stride = (size_t)op->out->pitch,
                      .rectify = last && op->negative_slope == 0};

    p.next_b = panel + 1 < block.panels.end
                   ? weights_at(op, block.group, panel + 1, k)
                   : weights_at(op, block.group, block.panels.first, last ? 0 : k + plan->depth);
    if (k) {
        p.addend = p.c;
        p.addend_stride = p.c_stride;
    } else {
        p.bias = plan->bias + (block.group * plan->panels + panel) * PANEL;
        p.addend = op->addend ? pixel_at(op->addend, block.pixels.first) + channel : NULL;
        p.addend_stride = op->addend ? (size_t)op->addend->pitch : 0;
    }

    int columns = min_int(PANEL, c->outputs - panel * PANEL);
    panel_multiply_columns(&p, columns, edge);
    if (last && !p.rectify && op->negative_slope != 1)
        for (int row = 0; row < p.rows; row++, p.c += p.c_stride)
            host_rectify(p.c, p.c, (size_t)columns, op->negative_slope);
}

static void run(const Op *op, Part part, float *edge)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    int bands = divide_up(plan->pixels, plan->band);
    Range jobs = part_of(part, c->groups * bands * plan->panels);

    for (int job = jobs.first, count; job < jobs.end; job += count) {
        int pixel = job / plan->panels % bands * plan->band, first = job % plan->panels;
        count = min_int(plan->panels - first, jobs.end - job);
        Block block = {job / plan->panels / bands,
                       {pixel, min_int(pixel + plan->band, plan->pixels)},
                       {first, first + count}};
        for (int k = 0; k < tap_count(c); k += plan->depth)
            for (int panel = first; panel < first + count; panel++)
                convolve_panel(op, block, panel, k, edge);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return (uint64_t)plan->band * PANEL;
}

const HostRoutine native_direct = {run, scratch_floats, prepare};
