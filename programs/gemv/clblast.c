/* CLBlast, as installed. It has no step for compiling: that hides in its first call. */
#include "engine.h"

#if HAVE_OPENCL && HAVE_CLBLAST
#include "device.h"

#include <clblast_c.h>

static void multiply(void)
{
    size_t size = device.problem->size;
    cl_event event;

    check(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, size, size, 1, device.matrix, 0,
                       size, device.x, 0, 1, 0, device.y, 0, 1, &device.queue, &event),
          "CLBlastSgemv");
    device_advance(event);
}

static void close_engine(void)
{
    CLBlastClearCache();
    device_close();
}

const Engine clblast_engine = {device_open,     NULL,        device_upload, multiply, device_wait,
                               device_download, close_engine};
#else
const Engine clblast_engine = {0};
#endif
