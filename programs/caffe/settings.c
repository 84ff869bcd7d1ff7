#include "settings.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ITERATIONS = 10, MAX_ITERATIONS = 1000000000, MAX_THREADS = 1024, MAX_INDEX = 63 };

static const char *text(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static int number(const char *name, int fallback, int low, int high, CaffeError *err)
{
    const char *value = text(name, NULL);
    if (!value)
        return fallback;

    char *end;
    long long parsed = strtoll(value, &end, 10);
    if (!*end && parsed >= low && parsed <= high)
        return (int)parsed;
    caffe_fail(err, "%s must be a whole number from %d to %d, not '%s'", name, low, high, value);
    return fallback;
}

static CaffeTuning tuning(CaffeError *err)
{
    const char *value = text("CK_CAFFE_OPENCL_TUNING", NULL);
    if (!value)
        return CAFFE_TUNE_FOR_DEVICE;
    if (!strcmp(value, "cpu"))
        return CAFFE_TUNE_FOR_CPU;
    if (strcmp(value, "gpu") != 0)
        caffe_fail(err, "CK_CAFFE_OPENCL_TUNING must be cpu or gpu, not '%s'", value);
    return CAFFE_TUNE_FOR_GPU;
}

static CaffeBackendKind cpu_backend(CaffeError *err)
{
    const char *value = text("CK_CAFFE_BACKEND", "native");
    if (!strcmp(value, "openblas"))
        return CAFFE_OPENBLAS;
    if (strcmp(value, "native") != 0)
        caffe_fail(err, "CK_CAFFE_BACKEND must be native or openblas, not '%s'", value);
    return CAFFE_NATIVE;
}

bool settings_read(Settings *settings, CaffeBackendKind kind, CaffeError *err)
{
    *settings = (Settings){
        .model_file = text("CK_CAFFE_MODEL_FILE", text("CK_ENV_MODEL_CAFFE_FILE", NULL)),
        .model_label = text("CK_CAFFE_MODEL", NULL),
        .weights = text("CK_CAFFE_MODEL_WEIGHTS", NULL),
        .input = text("CK_CAFFE_INPUT", NULL),
        .blobs = text("CK_CAFFE_BLOBS", NULL),
        .bvlc = text("CK_ENV_LIB_CAFFE_BVLC", NULL),
        .output_dir = text("CK_CAFFE_OUTPUT_DIR", "."),
        .batch = number("CK_CAFFE_BATCH_SIZE", 0, 1, CAFFE_MAX_ELEMENTS, err),
        .iterations = number("CK_CAFFE_ITERATIONS", DEFAULT_ITERATIONS, 1, MAX_ITERATIONS, err),
        .backward = number("CK_CAFFE_BACKWARD", 0, 0, 1, err),
        .backend = {.kind = kind, .threads = number("CK_CAFFE_THREADS", 0, 1, MAX_THREADS, err)},
    };
    if (kind == CAFFE_OPENCL) {
        settings->backend.platform = number("CK_COMPUTE_PLATFORM_ID", -1, 0, MAX_INDEX, err);
        settings->backend.device = number("CK_COMPUTE_DEVICE_ID", -1, 0, MAX_INDEX, err);
        settings->backend.tuning = tuning(err);
    } else {
        settings->backend.kind = cpu_backend(err);
    }
    return !err->status;
}
