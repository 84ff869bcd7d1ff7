#include "link/image.h"

#include <ar.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "stats/places.h"

#define LONGEST_PREFIX 32

typedef struct {
    const guchar *bytes;
    size_t length;
} Image;

static bool holds(Image image, guint64 offset, guint64 length)
{
    return offset <= image.length && length <= image.length - offset;
}

/* Of this machine's kind. */
static bool read_header(Image image, ElfW(Ehdr) * header)
{
    if (!holds(image, 0, sizeof *header))
        return false;
    memcpy(header, image.bytes, sizeof *header);
    return !memcmp(header->e_ident, ELFMAG, SELFMAG) && header->e_ehsize == sizeof *header &&
           header->e_shnum && holds(image, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))) &&
           holds(image, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)));
}

static ElfW(Shdr) section_at(Image image, const ElfW(Ehdr) * header, size_t index)
{
    ElfW(Shdr) section = {0};

    if (index < header->e_shnum)
        memcpy(&section, image.bytes + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

static bool names_loader(Image image, const ElfW(Ehdr) * header)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        memcpy(&segment, image.bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

char *image_digest(const char *path, ImageFacts *facts)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    Image image = {file ? (const guchar *)g_mapped_file_get_contents(file) : NULL,
                   file ? g_mapped_file_get_length(file) : 0};
    ElfW(Ehdr) header;

    if (!image.bytes || !read_header(image, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return NULL;

    ImageFacts found = {.is_library = header.e_type == ET_DYN && !names_loader(image, &header),
                        .has_trailer =
                            image.length > header.e_shoff + header.e_shnum * sizeof(ElfW(Shdr))};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, image.bytes + header.e_phoff,
                      (gssize)(header.e_phnum * sizeof(ElfW(Phdr))));
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section = section_at(image, &header, i);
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

/* Of ordinary code, which a layout keeps in the order that its object has. */
static bool is_plain_text(Image image, const ElfW(Ehdr) * header, ElfW(Shdr) section)
{
    ElfW(Shdr) names = section_at(image, header, header->e_shstrndx);
    bool readable = holds(image, names.sh_offset, names.sh_size) && section.sh_name < names.sh_size;
    g_autofree char *name =
        readable && section.sh_flags & SHF_EXECINSTR
            ? g_strndup((const char *)image.bytes + names.sh_offset + section.sh_name,
                        MIN(names.sh_size - section.sh_name, LONGEST_PREFIX))
            : NULL;

    return name && g_regex_match_simple("^\\.text(?!\\.(unlikely|split|startup|hot)\\b)", name,
                                        G_REGEX_RAW, 0);
}

static size_t first_aligned_section(Image image, const ElfW(Ehdr) * header)
{
    size_t index = 0;

    while (index < header->e_shnum &&
           !(section_at(image, header, index).sh_addralign >= LINE_BYTES &&
             is_plain_text(image, header, section_at(image, header, index))))
        index++;
    return index;
}

static bool sum_pinned_sections(Image image, GChecksum *sum)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) table = {0};
    bool any = false;

    if (!read_header(image, &header) || header.e_type != ET_REL)
        return false;
    for (size_t i = 0; i < header.e_shnum && table.sh_type != SHT_SYMTAB; i++)
        table = section_at(image, &header, i);
    if (table.sh_type != SHT_SYMTAB || !holds(image, table.sh_offset, table.sh_size))
        return false;

    size_t aligned = first_aligned_section(image, &header);
    g_autofree bool *summed = g_new0(bool, header.e_shnum);
    for (size_t i = 0; i < table.sh_size / sizeof(ElfW(Sym)); i++) {
        ElfW(Sym) symbol;
        memcpy(&symbol, image.bytes + table.sh_offset + i * sizeof symbol, sizeof symbol);

        ElfW(Shdr) section = section_at(image, &header, symbol.st_shndx);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= header.e_shnum ||
            summed[symbol.st_shndx] || !holds(image, section.sh_offset, section.sh_size))
            continue;
        /* With a section for each function, an aligned one holds those that follow it. */
        if (section.sh_addralign >= LINE_BYTES
                ? symbol.st_value % LINE_BYTES == 0
                : symbol.st_shndx < aligned || !is_plain_text(image, &header, section))
            continue;
        g_checksum_update(sum, image.bytes + section.sh_offset, (gssize)section.sh_size);
        any = summed[symbol.st_shndx] = true;
    }
    return any;
}

bool sum_pinned_code(const void *bytes, size_t length, GChecksum *sum)
{
    Image file = {bytes, length};
    bool any = false;

    if (!holds(file, 0, SARMAG) || memcmp(bytes, ARMAG, SARMAG) != 0)
        return sum_pinned_sections(file, sum);
    for (guint64 at = SARMAG; holds(file, at, sizeof(struct ar_hdr));) {
        const struct ar_hdr *member = (const void *)(file.bytes + at);
        g_autofree char *digits = g_strndup(member->ar_size, sizeof member->ar_size);
        guint64 size = strtoull(digits, NULL, 10);
        at += sizeof *member;
        if (!holds(file, at, size))
            break;
        any |= sum_pinned_sections((Image){file.bytes + at, size}, sum);
        at += size + size % 2;
    }
    return any;
}
