/* `caffe time` has no flag for the batch size, so it is given an edited net. */
#ifndef BVLC_NET_H
#define BVLC_NET_H

#include <caffe/base.h>

/* Copies a .prototxt file, setting each input's first axis and each data layer's batch_size. */
bool bvlc_net_resize(const char *from, int batch, const char *to, CaffeError *err);

#endif
