#include "format/text.h"

#include "base/arena.h"
#include "base/file.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static bool convert_utf16(char **text, size_t *size, CaffeError *err)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return caffe_fail(err, "this system cannot read UTF-16; save the file as UTF-8");

    size_t room = 2 * *size;
    char *converted = checked_calloc(room + 1, 1);
    char *in = *text, *out = converted;
    bool valid = iconv(converter, &in, size, &out, &room) != (size_t)-1;

    iconv_close(converter);
    free(*text);
    *text = converted;
    *size = (size_t)(out - converted);
    return valid || caffe_fail(err, "the UTF-16 text is damaged; save the file as UTF-8");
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

static bool decode(char **text, size_t size, CaffeError *err)
{
    bool utf16 = starts_with(*text, "\xFF\xFE") || starts_with(*text, "\xFE\xFF");
    if (utf16 && !convert_utf16(text, &size, err))
        return false;
    if (strlen(*text) != size)
        return caffe_fail(err, "not UTF-8 text: byte %zu is NUL", strlen(*text));
    normalise(*text);
    return true;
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
    if (read && decode(&text, (size_t)size, err))
        return text;
    free(text);
    return NULL;
}
