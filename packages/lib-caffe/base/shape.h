#ifndef CAFFE_SHAPE_H
#define CAFFE_SHAPE_H

#include <caffe/base.h>

typedef struct {
    char text[CAFFE_MAX_AXES * 12 + 1];
} ShapeText;

/* As in "8x3x24x24". Returned by value, for use in a printf argument. */
ShapeText shape_text(const CaffeShape *shape);

bool shape_equal(const CaffeShape *a, const CaffeShape *b);

/* The product of the axes from first up to end, for a shape whose count is within the limit. */
int shape_span(const CaffeShape *shape, int first, int end);

/* Fails if the shape is empty or past the limit. `what` starts the message. */
bool shape_check(const CaffeShape *shape, const char *what, CaffeError *err);

#endif
