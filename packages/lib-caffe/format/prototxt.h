/* Protobuf's text format, read into a tree without a schema. */
#ifndef CAFFE_PROTOTXT_H
#define CAFFE_PROTOTXT_H

#include "base/arena.h"

typedef struct Field {
    const char *name;
    const char *value; /* NULL for a message */
    bool quoted;
    int line;
    struct Field *children;
    struct Field *next;
} Field;

/* The top-level message. A list becomes repeated fields. The caller adds the path to an error. */
const Field *prototxt_read(const char *path, Arena *arena, CaffeError *err);

#endif
