/* The steps that bring a tensor into the form that a routine reads. */
#include "native/native.h"
#include "native/panel.h"

enum { REORDER_PIXELS = 64 };

static void reorder(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    int channels = op->in->shape.dim[1], plane = plane_size(op->in);
    int runs = divide_up(plane, REORDER_PIXELS);
    Range jobs = part_of(part, op->images * runs);

    for (int job = jobs.first; job < jobs.end; job++) {
        int image = job / runs, first = job % runs * REORDER_PIXELS;
        int count = min_int(REORDER_PIXELS, plane - first), at = image * channels * plane + first;
        if (op->out->pitch)
            transpose(op->in->host + at, (size_t)plane, channels, count,
                      pixel_at(op->out, image * plane + first), (size_t)op->out->pitch);
        else
            transpose(pixel_at(op->in, image * plane + first), (size_t)op->in->pitch, count,
                      channels, op->out->host + at, (size_t)plane);
    }
}

const HostRoutine native_reorder = {.run = reorder};

void native_pad_plane(const Window *w, const float *plane, float *to)
{
    int width = padded_size(w).w;
    memset(to, 0, (size_t)padded_size(w).h * width * sizeof *to);
    for (int y = 0; y < w->in.h; y++)
        memcpy(to + (y + w->pad.h) * width + w->pad.w, plane + y * w->in.w,
               (size_t)w->in.w * sizeof *to);
}

static void pad_pixels(const Op *op, Part part)
{
    const Window *w = &op->convolution.window;
    Extent size = padded_size(w);
    size_t bytes = (size_t)op->in->shape.dim[1] * sizeof(float);
    Range rows = part_of(part, op->images * size.h);

    for (int row = rows.first; row < rows.end; row++) {
        int y = row % size.h - w->pad.h, from = (row / size.h * w->in.h + y) * w->in.w;
        for (int x = -w->pad.w; x < w->in.w + w->pad.w; x++) {
            float *to = pixel_at(op->out, row * size.w + w->pad.w + x);
            if (y >= 0 && y < w->in.h && x >= 0 && x < w->in.w)
                memcpy(to, pixel_at(op->in, from + x), bytes);
            else
                memset(to, 0, bytes);
        }
    }
}

static void pad(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    if (op->in->pitch) {
        pad_pixels(op, part);
        return;
    }
    Range planes = part_of(part, op->images * op->in->shape.dim[1]);
    for (int i = planes.first; i < planes.end; i++)
        native_pad_plane(&op->convolution.window, op->in->host + i * plane_size(op->in),
                         op->out->host + i * plane_size(op->out));
}

const HostRoutine native_pad = {.run = pad};

Convolution native_folded(const Convolution *c)
{
    const Window *w = &c->window;
    Extent kernel = {divide_up(w->kernel.h, w->stride.h), divide_up(w->kernel.w, w->stride.w)};
    Convolution folded = *c;
    folded.inputs *= w->stride.h * w->stride.w;
    folded.window = (Window){.in = {w->out.h + kernel.h - 1, w->out.w + kernel.w - 1},
                             .out = w->out,
                             .kernel = kernel,
                             .stride = {1, 1},
                             .dilation = {1, 1}};
    return folded;
}

void native_fold_weights(const Convolution *c, const float *weights, float *folded)
{
    Extent kernel = native_folded(c).window.kernel;
    int stride = c->window.stride.h, filters = c->groups * c->outputs * c->inputs;
    host_fill(folded, (size_t)filters * stride * stride * kernel.h * kernel.w, 0);
    for (int filter = 0; filter < filters; filter++) {
        for (int y = 0; y < c->window.kernel.h; y++) {
            for (int x = 0; x < c->window.kernel.w; x++) {
                int k = (filter * stride + y % stride) * stride + x % stride;
                folded[(k * kernel.h + y / stride) * kernel.w + x / stride] = *weights++;
            }
        }
    }
}

/* Deals one row of a padded plane out to `pixels` pixels, `stride` values to each. */
SPECIALISED void deal_row(Window w, const float *row, int stride, int pixels, int pitch, float *to)
{
    for (int x = -w.pad.w; pixels > 0; pixels--, x += stride, to += pitch) {
        if (row && x >= 0 && x + stride <= w.in.w)
            memcpy(to, row + x, stride * sizeof *to);
        else
            for (int i = 0; i < stride; i++)
                to[i] = row && x + i >= 0 && x + i < w.in.w ? row[x + i] : 0;
    }
}

/* From planes to channels last. The stride is from 2 to 4. */
static void fold(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    const Window w = op->convolution.window;
    int stride = w.stride.h, channels = op->in->shape.dim[1], pitch = op->out->pitch;
    int height = op->out->shape.dim[2], width = op->out->shape.dim[3];
    Range rows = part_of(part, op->images * height);

    for (int y = rows.first; y < rows.end; y++) {
        const float *planes = op->in->host + y / height * channels * plane_size(op->in);
        float *to = pixel_at(op->out, y * width);
        for (int i = 0; i < channels * stride; i++, to += stride) {
            int line = y % height * stride + i % stride - w.pad.h;
            const float *row =
                line >= 0 && line < w.in.h ? planes + (i / stride * w.in.h + line) * w.in.w : NULL;
            if (stride == 2)
                deal_row(w, row, 2, width, pitch, to);
            else if (stride == 3)
                deal_row(w, row, 3, width, pitch, to);
            else
                deal_row(w, row, 4, width, pitch, to);
        }
    }
}

const HostRoutine native_fold = {.run = fold};

const float *native_padded_bias(const Op *op, int padded, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    float *bias = arena_floats(arena, (uint64_t)c->groups * padded, err);
    for (int group = 0; bias && group < c->groups; group++)
        for (int o = 0; o < padded; o++)
            bias[group * padded + o] =
                op->bias && o < c->outputs ? op->bias->host[group * c->outputs + o] : 0;
    return bias;
}

const int *native_corners(const Op *op, Arena *arena)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    int pitch = op->in->pitch, pixel_step = pitch ? pitch : 1;
    int image_step = w->in.h * w->in.w * (pitch ? pitch : c->groups * c->inputs);
    int *corners = arena_alloc(arena, (size_t)c->batch * w->out.h * w->out.w, sizeof(int));
    int *corner = corners;
    for (int image = 0; image < c->batch; image++)
        for (int y = 0; y < w->out.h; y++)
            for (int x = 0; x < w->out.w; x++)
                *corner++ =
                    image * image_step + (y * w->stride.h * w->in.w + x * w->stride.w) * pixel_step;
    return corners;
}

int native_block_rows(int rows, int wanted)
{
    return round_up(divide_up(rows, max_int(1, (rows + wanted / 2) / wanted)), TILE_ROWS);
}
