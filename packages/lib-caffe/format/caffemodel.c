#include "format/caffemodel.h"

#include "base/shape.h"
#include "format/wire.h"

#include <string.h>

#define MAX_BYTES (UINT64_C(2) << 30) /* protobuf's own limit */

enum { MAX_NAME = 1024 };
enum { BLOB_NUM = 1, BLOB_WIDTH = 4, BLOB_DATA = 5, BLOB_SHAPE = 7, BLOB_DOUBLE_DATA = 8 };
enum { SHAPE_DIM = 1, V1_WRAPS_V0 = 1 };

/* Field numbers: of a layer in the net, and of its name and blobs in the layer. */
typedef struct {
    uint64_t layer, name, blobs;
} Layout;

static const Layout current_layout = {100, 1, 7}, v1_layout = {2, 4, 6};

typedef struct {
    CaffeShape shape;
    CaffeShape legacy; /* num, channels, height, width; of rank 0 if none is given */
    float *values;
    uint64_t room, count;
} Blob;

static int clamp_dim(uint64_t dim)
{
    return dim > INT32_MAX ? INT32_MAX : (int)dim;
}

static bool add_dim(Wire *wire, CaffeShape *shape, uint64_t dim)
{
    if (shape->rank == CAFFE_MAX_AXES)
        return caffe_fail(wire->err, "a blob has more than the limit of %d axes", CAFFE_MAX_AXES);
    shape->dim[shape->rank++] = clamp_dim(dim);
    return true;
}

static bool read_dims(Wire *wire, const WireField *field, CaffeShape *shape)
{
    if (field->type == WIRE_VARINT)
        return add_dim(wire, shape, field->value);
    while (wire->position < field->end) {
        uint64_t dim;
        if (!wire_varint(wire, field->end, &dim) || !add_dim(wire, shape, dim))
            return false;
    }
    return true;
}

static void read_shape(Wire *wire, uint64_t end, CaffeShape *shape)
{
    for (WireField field; wire_next(wire, end, &field); wire_seek(wire, field.end))
        if (field.number == SHAPE_DIM && !read_dims(wire, &field, shape))
            return;
}

/* Packed or not, and in any number of pieces. Values past the room are only counted. */
static bool read_values(Wire *wire, const WireField *field, size_t width, Blob *blob)
{
    uint64_t bytes = field->end - field->start, first = blob->count;
    if (field->type == WIRE_VARINT || bytes % width)
        return wire_damaged(wire);
    blob->count += bytes / width;
    return blob->count > blob->room ||
           wire_reals(wire, width, blob->values + first, (size_t)(bytes / width));
}

static void read_blob_fields(Wire *wire, uint64_t end, Blob *blob)
{
    for (WireField field; wire_next(wire, end, &field); wire_seek(wire, field.end)) {
        if (field.number == BLOB_DATA) {
            read_values(wire, &field, sizeof(float), blob);
        } else if (field.number == BLOB_DOUBLE_DATA) {
            read_values(wire, &field, sizeof(double), blob);
        } else if (field.number == BLOB_SHAPE) {
            read_shape(wire, field.end, &blob->shape);
        } else if (field.number <= BLOB_WIDTH) {
            blob->legacy.rank = 4;
            blob->legacy.dim[field.number - BLOB_NUM] = clamp_dim(field.value);
        }
    }
}

/* Old files give every blob four axes, padded with ones on the left. */
static bool shape_fits(const Blob *blob, const CaffeShape *wanted)
{
    if (!blob->legacy.rank)
        return shape_equal(&blob->shape, wanted) ||
               (blob->room == 1 && caffe_shape_count(&blob->shape) == 1);
    if (wanted->rank > 4)
        return false;

    CaffeShape padded = {4, {1, 1, 1, 1}};
    memcpy(padded.dim + 4 - wanted->rank, wanted->dim, (size_t)wanted->rank * sizeof(int));
    return shape_equal(&blob->legacy, &padded);
}

static bool read_blob(Wire *wire, uint64_t end, const WeightSlots *slots, int index)
{
    const CaffeShape *wanted = &slots->shape[index];
    Blob blob = {.values = slots->values[index], .room = caffe_shape_count(wanted)};

    read_blob_fields(wire, end, &blob);
    if (wire->err->status)
        return false;
    if (!shape_fits(&blob, wanted))
        return caffe_fail(wire->err, "blob %d has shape %s, but the net needs %s", index,
                          shape_text(blob.legacy.rank ? &blob.legacy : &blob.shape).text,
                          shape_text(wanted).text);
    if (blob.count != blob.room)
        return caffe_fail(wire->err, "blob %d has shape %s, but holds %llu values", index,
                          shape_text(wanted).text, (unsigned long long)blob.count);
    return true;
}

static bool read_blobs(Wire *wire, const WireField *layer, const Layout *layout,
                       const WeightSlots *slots)
{
    int count = 0;
    wire_seek(wire, layer->start);
    for (WireField field; wire_next(wire, layer->end, &field); wire_seek(wire, field.end)) {
        if (field.number != layout->blobs)
            continue;
        if (count < slots->count && !read_blob(wire, field.end, slots, count))
            return false;
        count++;
    }
    if (count != slots->count)
        caffe_fail(wire->err, "the file has %d blobs, but the net needs %d", count, slots->count);
    return !wire->err->status;
}

/* Fields come in any order, so the name is looked for before any blob is read. */
static bool read_name(Wire *wire, const WireField *layer, const Layout *layout, char *name)
{
    for (WireField field; wire_next(wire, layer->end, &field); wire_seek(wire, field.end)) {
        uint64_t length = field.end - field.start;
        if (layout == &v1_layout && field.number == V1_WRAPS_V0)
            return caffe_fail(wire->err, "the V0 layout is not supported; convert the file with "
                                         "Caffe's upgrade_net_proto_binary");
        if (field.number != layout->name)
            continue;
        if (length > MAX_NAME)
            return caffe_fail(wire->err, "a name is longer than the limit of %d bytes", MAX_NAME);
        name[length] = '\0';
        return wire_bytes(wire, name, (size_t)length);
    }
    return !wire->err->status;
}

static bool read_layers(Wire *wire, WeightFinder *find, void *context)
{
    char previous[MAX_NAME + 1] = "";
    WireField field;

    while (wire->position < wire->size && wire_next(wire, UINT64_MAX, &field)) {
        const Layout *layout = field.number == v1_layout.layer ? &v1_layout : &current_layout;
        if (field.number != layout->layer || field.type != WIRE_BYTES) {
            wire_seek(wire, field.end);
            continue;
        }

        char name[MAX_NAME + 1];
        WeightSlots slots;
        name[0] = '\0';
        if (!read_name(wire, &field, layout, name))
            break;
        if (find(context, name, &slots))
            read_blobs(wire, &field, layout, &slots);
        if (wire->err->status || !wire_seek(wire, field.end))
            return caffe_prefix_error(wire->err, "layer '%s': ", name);
        memcpy(previous, name, strlen(name) + 1);
    }
    if (wire->err->status && previous[0])
        caffe_prefix_error(wire->err, "after layer '%s': ", previous);
    return !wire->err->status;
}

bool caffemodel_read(const char *path, WeightFinder *find, void *context, CaffeError *err)
{
    Wire wire = {.err = err};
    wire.file = file_open(path, MAX_BYTES, &wire.size, err);
    if (!wire.file)
        return false;

    bool read = read_layers(&wire, find, context);
    fclose(wire.file);
    return read;
}
