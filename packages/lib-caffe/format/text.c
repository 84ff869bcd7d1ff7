#include "format/text.h"

#include "base/arena.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static void normalise(char *text)
{
    const char *in = starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    for (; *in; in++) {
        if (*in != '\r')
            *text++ = *in;
        else if (in[1 + (in[1] == '\r')] != '\n') /* CR CR LF is a CRLF converted twice */
            *text++ = '\n';
    }
    *text = '\0';
}

static bool check_text(const char *text, size_t size, CaffeError *err)
{
    int line = 1;

    if (strlen(text) == size)
        return true;
    for (; *text; text++)
        line += *text == '\n';
    return caffe_fail(
        err, "line %d is not UTF-8 text: it has a NUL byte, as UTF-16 has; save the file as UTF-8",
        line);
}

char *text_read(const char *path, size_t limit, CaffeError *err)
{
    uint64_t size;
    FILE *file = file_open(path, limit, &size, err);
    if (!file)
        return NULL;

    char *text = checked_calloc((size_t)size + 1, 1);
    bool read = fread(text, 1, (size_t)size, file) == size || caffe_fail(err, "read error");
    fclose(file);
    if (read && check_text(text, (size_t)size, err)) {
        normalise(text);
        return text;
    }
    free(text);
    return NULL;
}
