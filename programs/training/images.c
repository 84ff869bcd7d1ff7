#include "images.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { UNSIGNED_BYTES = 0x800, MAX_BYTES = 1 << 30, CHUNK = 1 << 16 };

typedef struct {
    int dim[3]; /* those that the file lacks are 1 */
    uint8_t *values;
} Idx;

static bool read_bytes(gzFile file, void *into, unsigned count, CaffeError *err)
{
    int status;

    if (gzread(file, into, count) == (int)count)
        return true;
    gzerror(file, &status);
    return caffe_fail(err, "%s",
                      status == Z_ERRNO        ? strerror(errno)
                      : status == Z_DATA_ERROR ? "its compressed data is damaged"
                                               : "it is cut off");
}

static uint32_t read_number(gzFile file, CaffeError *err)
{
    uint8_t bytes[4] = {0};

    read_bytes(file, bytes, sizeof bytes, err);
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static bool read_header(gzFile file, int rank, Idx *idx, CaffeError *err)
{
    uint64_t bytes = 1;

    if (read_number(file, err) != (uint32_t)(UNSIGNED_BYTES + rank))
        return caffe_fail(err, "it is not an IDX file of bytes with %d %s", rank,
                          rank == 1 ? "axis" : "axes");
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = axis < rank ? read_number(file, err) : 1;
        bytes *= size;
        if (!size || bytes > MAX_BYTES)
            return caffe_fail(err, "its header must promise from 1 byte to 1 GiB");
        idx->dim[axis] = (int)size;
    }
    return true;
}

/* Reads past the end if all is wanted, since only there does zlib compare the checksum. */
static bool read_values(gzFile file, int most, Idx *idx, CaffeError *err)
{
    unsigned bytes =
        (unsigned)(most < idx->dim[0] ? most : idx->dim[0]) * idx->dim[1] * idx->dim[2];
    uint8_t extra;
    int status = Z_OK;

    idx->values = bytes ? malloc(bytes) : NULL;
    if (!idx->values)
        return caffe_fail(err, "no memory for %u bytes", bytes);
    if (!read_bytes(file, idx->values, bytes, err) || most < idx->dim[0])
        return !err->status;
    if (gzread(file, &extra, 1) > 0)
        return caffe_fail(err, "it is longer than its header says");
    gzerror(file, &status);
    return status == Z_OK || caffe_fail(err, "its compressed data is damaged");
}

static bool read_idx(const char *folder, const char *part, int rank, int most, Idx *idx,
                     CaffeError *err)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path - strlen(".gz"), "%s%s%s-%s-idx%d-ubyte", folder,
                          folder[strlen(folder) - 1] == '/' ? "" : "/", part,
                          rank == 1 ? "labels" : "images", rank);

    if (length >= (int)(sizeof path - strlen(".gz")))
        return caffe_fail(err, "CK_DATASET_PATH is too long");
    if (access(path, F_OK) != 0)
        memcpy(path + length, ".gz", sizeof ".gz");

    gzFile file = gzopen(path, "rb");
    if (!file)
        return caffe_fail(err, "%s: %s", path, strerror(errno));
    gzbuffer(file, CHUNK);

    bool read = read_header(file, rank, idx, err) && read_values(file, most, idx, err);
    gzclose(file);
    return read || caffe_prefix_error(err, "%s: ", path);
}

bool images_read(Images *images, const char *folder, const char *part, int most, CaffeError *err)
{
    Idx pixels = {0}, labels = {0};
    bool read = read_idx(folder, part, 3, most, &pixels, err) &&
                read_idx(folder, part, 1, most, &labels, err);

    *images = (Images){most < pixels.dim[0] ? most : pixels.dim[0], pixels.dim[1], pixels.dim[2],
                       pixels.values, labels.values};
    return read && (pixels.dim[0] == labels.dim[0] ||
                    caffe_fail(err, "%s: the %s files hold %d images but %d labels", folder, part,
                               pixels.dim[0], labels.dim[0]));
}

void images_clear(Images *images)
{
    free(images->pixels);
    free(images->labels);
}
