#include "import/gzip.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

#define PIECE_BYTES 65536

typedef struct {
    void *(*open)(int fd, const char *mode);
    int (*read)(void *file, void *buffer, unsigned length);
    int (*close)(void *file);
} Zlib;

/* Loaded only here, so that no other command waits for it as it starts. */
static bool load_zlib(Zlib *zlib, GError **err)
{
    void *library = dlopen("libz.so.1", RTLD_NOW);

    if (library) {
        *(void **)&zlib->open = dlsym(library, "gzdopen");
        *(void **)&zlib->read = dlsym(library, "gzread");
        *(void **)&zlib->close = dlsym(library, "gzclose");
    }
    return (zlib->open && zlib->read && zlib->close) ||
           fail(err, "it is compressed, and zlib is not installed; unpack it first");
}

/* The bytes may have come through a pipe, which cannot be read again. */
static void *open_bytes(const Zlib *zlib, const char *bytes, size_t length, GError **err)
{
    int fd = memfd_create("gzip", MFD_CLOEXEC);
    void *file =
        fd >= 0 && pwrite(fd, bytes, length, 0) == (ssize_t)length ? zlib->open(fd, "rb") : NULL;

    if (!file)
        error_set_errno(err, "cannot unpack it");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

bool gzip_recognise(const char *bytes)
{
    return text_after(bytes, "\x1f\x8b") != NULL;
}

bool gzip_unpack(char **bytes, size_t *length, size_t limit, GError **err)
{
    Zlib zlib = {0};
    void *file = load_zlib(&zlib, err) ? open_bytes(&zlib, *bytes, *length, err) : NULL;

    if (!file)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    int count = 0;
    while (text->len <= limit && (count = zlib.read(file, piece, PIECE_BYTES)) > 0)
        g_string_append_len(text, piece, count);

    bool whole = zlib.close(file) == 0 && count == 0;
    if (text->len > limit)
        return fail(err, "unpacked, it is larger than %zu MiB, which is the limit", limit >> 20);
    if (!whole)
        return fail(err, "it is compressed, and is damaged or cut short");
    g_free(*bytes);
    *length = text->len;
    *bytes = g_string_free(g_steal_pointer(&text), false);
    return true;
}

GString *gzip_read_head(const char *path, size_t bytes)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autofree char *head = g_malloc0(bytes + 1);
    ssize_t length = fd < 0 ? -1 : pread(fd, head, bytes, 0);
    Zlib zlib = {0};

    if (gzip_recognise(head)) {
        void *file = load_zlib(&zlib, NULL) ? zlib.open(fd, "rb") : NULL;
        if (!file)
            return NULL;
        fd_steal(&fd);
        length = zlib.read(file, head, (unsigned)bytes);
        zlib.close(file);
    }
    return length < 0 ? NULL : g_string_new_len(head, length);
}
