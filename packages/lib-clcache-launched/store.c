#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "CLCACHE1"
#define SUFFIX ".clbin"

enum { BINARY_LIMIT = 1 << 30 };

typedef struct {
    char magic[sizeof MAGIC - 1];
    ClcacheDigest key, checksum;
} Header;

static Header make_header(const ClcacheDigest *key, const unsigned char *binary, size_t size)
{
    ClcacheSha256 hash = clcache_sha256_start();

    clcache_sha256_add(&hash, binary, size);
    Header header = {.key = *key, .checksum = clcache_sha256_finish(&hash)};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    return header;
}

/* ViennaCL appends the name as it is. So do we, unless that would miss a directory by its slash. */
char *clcache_store_path(const char *place, const ClcacheDigest *key)
{
    struct stat status;
    size_t length = strlen(place);
    bool slash = place[length - 1] != '/' && stat(place, &status) == 0 && S_ISDIR(status.st_mode);
    char *path = malloc(length + 1 + 2 * sizeof key->bytes + sizeof SUFFIX);
    if (!path)
        return NULL;

    char *end = path + sprintf(path, "%s%s", place, slash ? "/" : "");
    for (size_t i = 0; i < sizeof key->bytes; i++)
        end += sprintf(end, "%02x", key->bytes[i]);
    memcpy(end, SUFFIX, sizeof SUFFIX);
    return path;
}

static bool read_all(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(fd, (char *)data + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* Drivers crash on damaged binaries, so none reaches them unchecked. */
static unsigned char *read_entry(int fd, const ClcacheDigest *key, size_t *size)
{
    struct stat status;
    Header found;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > BINARY_LIMIT ||
        status.st_size <= (off_t)sizeof found || !read_all(fd, &found, sizeof found))
        return NULL;
    *size = (size_t)status.st_size - sizeof found;

    unsigned char *binary = malloc(*size);
    if (binary && read_all(fd, binary, *size)) {
        Header expected = make_header(key, binary, *size);
        if (memcmp(&found, &expected, sizeof found) == 0)
            return binary;
    }
    free(binary);
    return NULL;
}

unsigned char *clcache_store_load(const char *path, const ClcacheDigest *key, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;

    unsigned char *binary = read_entry(fd, key, size);
    close(fd);
    return binary;
}

/* A failure shows when the file is created. */
static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Not mkstemp, whose mode would keep other users out of a shared cache. */
static FILE *create_draft(const char *path, char *draft, size_t size)
{
    for (unsigned serial = 0;; serial++) {
        snprintf(draft, size, "%s.%ld-%u.tmp", path, (long)getpid(), serial);
        if (serial == 0)
            make_parents(draft);
        FILE *file = fopen(draft, "wbxe");
        if (file || errno != EEXIST)
            return file;
    }
}

/* No fsync: the checksum catches an entry that a power cut has left incomplete. */
void clcache_store_save(const char *path, const ClcacheDigest *key, const unsigned char *binary,
                        size_t size)
{
    Header header = make_header(key, binary, size);
    size_t draft_size = strlen(path) + 48;
    char *draft = malloc(draft_size);
    FILE *file = draft ? create_draft(path, draft, draft_size) : NULL;

    bool ok = file && fwrite(&header, sizeof header, 1, file) && fwrite(binary, size, 1, file);
    if (file && fclose(file) != 0)
        ok = false;
    if (!ok || rename(draft, path) != 0) {
        clcache_store_warn(path, strerror(errno));
        if (file)
            unlink(draft);
    }
    free(draft);
}

void clcache_store_warn(const char *path, const char *cause)
{
    fprintf(stderr, "clcache: cannot save %s: %s\n", path, cause);
}
