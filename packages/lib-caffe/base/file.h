#ifndef CAFFE_FILE_H
#define CAFFE_FILE_H

#include <caffe/base.h>

#include <stdint.h>
#include <stdio.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "floats are read from files as they lie, which needs a little-endian machine"
#endif

/* Opens a regular file of at most `limit` bytes. The caller adds the path to an error. */
FILE *file_open(const char *path, uint64_t limit, uint64_t *size, CaffeError *err);

/* Reads `count` floats or doubles, as `width` says, into floats. False at a short read. */
bool file_read_reals(FILE *file, size_t width, float *values, size_t count);

#endif
