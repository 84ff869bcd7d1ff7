/* A 1x1 convolution is the weights times the image as it lies. */
#include "native/native.h"

#include "base/util.h"

enum { BAND_PIXELS = 256 }; /* the ReLU finds a band still in cache */

static void run(const Op *op, Part part, float *scratch)
{
    const Convolution *c = &op->convolution;
    int plane = c->window.out.h * c->window.out.w, bands = divide_up(plane, BAND_PIXELS);
    Range jobs = part_of(part, c->batch * c->groups * bands);

    for (int job = jobs.first; job < jobs.end; job++) {
        int image_group = job / bands, channel = image_group % c->groups * c->outputs;
        int first = job % bands * BAND_PIXELS, pixels = min_int(BAND_PIXELS, plane - first);
        const float *in = op->in->host + image_group * c->inputs * plane + first;
        float *out = op->out->host + image_group * c->outputs * plane + first;

        for (int o = 0; op->bias && o < c->outputs; o++)
            host_fill(out + o * plane, (size_t)pixels, op->bias->host[channel + o]);
        native_sgemm(&(Gemm){false, false, c->outputs, pixels, c->inputs, 1,
                             op->operand->host + channel * c->inputs, c->inputs, in, plane,
                             op->bias ? 1 : 0, out, plane},
                     WHOLE, scratch);
        for (int o = 0; o < c->outputs; o++)
            host_rectify(out + o * plane, out + o * plane, (size_t)pixels, op->negative_slope);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    (void)op;
    return SGEMM_SCRATCH_FLOATS;
}

const HostRoutine native_pointwise = {.run = run, .scratch_floats = scratch_floats};
