#include "redact/pieces.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/interrupt.h"

#define PIECE_BYTES ((size_t)1 << 20)
/* A search also sees this much of the next piece, for a key that has several lines. */
#define AHEAD_BYTES ((size_t)16 << 10)

typedef struct {
    TextFilter *const *filters;
    const FileSet *files;
    bool binary;
    bool done; /* what was looked for has been found, and no more is read */
    GChecksum *before, *after;
    guint64 length;
} Walk;

/* The piece is followed by `ahead` bytes that it may read, and one that it may write. */
typedef bool Visitor(Walk *walk, Text piece, size_t ahead, GError **err);

/* After a line if it can be, and otherwise after a byte that is unlikely to be in a name or path.
 */
static size_t end_of_piece(const char *data)
{
    static const char ends[] = "\n\0\t\",; ";

    for (size_t i = 0; i + 1 < sizeof ends; i++) {
        const char *last = memrchr(data + PIECE_BYTES / 2, ends[i], PIECE_BYTES / 2);
        if (last)
            return last + 1 - data;
    }
    return PIECE_BYTES;
}

static gssize read_at(Fd fd, char *data, size_t most, off_t offset)
{
    size_t length = 0;

    for (ssize_t got; length < most; length += got) {
        got = pread(fd, data + length, most - length, offset + (off_t)length);
        if (got <= 0)
            return got ? -1 : (gssize)length;
    }
    return (gssize)length;
}

static bool walk_pieces(LargeFile file, Visitor *visit, Walk *walk, GError **err)
{
    g_auto(Fd) fd = open(file.path, O_RDONLY | O_CLOEXEC);
    g_autofree char *data = g_malloc(PIECE_BYTES + AHEAD_BYTES + 1);

    walk->done = false;
    for (off_t offset = 0; !walk->done;) {
        gssize got = fd < 0 ? -1 : read_at(fd, data, PIECE_BYTES + AHEAD_BYTES, offset);
        if (got <= 0)
            return got == 0 || fail_errno(err, "cannot read %s", file.path);

        size_t length = (size_t)got > PIECE_BYTES ? end_of_piece(data) : (size_t)got;
        if (!visit(walk, (Text){file.role, data, length}, MIN(got - length, AHEAD_BYTES), err) ||
            !interrupt_check(err))
            return false;
        offset += (off_t)length;
    }
    return true;
}

GBytes *pieces_start(LargeFile file, GError **err)
{
    g_auto(Fd) fd = open(file.path, O_RDONLY | O_CLOEXEC);
    g_autofree char *data = g_malloc(PIECE_BYTES);
    gssize got = fd < 0 ? -1 : read_at(fd, data, PIECE_BYTES, 0);

    if (got >= 0)
        return g_bytes_new_take(g_steal_pointer(&data), got);
    error_set_errno(err, "cannot read %s", file.path);
    return NULL;
}

static bool learn(Walk *walk, Text piece, G_GNUC_UNUSED size_t ahead, G_GNUC_UNUSED GError **err)
{
    filters_learn(walk->filters, piece);
    return true;
}

bool pieces_learn(LargeFile file, TextFilter *const *filters, GError **err)
{
    return walk_pieces(file, learn, &(Walk){.filters = filters}, err);
}

static bool find(Walk *walk, Text piece, size_t ahead, G_GNUC_UNUSED GError **err)
{
    piece.length += ahead;
    walk->done = walk->filters[0]->finds(walk->filters[0], piece);
    return true;
}

bool pieces_find(LargeFile file, TextFilter *filter, bool *found, GError **err)
{
    Walk walk = {.filters = &filter};
    bool read = walk_pieces(file, find, &walk, err);

    *found = walk.done;
    return read;
}

static bool find_nul(Walk *walk, Text piece, G_GNUC_UNUSED size_t ahead, G_GNUC_UNUSED GError **err)
{
    walk->done = walk->binary = memchr(piece.data, '\0', piece.length) != NULL;
    return true;
}

/* A filter keeps the length of what has a NUL, so each piece of a binary file is given one. */
static GString *filter_piece(const Walk *walk, Text piece)
{
    ((char *)piece.data)[piece.length] = '\0';
    piece.length += walk->binary;

    GString *changed = filters_apply(walk->filters, piece);
    return changed ? g_string_truncate(changed, changed->len - walk->binary) : NULL;
}

static bool find_change(Walk *walk, Text piece, G_GNUC_UNUSED size_t ahead,
                        G_GNUC_UNUSED GError **err)
{
    g_autoptr(GString) changed = filter_piece(walk, piece);

    walk->done = changed != NULL;
    return true;
}

static bool pass_on(Walk *walk, Text piece, G_GNUC_UNUSED size_t ahead, GError **err)
{
    g_autoptr(GString) changed = filter_piece(walk, piece);
    Text new = changed ? (Text){piece.role, changed->str, changed->len} : piece;

    g_checksum_update(walk->before, (const guchar *)piece.data, (gssize)piece.length);
    g_checksum_update(walk->after, (const guchar *)new.data, (gssize) new.length);
    walk->length += new.length;
    return walk->files->append(new.data, new.length, walk->files->data, err);
}

bool pieces_apply(LargeFile file, TextFilter *const *filters, const FileSet *files,
                  PiecesChange *change, GError **err)
{
    g_autoptr(GChecksum) before = g_checksum_new(G_CHECKSUM_SHA256),
                         after = g_checksum_new(G_CHECKSUM_SHA256);
    Walk walk = {filters, files, .before = before, .after = after};

    if (!walk_pieces(file, find_nul, &walk, err) || !walk_pieces(file, find_change, &walk, err))
        return false;
    if (!walk.done)
        return true;
    if (!walk_pieces(file, pass_on, &walk, err))
        return false;
    *change = (PiecesChange){g_strdup(g_checksum_get_string(before)),
                             g_strdup(g_checksum_get_string(after)), walk.length};
    return true;
}
