/* Takes the place of this folder's other files in a build without OpenBLAS. */
#include "net/backend.h"

Backend *openblas_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    (void)options;
    caffe_unavailable(err, "lib-caffe was built without OpenBLAS: install it (Debian: "
                           "libopenblas-dev pkgconf), then build lib-caffe again");
    return NULL;
}
