#include "archive/zip_directory.h"

#include <string.h>
#include <unistd.h>

#include "archive/member.h"

/* Sizes and offsets from PKWARE's APPNOTE, sections 4.3.12 to 4.3.16. */
enum { END_SIZE = 22, END_DIRECTORY_BYTES = 12, LONGEST_COMMENT = 0xffff };
enum { END64_SIZE = 56, END64_DIRECTORY_BYTES = 40, LOCATOR_SIZE = 20 };
enum { HEADER_SIZE = 46, HEADER_LENGTHS = 28 };
enum { TAIL_SIZE = END64_SIZE + LOCATOR_SIZE + END_SIZE + LONGEST_COMMENT, BLOCK = 1 << 20 };

static guint64 little_endian(const guint8 *bytes, int count)
{
    guint64 value = 0;

    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

/* The directory lies just before its end records, whatever was put in front of the archive. */
static off_t find_directory(Fd fd, guint8 *tail)
{
    off_t base = MAX(0, lseek(fd, 0, SEEK_END) - TAIL_SIZE);
    ssize_t at = pread(fd, tail, TAIL_SIZE, base) - END_SIZE;

    while (at >= 0 && memcmp(tail + at, "PK\5\6", 4) != 0)
        at--;
    if (at < 0)
        return -1;

    guint64 bytes = little_endian(tail + at + END_DIRECTORY_BYTES, 4);
    ssize_t wide = at - LOCATOR_SIZE - END64_SIZE;
    if (wide >= 0 && memcmp(tail + wide, "PK\6\6", 4) == 0) {
        at = wide;
        bytes = little_endian(tail + at + END64_DIRECTORY_BYTES, 8);
    }
    return bytes <= (guint64)(base + at) ? base + at - (off_t)bytes : -1;
}

/* The headers are counted, because older tools let the stated number wrap at 65,536. */
bool zip_check_directory(Fd fd, GError **err)
{
    g_autofree guint8 *block = g_malloc(BLOCK);
    off_t offset = find_directory(fd, block);
    ArchiveSize listed = {0};

    for (ssize_t got; offset >= 0 && (got = pread(fd, block, BLOCK, offset)) >= HEADER_SIZE;) {
        ssize_t at = 0;
        while (at + HEADER_SIZE <= got) {
            const guint8 *lengths = block + at + HEADER_LENGTHS;
            if (memcmp(block + at, "PK\1\2", 4) != 0)
                return true;
            if (!archive_size_add(&listed, 0, err))
                return false;
            at +=
                HEADER_SIZE + (ssize_t)(little_endian(lengths, 2) + little_endian(lengths + 2, 2) +
                                        little_endian(lengths + 4, 2));
        }
        offset += at;
    }
    return true;
}
