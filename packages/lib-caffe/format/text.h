#ifndef CAFFE_TEXT_H
#define CAFFE_TEXT_H

#include <caffe/base.h>

/*
 * A UTF-8 file as a string to free(). Every line end becomes \n, and a byte
 * order mark is dropped. The caller adds the path to an error.
 */
char *text_read(const char *path, size_t limit, CaffeError *err);

#endif
