#include "machine/installed.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"

#define METADATA_MAX_BYTES ((size_t)256 << 20)
#define TEXT_MAX_BYTES 4096

/* In nanoseconds; 0 unless it is a regular file. */
static gint64 modified_at(const char *path)
{
    const gint64 second = 1000000000;
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return CLAMP(status.st_mtim.tv_sec, 0, G_MAXINT64 / second - 1) * second +
           status.st_mtim.tv_nsec;
}

Installed *installed_new(Origin origin, const char *name, const char *version, const char *record)
{
    Installed *package = g_new0(Installed, 1);

    package->software = software_new();
    package->software->origin = origin;
    package->software->name = metadata_text(name);
    package->software->version = metadata_text(version);
    package->record = g_strdup(record);
    package->time = modified_at(record);
    package->digest_type = G_CHECKSUM_SHA256;
    package->digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return package;
}

void installed_free(Installed *package)
{
    if (!package)
        return;
    software_free(package->software);
    g_free(package->record);
    g_hash_table_unref(package->digests);
    g_free(package);
}

InstalledFile *installed_file_new(Installed *package, const char *name)
{
    size_t size = strlen(name) + 1;
    InstalledFile *file = g_malloc(sizeof *file + size);

    file->package = package;
    memcpy(file->name, name, size);
    return file;
}

bool installed_file_is_edited(const InstalledFile *file, const char *path)
{
    Installed *package = file->package;

    if (modified_at(path) <= package->time)
        return false;
    if (package->read_digests)
        package->read_digests(package);
    package->read_digests = NULL;

    const char *recorded = g_hash_table_lookup(package->digests, file->name);
    g_autofree char *now = recorded ? hash_file_as(path, package->digest_type, NULL) : NULL;
    return !now || g_ascii_strcasecmp(now, recorded) != 0;
}

char *metadata_read(const char *path, size_t *length)
{
    return fs_is_file(path) ? fs_read(path, METADATA_MAX_BYTES, length, NULL) : NULL;
}

char *metadata_next_line(char **rest)
{
    char *line = *rest;

    if (text_is_empty(line))
        return NULL;

    char *end = line + strcspn(line, "\n");
    *rest = *end ? end + 1 : end;
    end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
    return line;
}

char *metadata_text(const char *text)
{
    g_autofree char *start = text ? g_strndup(text, strnlen(text, TEXT_MAX_BYTES)) : NULL;

    return start && *g_strstrip(start) ? text_printable(start, false) : NULL;
}
