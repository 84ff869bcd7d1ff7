/* Measures kernel start-up on its own, with no net. */
#include "opencl/kernels.h"

typedef struct {
    const Kernels *kernels;
    double time, saving; /* at the end of the last lap */
} Stopwatch;

/* Whichever step the policy saves in, that time is taken out of it. */
static bool lap(Stopwatch *watch, double *seconds)
{
    Stopwatch last = *watch;
    watch->time = caffe_now();
    watch->saving = clcache_save_seconds(watch->kernels->program);
    *seconds = (watch->time - last.time) - (watch->saving - last.saving);
    return true;
}

static bool measure(Kernels *kernels, const Device *device, CaffeTuning tuning,
                    CaffeStartup *startup, CaffeError *err)
{
    startup->began = caffe_now();

    Stopwatch watch = {kernels, startup->began, 0};
    if (!(kernels_build(kernels, device, tuning, err) && lap(&watch, &startup->build) &&
          kernels_create(kernels, device, err) && lap(&watch, &startup->create_kernels) &&
          kernels_launch_all(kernels, device, err) && lap(&watch, &startup->first_launches)))
        return false;

    startup->save = watch.saving;
    startup->cache_hit = clcache_hit(kernels->program);
    startup->kernel_count = KERNEL_COUNT;
    device_describe(device, startup->ran_on, sizeof startup->ran_on);
    return true;
}

bool caffe_opencl_startup(const CaffeBackendOptions *options, CaffeStartup *startup,
                          CaffeError *err)
{
    Device device = {0};
    Kernels kernels = {0};
    bool done = device_open(&device, options, err) &&
                measure(&kernels, &device, options->tuning, startup, err);
    if (device.queue)
        clFinish(device.queue);
    kernels_release(&kernels);
    device_close(&device);
    return done;
}
