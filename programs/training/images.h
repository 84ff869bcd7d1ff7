/* Labelled images from a pair of IDX files, plain or gzipped, as MNIST's are. */
#ifndef IMAGES_H
#define IMAGES_H

#include <caffe/base.h>
#include <stdint.h>

typedef struct {
    int count, height, width;
    uint8_t *pixels, *labels;
} Images;

/* At most `most` images from PART-images-idx3-ubyte and PART-labels-idx1-ubyte in the folder. */
bool images_read(Images *images, const char *folder, const char *part, int most, CaffeError *err);
void images_clear(Images *images);

#endif
