#include "base/hash.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/json_print.h"
#include "base/text.h"

char *hash_file(const char *path, GError **err)
{
    return hash_file_as(path, G_CHECKSUM_SHA256, err);
}

char *hash_file_as(const char *path, GChecksumType type, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GChecksum) sum = g_checksum_new(type);
    guchar buffer[65536];
    ssize_t got = -1;

    while (fd >= 0 && (got = read(fd, buffer, sizeof buffer)) > 0)
        g_checksum_update(sum, buffer, got);
    if (got < 0) {
        error_set_errno(err, "cannot read %s", path);
        return NULL;
    }
    return g_strdup(g_checksum_get_string(sum));
}

char *hash_json(const cJSON *node)
{
    g_autofree char *text = json_print(node, JSON_SORTED);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* Changes whenever the file does, even if its date is put back. */
static char *file_stamp(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return g_strdup("absent");
    return g_strdup_printf("%lld:%llu:%lld.%09ld", (long long)status.st_size,
                           (unsigned long long)status.st_ino, (long long)status.st_ctim.tv_sec,
                           (long)status.st_ctim.tv_nsec);
}

bool stamps_hold(const cJSON *stamps)
{
    JSON_EACH (stamp, stamps) {
        g_autofree char *now = stamp->string ? file_stamp(stamp->string) : NULL;
        if (!now || !text_equal(now, stamp->valuestring))
            return false;
    }
    return true;
}

void stamps_add(cJSON *stamps, const char *path)
{
    g_autofree char *stamp = file_stamp(path);
    json_set_text(stamps, path, stamp);
}

char *uid_random(void)
{
    return g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
}

char *uid_from_json(const cJSON *node)
{
    g_autofree char *digest = hash_json(node);
    return g_strndup(digest, UID_LENGTH);
}

bool is_uid(const char *name)
{
    return strlen(name) == UID_LENGTH && strspn(name, "0123456789abcdefABCDEF.") == UID_LENGTH;
}

bool is_sha256(const char *text)
{
    return strspn(text, "0123456789abcdef") == SHA256_DIGITS && !text[SHA256_DIGITS];
}
