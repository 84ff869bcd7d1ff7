/* Takes the place of this folder's other files in a build without OpenCL. */
#include "net/backend.h"

Backend *opencl_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    (void)options;
    caffe_unavailable(err, "lib-caffe was built without OpenCL: install the headers, the loader "
                           "and a driver (Debian: ocl-icd-opencl-dev pocl-opencl-icd), then build "
                           "it again");
    return NULL;
}
