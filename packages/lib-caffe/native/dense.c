#include "native/native.h"
#include "native/panel.h"

/* SGEMM packs its right factor and only reads its left one, so the larger goes on the left. */
static bool weights_go_left(const Dense *d)
{
    return d->batch > 1 && d->batch < d->outputs;
}

static void run(const Op *op, Part part, float *scratch)
{
    const Dense *d = &op->dense;
    bool by_outputs = d->batch < d->outputs;
    Range outputs = part_at_least(by_outputs ? part : WHOLE, d->outputs, SGEMM_LEAST_PIECE);
    Range images = part_at_least(by_outputs ? WHOLE : part, d->batch, SGEMM_LEAST_PIECE);
    int width = outputs.end - outputs.first, height = images.end - images.first;
    if (!width || !height)
        return;

    const float *in = op->in->host + images.first * d->inputs;
    const float *weights = op->operand->host + outputs.first * d->inputs;
    float *out = op->out->host + images.first * d->outputs + outputs.first;
    if (weights_go_left(d)) {
        float *transposed = scratch + SGEMM_SCRATCH_FLOATS;
        native_sgemm(&(Gemm){false, true, width, height, d->inputs, 1, weights, d->inputs, in,
                             d->inputs, 0, transposed, height},
                     WHOLE, scratch);
        transpose(transposed, (size_t)height, width, height, out, (size_t)d->outputs);
    } else {
        native_sgemm(&(Gemm){false, true, height, width, d->inputs, 1, in, d->inputs, weights,
                             d->inputs, 0, out, d->outputs},
                     WHOLE, scratch);
    }
    for (int n = 0; n < height; n++, out += d->outputs) {
        for (int o = 0; op->bias && o < width; o++)
            out[o] += op->bias->host[outputs.first + o];
        host_rectify(out, out, (size_t)width, op->negative_slope);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    return SGEMM_SCRATCH_FLOATS + (weights_go_left(&op->dense) ? op->out->count : 0);
}

const HostRoutine native_dense = {.run = run, .scratch_floats = scratch_floats};
