#include "link/image.h"

#include <glib.h>
#include <link.h>
#include <string.h>

typedef struct {
    const guchar *bytes;
    size_t length;
} Image;

static bool holds(Image image, guint64 offset, guint64 length)
{
    return offset <= image.length && length <= image.length - offset;
}

/* A program or shared library of this machine's kind. */
static bool read_linked_header(Image image, ElfW(Ehdr) * header)
{
    if (!holds(image, 0, sizeof *header))
        return false;
    memcpy(header, image.bytes, sizeof *header);
    return !memcmp(header->e_ident, ELFMAG, SELFMAG) && header->e_ehsize == sizeof *header &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN) && header->e_shnum &&
           holds(image, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))) &&
           holds(image, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)));
}

char *image_digest(const char *path, ImageFacts *facts)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    Image image = {file ? (const guchar *)g_mapped_file_get_contents(file) : NULL,
                   file ? g_mapped_file_get_length(file) : 0};
    ElfW(Ehdr) header;

    if (!image.bytes || !read_linked_header(image, &header))
        return NULL;

    ImageFacts found = {.has_trailer =
                            image.length > header.e_shoff + header.e_shnum * sizeof(ElfW(Shdr))};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, image.bytes + header.e_phoff,
                      (gssize)(header.e_phnum * sizeof(ElfW(Phdr))));
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section;
        memcpy(&section, image.bytes + header.e_shoff + i * sizeof section, sizeof section);
        if (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOBITS)
            continue;
        if (!holds(image, section.sh_offset, section.sh_size))
            return NULL;
        found.size += (double)section.sh_size;
        if (section.sh_type != SHT_NOTE)
            g_checksum_update(sum, image.bytes + section.sh_offset, (gssize)section.sh_size);
    }
    if (facts)
        *facts = found;
    return g_strdup(g_checksum_get_string(sum));
}
