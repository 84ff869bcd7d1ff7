#include "base/file.h"

#include <caffe/draft.h>

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *file_open(const char *path, uint64_t limit, uint64_t *size, CaffeError *err)
{
    struct stat status;
    FILE *file = NULL;

    if (stat(path, &status) != 0) {
        caffe_fail(err, "%s", strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        caffe_fail(err, "not a regular file");
    } else if ((uint64_t)status.st_size > limit) {
        caffe_fail(err, "larger than the limit of %" PRIu64 " MiB", limit >> 20);
    } else {
        *size = (uint64_t)status.st_size;
        file = fopen(path, "rb");
        if (!file)
            caffe_fail(err, "%s", strerror(errno));
    }
    return file;
}

bool file_read_reals(FILE *file, size_t width, float *values, size_t count)
{
    if (width == sizeof(float))
        return fread(values, width, count, file) == count;

    for (size_t i = 0; i < count; i++) {
        double value;
        if (fread(&value, sizeof value, 1, file) != 1)
            return false;
        values[i] = (float)value;
    }
    return true;
}

bool caffe_draft_open(CaffeDraft *draft, const char *path, CaffeError *err)
{
    int length =
        snprintf(draft->temporary, sizeof draft->temporary, "%s.%ld.part", path, (long)getpid());
    if (length < 0 || (size_t)length >= sizeof draft->temporary)
        return caffe_fail(err, "cannot write %.200s: the path is too long", path);

    draft->path = path;
    draft->stream = fopen(draft->temporary, "wb");
    return draft->stream || caffe_fail(err, "cannot write %s: %s", path, strerror(errno));
}

bool caffe_draft_publish(CaffeDraft *draft, CaffeError *err)
{
    bool written = !ferror(draft->stream);
    if (fclose(draft->stream) == 0 && written && rename(draft->temporary, draft->path) == 0)
        return true;

    caffe_fail(err, "cannot write %s: %s", draft->path, strerror(errno));
    unlink(draft->temporary);
    return false;
}
