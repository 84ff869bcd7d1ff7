/*
 * Convolution of any shape, without unfolding: the kernel reads each pixel's window from a padded
 * copy of a band, which is some rows of a large image, or several small images.
 */
#include "native/native.h"
#include "native/panel.h"

enum { BAND_PIXELS = 192, BAND_FLOATS = 48 * 1024 };

typedef struct {
    int images, rows; /* of a band */
    int image_floats; /* of the padded copy */
    int panels;
    const int *taps, *corners;
    const float *weights; /* [group][panel][tap][PANEL] */
    const float *bias;
} Plan;

typedef struct {
    int group, image, images, row, rows;
} Band;

static void size_bands(const Convolution *c, Plan *plan)
{
    const Window *w = &c->window;
    plan->rows = divide_up(w->out.h, divide_up(w->out.h, divide_up(BAND_PIXELS, w->out.w)));
    plan->image_floats = c->inputs * rows_needed(w, plan->rows) * padded_size(w).w;
    plan->images = min_int(BAND_PIXELS / (w->out.h * w->out.w), BAND_FLOATS / plan->image_floats);
    plan->images = max_int(1, min_int(plan->images, c->batch));
}

static const int *tabulate_corners(const Window *w, const Plan *plan, Arena *arena)
{
    int *corners = arena_alloc(arena, (size_t)plan->images * plan->rows * w->out.w, sizeof(int));
    int *corner = corners;
    for (int image = 0; image < plan->images; image++)
        for (int y = 0; y < plan->rows; y++)
            for (int x = 0; x < w->out.w; x++)
                *corner++ = image * plan->image_floats + y * w->stride.h * padded_size(w).w +
                            x * w->stride.w;
    return corners;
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
    const Convolution *c = &op->convolution;
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    size_bands(c, plan);
    plan->panels = divide_up(c->outputs, PANEL);
    plan->taps = native_taps(c, rows_needed(&c->window, plan->rows), arena);
    plan->corners = tabulate_corners(&c->window, plan, arena);
    plan->weights = pack_weights(op, plan->panels, arena, err);
    plan->bias = native_padded_bias(op, plan->panels * PANEL, arena, err);
    op->prepared = plan;
}

static void pad_band(const Op *op, Band band, float *padded)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    for (int i = 0; i < band.images; i++) {
        int channel = ((band.image + i) * c->groups + band.group) * c->inputs;
        native_pad_rows(c, op->in->host + channel * w->in.h * w->in.w, band.row * w->stride.h,
                        rows_needed(w, plan->rows), padded + i * plan->image_floats);
    }
}

static void convolve_panel(const Op *op, Band band, int panel, const float *padded, float *sums)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    Extent size = c->window.out;
    int pixels = band.rows * size.w, columns = min_int(PANEL, c->outputs - panel * PANEL);
    int index = band.group * plan->panels + panel;
    const float *weights = plan->weights + index * tap_count(c) * PANEL;

    panel_multiply(&(PanelProduct){.rows = band.images * pixels,
                                   .depth = tap_count(c),
                                   .narrow = columns <= LANES,
                                   .a = padded,
                                   .corners = plan->corners,
                                   .taps = plan->taps,
                                   .b = weights,
                                   .next_b = weights + tap_count(c) * PANEL,
                                   .c = sums,
                                   .c_stride = PANEL});
    for (int j = 0; j < columns; j += LANES) {
        Vector bias = vector_load(plan->bias + index * PANEL + j);
        float slope = op->negative_slope;
        for (int i = j; i < band.images * pixels * PANEL; i += PANEL)
            vector_store(sums + i, vector_rectify(vector_load(sums + i) + bias, slope));
    }
    for (int i = 0; i < band.images; i++) {
        int channel = ((band.image + i) * c->groups + band.group) * c->outputs + panel * PANEL;
        transpose(sums + i * pixels * PANEL, PANEL, pixels, columns,
                  op->out->host + (channel * size.h + band.row) * size.w, (size_t)size.h * size.w);
    }
}

static Band locate(const Convolution *c, const Plan *plan, int index)
{
    int down = divide_up(c->window.out.h, plan->rows), across = divide_up(c->batch, plan->images);
    int row = index % down * plan->rows, image = index / down % across * plan->images;
    return (Band){index / down / across, image, min_int(plan->images, c->batch - image), row,
                  min_int(plan->rows, c->window.out.h - row)};
}

static uint64_t sums_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return (uint64_t)plan->images * plan->rows * op->convolution.window.out.w * PANEL;
}

static void run(const Op *op, Part part, float *sums)
{
    const Plan *plan = op->prepared;
    const Convolution *c = &op->convolution;
    int bands =
        c->groups * divide_up(c->batch, plan->images) * divide_up(c->window.out.h, plan->rows);
    Range jobs = part_of(part, bands * plan->panels);
    float *padded = sums + sums_floats(op);

    for (int job = jobs.first; job < jobs.end; job++) {
        Band band = locate(c, plan, job / plan->panels);
        if ((job == jobs.first && !part.resumes) || job % plan->panels == 0)
            pad_band(op, band, padded);
        convolve_panel(op, band, job % plan->panels, padded, sums);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    const Plan *plan = op->prepared;
    return sums_floats(op) + (uint64_t)plan->images * plan->image_floats;
}

const HostRoutine native_direct = {run, scratch_floats, prepare};
