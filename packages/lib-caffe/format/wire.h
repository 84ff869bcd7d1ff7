/* Protobuf's binary format, read from a file as a stream, so that no copy of it is held. */
#ifndef CAFFE_WIRE_H
#define CAFFE_WIRE_H

#include "base/file.h"

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 } WireType;

typedef struct {
    FILE *file;
    uint64_t size;
    uint64_t position;
    CaffeError *err;
} Wire;

typedef struct {
    uint64_t number;
    WireType type;
    uint64_t value;      /* of a varint */
    uint64_t start, end; /* of any other payload; in a cut-off file, end is past the file's */
} WireField;

/* Reads the header of the next field that lies before `end`. False at `end` and on an error. */
bool wire_next(Wire *wire, uint64_t end, WireField *field);

bool wire_seek(Wire *wire, uint64_t position);
bool wire_varint(Wire *wire, uint64_t end, uint64_t *value);
bool wire_bytes(Wire *wire, void *bytes, size_t count);
bool wire_reals(Wire *wire, size_t width, float *values, size_t count);

/* Sets the error for bytes that are not what the format allows, and returns false. */
bool wire_damaged(Wire *wire);

#endif
