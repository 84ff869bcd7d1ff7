/* Takes the place of this folder's other files in a build without OpenCL. */
#include "net/backend.h"

static bool absent(CaffeError *err)
{
    return caffe_unavailable(err, "lib-caffe was built without OpenCL or its kernel cache: install "
                                  "the headers, the loader and a driver (Debian: "
                                  "ocl-icd-opencl-dev pocl-opencl-icd), then build it again");
}

Backend *opencl_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    (void)options;
    absent(err);
    return NULL;
}

bool caffe_opencl_startup(const CaffeBackendOptions *options, CaffeStartup *startup,
                          CaffeError *err)
{
    (void)options, (void)startup;
    return absent(err);
}
