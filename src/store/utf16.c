#include "store/utf16.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/text.h"

/* NULL unless the whole file is a JSON object in UTF-16. */
static char *decode(const char *bytes, size_t size)
{
    /* In UTF-16 the first brace alone has a zero byte. */
    if (!bytes || !memchr(bytes, 0, size))
        return NULL;
    for (const char *const *encoding = WORDS("UTF-16LE", "UTF-16BE"); *encoding; encoding++) {
        size_t length = size;
        g_autofree char *text = memcpy(g_malloc0(size + 1), bytes, size);
        g_autoptr(cJSON) content = text_decode(&text, &length, *encoding, NULL)
                                       ? json_parse(text, length, "UTF-16", NULL)
                                       : NULL;
        if (cJSON_IsObject(content))
            return g_steal_pointer(&text);
    }
    return NULL;
}

static char *read_utf16(const char *path)
{
    size_t size = 0;
    g_autofree char *bytes = fs_read(path, JSON_MAX_BYTES, &size, NULL);

    return decode(bytes, size);
}

bool utf16_holds_json(const char *bytes, size_t size)
{
    g_autofree char *text = decode(bytes, size);
    return text != NULL;
}

typedef struct {
    const char *path;
    char *text;
    struct stat status;
} Conversion;

static bool put_text(Fd fd, void *data, GError **err)
{
    const Conversion *file = data;

    return (fchmod(fd, file->status.st_mode & 0777) == 0 &&
            fs_write_all(fd, file->text, strlen(file->text))) ||
           fail_errno(err, "cannot write %s", file->path);
}

bool utf16_is_json(const char *path)
{
    g_autofree char *text = read_utf16(path);
    return text != NULL;
}

bool utf16_convert(const char *path, GError **err)
{
    g_autofree char *text = read_utf16(path);
    Conversion file = {.path = path, .text = text};

    if (!text)
        return true;
    /* A link may lead out of the repo, to a file that is not ours to change. */
    if (lstat(path, &file.status) != 0 || !S_ISREG(file.status.st_mode))
        return fail(err, "%s is a link; save the file that it leads to as UTF-8", path);
    return fs_write_from(path, put_text, &file, FS_DURABLE, err);
}
