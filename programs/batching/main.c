/*
 * Scores every block of a frame with a ResNet, batched or not. The scores go to standard output,
 * and the times to the timer file. docs/studies/batching.md describes the variables.
 */
#include "predict.h"
#include "resnet.h"

#include <caffe/draft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIMER_FILE "tmp-ck-timer.json"

enum { EXIT_USAGE = 2, EXIT_UNAVAILABLE = 77, FRAME_SEED = 2, CLIP_FRAMES = 300 };

/* The sample is spread evenly over the frame. */
static int block_number(const Settings *s, int index)
{
    return (int)((long long)index * s->blocks / s->sample);
}

/* The frame is noise, each block from a seed of its own: the time does not depend on the values. */
static void make_blocks(const Settings *s, float *blocks)
{
    size_t pixels = (size_t)s->side * s->side;
    for (int i = 0; i < s->sample; i++)
        caffe_fill_uniform(blocks + i * pixels, pixels, FRAME_SEED + (uint32_t)block_number(s, i),
                           0, 1);
}

/* Keeps a cold driver's compiling, which is another study's subject, out of the times. */
static bool warm_driver(const Settings *s, CaffeError *err)
{
    CaffeStartup unused;
    return s->backend.kind != CAFFE_OPENCL || caffe_opencl_startup(&s->backend, &unused, err);
}

/* As ckx's tolerance is measured: relative, but absolute below 1. A NaN counts as 1. */
static double largest_difference(const float *a, const float *b, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fmin(1, fabsf(a[i] - b[i]) / fmaxf(1, fabsf(a[i]))));
    return largest;
}

static bool print_scores(const Settings *s, const float *scores, CaffeError *err)
{
    for (int i = 0; i < s->sample; i++) {
        printf("block %d:", block_number(s, i));
        for (int c = 0; c < CLASSES; c++)
            printf(" %.6g", *scores++);
        putchar('\n');
    }
    return fflush(stdout) == 0 || caffe_fail(err, "cannot write to standard output");
}

/* A sample's later calls stand for the rest of the frame. Its first happens only once. */
static Seconds whole_frame(const Settings *s, const Timing *t)
{
    double scale = t->calls > 1 ? (double)(s->blocks - 1) / (t->calls - 1) : 0;
    return (Seconds){t->first.setup + scale * t->later.setup,
                     t->first.calls + scale * t->later.calls};
}

static bool write_timer_file(const Settings *s, const Timing *t, const double *difference,
                             CaffeError *err)
{
    Seconds frame = whole_frame(s, t);
    double total = frame.setup + frame.calls;
    CaffeDraft draft;
    if (!caffe_draft_open(&draft, TIMER_FILE, err))
        return false;

    FILE *out = draft.stream;
    fprintf(out, "{\n  \"execution_time\": %.12g,\n  \"time_%d_frames_s\": %.12g,\n", total,
            CLIP_FRAMES, total * CLIP_FRAMES);
    fprintf(out, "  \"time_measured_s\": %.12g,\n  \"time_first_call_s\": %.12g,\n",
            t->first.setup + t->first.calls + t->later.setup + t->later.calls,
            t->first.setup + t->first.calls);
    fprintf(out, "  \"blocks\": %d,\n  \"blocks_run\": %d,\n", s->blocks, s->sample);
    if (difference)
        fprintf(out, "  \"difference_from_one_call\": %.6g,\n", *difference);
    fprintf(out, "  \"parts\": {\"set-up\": %.12g, \"calls\": %.12g},\n  \"ran_on\": \"",
            frame.setup, frame.calls);
    for (const char *c = t->ran_on; *c; c++) /* a driver names its device */
        fputc(*c >= ' ' && *c <= '~' && *c != '"' && *c != '\\' ? *c : '?', out);
    fputs("\"\n}\n", out);
    return caffe_draft_publish(&draft, err);
}

/* `scores` has room for the sample twice, since unbatched scores are checked against batched. */
static bool measure(const Settings *s, float *blocks, float *scores, CaffeError *err)
{
    size_t count = (size_t)s->sample * CLASSES;
    bool unbatched = s->mode != ONE_CALL;
    Timing timing, untimed;

    make_blocks(s, blocks);
    if (!warm_driver(s, err) || !resnet_write(MODEL_FILE, s->side, err) ||
        !predict(s, s->mode, blocks, scores, &timing, err) ||
        (unbatched && !predict(s, ONE_CALL, blocks, scores + count, &untimed, err)))
        return false;

    double difference = unbatched ? largest_difference(scores, scores + count, count) : 0;
    return print_scores(s, scores, err) &&
           write_timer_file(s, &timing, unbatched ? &difference : NULL, err);
}

static bool run(bool opencl, CaffeError *err)
{
    Settings s;
    if (!settings_read(&s, opencl, err))
        return false;

    float *blocks = calloc((size_t)s.sample, (size_t)s.side * s.side * sizeof *blocks);
    float *scores = calloc((size_t)s.sample, 2 * CLASSES * sizeof *scores);
    bool done =
        blocks && scores ? measure(&s, blocks, scores, err) : caffe_fail(err, "out of memory");
    free(blocks);
    free(scores);
    return done;
}

/* Writes the net, and prints the rest of the work as JSON, for with_pytorch.py to do. */
static bool describe(CaffeError *err)
{
    Settings s;
    if (!settings_read(&s, false, err) || !resnet_write(MODEL_FILE, s.side, err))
        return false;

    printf("{\"net\": \"%s\", \"side\": %d, \"threads\": %d, \"blocks\": %d, \"frame_seed\": %d, ",
           MODEL_FILE, s.side, s.backend.threads, s.blocks, FRAME_SEED);
    printf("\"batched\": %d, \"set_up_each\": %d, \"sample\": [", s.mode == ONE_CALL,
           s.mode == SETUP_A_BLOCK);
    for (int i = 0; i < s.sample; i++)
        printf("%s%d", i ? ", " : "", block_number(&s, i));
    puts("]}");
    return fflush(stdout) == 0 || caffe_fail(err, "cannot write to standard output");
}

int main(int argc, char **argv)
{
    const char *command = argc == 2 ? argv[1] : "";
    bool describing = !strcmp(command, "describe"), opencl = !strcmp(command, "gpu");
    if (!describing && !opencl && strcmp(command, "cpu") != 0) {
        fputs("usage: batching cpu|gpu|describe\n", stderr);
        return EXIT_USAGE;
    }
    CaffeError err = {0};
    remove(TIMER_FILE);
    if (describing ? describe(&err) : run(opencl, &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "batching: %s\n", err.message);
    return err.status == CAFFE_UNAVAILABLE ? EXIT_UNAVAILABLE : EXIT_FAILURE;
}
