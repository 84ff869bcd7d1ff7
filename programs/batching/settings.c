#include "settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 256, MAX_FRAME_SIDE = 8192, MAX_THREADS = 1024, MAX_INDEX = 63 };

static int whole(const char *name, int unset, int least, int most, CaffeError *err)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return unset;

    char *rest;
    long long value = strtoll(text, &rest, 10);
    if (*rest || value < least || value > most)
        caffe_fail(err, "%s must be a whole number from %d to %d, not '%s'", name, least, most,
                   text);
    return err->status ? unset : (int)value;
}

/* The place of the variable's value among `words`, of which the first is the default. */
static int one_of(const char *name, const char *const *words, const char *listed, CaffeError *err)
{
    const char *text = getenv(name);
    for (int i = 0; words[i]; i++)
        if (!text || !*text || !strcmp(text, words[i]))
            return i;
    caffe_fail(err, "%s must be %s, not '%s'", name, listed, text);
    return 0;
}

static CaffeBackendOptions read_backend(bool opencl, CaffeError *err)
{
    static const char *const kinds[] = {"native", "openblas", NULL};
    bool openblas = one_of("CK_CAFFE_BACKEND", kinds, "native or openblas", err);
    return (CaffeBackendOptions){
        .kind = opencl     ? CAFFE_OPENCL
                : openblas ? CAFFE_OPENBLAS
                           : CAFFE_NATIVE,
        .threads = whole("CK_CAFFE_THREADS", 1, 1, MAX_THREADS, err),
        .platform = whole("CK_COMPUTE_PLATFORM_ID", -1, 0, MAX_INDEX, err),
        .device = whole("CK_COMPUTE_DEVICE_ID", -1, 0, MAX_INDEX, err),
    };
}

bool settings_read(Settings *s, bool opencl, CaffeError *err)
{
    static const char *const modes[] = {"one_call", "call_a_block", "setup_a_block", NULL};
    *s = (Settings){
        .mode =
            (Mode)one_of("CK_BATCHING_MODE", modes, "one_call, call_a_block or setup_a_block", err),
        .side = whole("CK_BATCHING_BLOCK", 8, 1, MAX_SIDE, err),
        .width = whole("CK_BATCHING_WIDTH", 1024, 1, MAX_FRAME_SIDE, err),
        .height = whole("CK_BATCHING_HEIGHT", 768, 1, MAX_FRAME_SIDE, err),
        .backend = read_backend(opencl, err),
    };
    int most[] = {[ONE_CALL] = INT_MAX,
                  [CALL_A_BLOCK] = whole("CK_BATCHING_MAX_CALLS", INT_MAX, 2, INT_MAX, err),
                  [SETUP_A_BLOCK] = whole("CK_BATCHING_MAX_SETUPS", INT_MAX, 2, INT_MAX, err)};
    if (s->width % s->side || s->height % s->side)
        caffe_fail(err, "CK_BATCHING_BLOCK is %d, which does not divide a frame of %dx%d", s->side,
                   s->width, s->height);
    s->blocks = s->width / s->side * (s->height / s->side);
    s->sample = s->blocks < most[s->mode] ? s->blocks : most[s->mode];
    return !err->status;
}
