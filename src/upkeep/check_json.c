#include "upkeep/check_json.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"

/* NULL unless the whole file is a JSON object in UTF-16. Only the encoding changes. */
static char *read_utf16(const char *path)
{
    size_t size = 0;
    g_autofree char *bytes = fs_read(path, JSON_MAX_BYTES, &size, NULL);

    /* In UTF-16 the first brace alone has a zero byte. */
    if (!bytes || strlen(bytes) == size)
        return NULL;
    for (const char *const *encoding = WORDS("UTF-16LE", "UTF-16BE"); *encoding; encoding++) {
        size_t length = size;
        g_autofree char *text = text_decode(bytes, &length, *encoding, NULL);
        g_autoptr(cJSON) content = text ? json_parse(text, length, path, NULL) : NULL;
        if (cJSON_IsObject(content))
            return g_steal_pointer(&text);
    }
    return NULL;
}

typedef struct {
    const char *path;
    char *text;
    struct stat status;
} Conversion;

static bool put_text(Fd fd, void *data, GError **err)
{
    const Conversion *file = data;

    return (fchmod(fd, file->status.st_mode & 0777) == 0 && fs_write_all(fd, file->text, strlen(file->text))) ||
           fail_errno(err, "cannot write %s", file->path);
}

static void convert(const char *dir, const char *name, GError **err)
{
    /* `update` writes a description under this lock, so it is read again. */
    G_GNUC_UNUSED g_auto(Fd) lock = text_after(name, ".cm/") ? fs_lock(dir, NULL) : -1;
    g_autofree char *path = fs_join(dir, name), *text = read_utf16(path);
    Conversion file = {.path = path, .text = text};

    /* A link may lead out of the repo, where a repair has no business. */
    if (lstat(path, &file.status) != 0 || !S_ISREG(file.status.st_mode))
        error_set(err, CKX_FAILED, "%s is a link; save the file that it leads to as UTF-8", path);
    else if (text)
        fs_write_from(path, put_text, &file, FS_DURABLE, err);
}

bool check_encoding(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name), *text = read_utf16(path);
    g_autoptr(GError) failure = NULL;

    if (!text)
        return true;

    Fault *fault = audit_report(audit, FAULT_REPAIRABLE, path, "is in UTF-16, and must be UTF-8");
    if (audit->repair) {
        convert(dir, name, &failure);
        fault_repaired(fault, failure);
    }
    return fault->repaired;
}

static bool is_readable(const char *path, GError **err)
{
    g_autoptr(cJSON) content = json_read_object(path, err);
    return content != NULL;
}

bool check_json_file(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GError) damage = NULL;

    if (!fs_exists(path) || is_readable(path, NULL))
        return true;
    if (check_encoding(audit, dir, name) && is_readable(path, &damage))
        return true;
    if (damage)
        audit_report_error(audit, FAULT_DAMAGED, path, damage);
    return false;
}
