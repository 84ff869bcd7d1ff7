#ifndef RESNET_H
#define RESNET_H

#include <caffe/base.h>

enum { CLASSES = 10 };

/* Writes the net for square blocks of one channel. Its first blob is the input, and its last the
 * scores. */
bool resnet_write(const char *path, int side, CaffeError *err);

#endif
