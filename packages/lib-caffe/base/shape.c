#include "base/shape.h"

#include <stdio.h>
#include <string.h>

size_t caffe_shape_count(const CaffeShape *shape)
{
    int count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dim[axis] < 1 || shape->dim[axis] > CAFFE_MAX_ELEMENTS / count)
            return 0;
        count *= shape->dim[axis];
    }
    return (size_t)count;
}

ShapeText shape_text(const CaffeShape *shape)
{
    ShapeText result = {"scalar"};
    size_t used = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%d",
                                 axis ? "x" : "", shape->dim[axis]);
    return result;
}

bool shape_equal(const CaffeShape *a, const CaffeShape *b)
{
    return a->rank == b->rank && !memcmp(a->dim, b->dim, (size_t)a->rank * sizeof a->dim[0]);
}

int shape_span(const CaffeShape *shape, int first, int end)
{
    int count = 1;
    for (int axis = first; axis < end; axis++)
        count *= shape->dim[axis];
    return count;
}

bool shape_check(const CaffeShape *shape, const char *what, CaffeError *err)
{
    return caffe_shape_count(shape) ||
           caffe_fail(err, "%s has shape %s, outside the limit of 1 to %d elements", what,
                      shape_text(shape).text, CAFFE_MAX_ELEMENTS);
}
