#include <caffe/npy.h>

#include "base/file.h"
#include "base/shape.h"

#include <caffe/draft.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = sizeof MAGIC - 1, MAX_HEADER = 10000, ALIGNMENT = 64 };

typedef struct {
    CaffeShape shape;
    size_t width;
    bool fortran_order;
    uint64_t data_start;
} Header;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* The text after "'key':" in the header's Python dictionary, or "". */
static const char *find_value(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    if (!found)
        return "";
    found += strlen(key);
    found = skip_spaces(found + strspn(found, "'\""));
    return *found == ':' ? skip_spaces(found + 1) : "";
}

static bool parse_type(const char *text, Header *header, CaffeError *err)
{
    text += strspn(text, "'\"");
    size_t length = strcspn(text, "'\"");
    if (length != 3 || (strncmp(text, "<f4", 3) != 0 && strncmp(text, "<f8", 3) != 0))
        return caffe_fail(err, "the element type is '%.*s'; save the array as float32",
                          length < 16 ? (int)length : 16, text);
    header->width = (size_t)(text[2] - '0');
    return true;
}

static bool parse_shape(const char *text, CaffeShape *shape, CaffeError *err)
{
    if (*text != '(')
        return caffe_fail(err, "the header has no shape");
    for (text = skip_spaces(text + 1); isdigit((unsigned char)*text);) {
        if (shape->rank == CAFFE_MAX_AXES)
            return caffe_fail(err, "the array has more than the limit of %d axes", CAFFE_MAX_AXES);
        char *end;
        long long dim = strtoll(text, &end, 10);
        shape->dim[shape->rank++] = dim > INT32_MAX ? INT32_MAX : (int)dim;
        text = skip_spaces(end + (*end == 'L')); /* Python 2 wrote 3L */
        text = skip_spaces(text + (*text == ','));
    }
    return (*text == ')' || caffe_fail(err, "the header's shape is damaged")) &&
           shape_check(shape, "the array", err);
}

static bool parse_header(const char *text, Header *header, CaffeError *err)
{
    const char *order = find_value(text, "fortran_order");
    header->fortran_order = !strncmp(order, "True", 4);
    if (!header->fortran_order && strncmp(order, "False", 5) != 0)
        return caffe_fail(err, "the header has no fortran_order");
    return parse_type(find_value(text, "descr"), header, err) &&
           parse_shape(find_value(text, "shape"), &header->shape, err);
}

static bool read_header(FILE *file, Header *header, CaffeError *err)
{
    unsigned char start[MAGIC_SIZE + 2];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return caffe_fail(err, "not a .npy file");
    int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return caffe_fail(err, ".npy version %d is not supported", version);

    char text[MAX_HEADER + 1] = {0};
    uint32_t length = 0;
    size_t length_size = version == 1 ? 2 : 4;
    bool has_length = fread(&length, length_size, 1, file) == 1;
    if (length > MAX_HEADER)
        return caffe_fail(err, "the header is longer than the limit of %d bytes", MAX_HEADER);
    if (!has_length || fread(text, 1, length, file) != length)
        return caffe_fail(err, "the file is cut off in its header");
    header->data_start = sizeof start + length_size + length;
    return parse_header(text, header, err);
}

static bool read_fortran_order(FILE *file, const Header *header, float *values, size_t count)
{
    const CaffeShape *shape = &header->shape;
    for (size_t i = 0; i < count; i++) {
        size_t rest = i, place = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            place = place * (size_t)shape->dim[axis] + rest % (size_t)shape->dim[axis];
            rest /= (size_t)shape->dim[axis];
        }
        if (!file_read_reals(file, header->width, values + place, 1))
            return false;
    }
    return true;
}

static float *read_values(FILE *file, uint64_t size, const Header *header, CaffeError *err)
{
    size_t count = caffe_shape_count(&header->shape);
    unsigned long long needed = (uint64_t)count * header->width, held = size - header->data_start;
    if (held != needed) {
        caffe_fail(err, "shape %s needs %llu bytes of data, but the file holds %llu",
                   shape_text(&header->shape).text, needed, held);
        return NULL;
    }

    float *values = malloc(count * sizeof *values);
    if (values && (header->fortran_order ? read_fortran_order(file, header, values, count)
                                         : file_read_reals(file, header->width, values, count)))
        return values;
    caffe_fail(err, values ? "read error" : "not enough memory for the array");
    free(values);
    return NULL;
}

float *caffe_npy_read(const char *path, CaffeShape *shape, CaffeError *err)
{
    Header header = {0};
    float *values = NULL;
    uint64_t size;
    FILE *file = file_open(path, UINT64_MAX, &size, err);

    if (file) {
        if (read_header(file, &header, err))
            values = read_values(file, size, &header, err);
        fclose(file);
    }
    if (!values)
        caffe_prefix_error(err, "%s: ", path);
    *shape = header.shape;
    return values;
}

static void write_header(FILE *file, const CaffeShape *shape)
{
    char text[256] = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
    int length = (int)strlen(text);
    for (int axis = 0; axis < shape->rank; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%d, ", shape->dim[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, ")}");

    int preamble = MAGIC_SIZE + 4;
    int padded = (preamble + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - preamble;
    fprintf(file, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}

bool caffe_npy_write(const char *path, const CaffeShape *shape, const float *values,
                     CaffeError *err)
{
    CaffeDraft draft;
    if (!caffe_draft_open(&draft, path, err))
        return false;
    write_header(draft.stream, shape);
    fwrite(values, sizeof *values, caffe_shape_count(shape), draft.stream);
    return caffe_draft_publish(&draft, err);
}
