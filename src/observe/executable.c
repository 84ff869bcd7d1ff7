#include "observe/executable.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "observe/strings.h"

#define MOST_SEGMENTS 24
#define MOST_DYNAMIC_ENTRIES 96

typedef struct {
    int fd;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    long count;
} Elf;

static long read_at(int fd, void *to, size_t size, uint64_t offset)
{
    long got =
        syscall(SYS_lseek, fd, (long)offset, SEEK_SET) < 0 ? 0 : syscall(SYS_read, fd, to, size);
    return got > 0 ? got : 0;
}

static void read_text(int fd, char *to, size_t room, uint64_t offset)
{
    to[read_at(fd, to, room - 1, offset)] = '\0';
}

static void read_first_library(const Elf *elf, const ElfW(Phdr) * dynamic, Executable *executable)
{
    ElfW(Dyn) entries[MOST_DYNAMIC_ENTRIES];
    long count =
        read_at(elf->fd, entries, sizeof entries, dynamic->p_offset) / (long)sizeof *entries;
    uint64_t names = 0, first = 0;

    for (long i = 0; i < count && entries[i].d_tag != DT_NULL; i++) {
        names = entries[i].d_tag == DT_STRTAB ? entries[i].d_un.d_ptr : names;
        first = entries[i].d_tag == DT_NEEDED && !first ? entries[i].d_un.d_val : first;
    }
    for (const ElfW(Phdr) *at = elf->segments; first && at < elf->segments + elf->count; at++) {
        if (at->p_type == PT_LOAD && names >= at->p_vaddr && names - at->p_vaddr < at->p_filesz)
            read_text(elf->fd, executable->first_library, sizeof executable->first_library,
                      at->p_offset + names - at->p_vaddr + first);
    }
}

static bool has_go_note(const Elf *elf, const ElfW(Phdr) * segment)
{
    uint32_t words[64];
    long count = read_at(elf->fd, words, sizeof words, segment->p_offset) / 4;

    /* The size of the owner's name comes three words before it. */
    for (long i = 3; i < count && (uint64_t)i * 4 < segment->p_filesz; i++) {
        if (words[i - 3] == 4 && string_equal((char *)&words[i], "Go"))
            return true;
    }
    return false;
}

static void read_elf(int fd, const ElfW(Ehdr) * header, Executable *executable)
{
    Elf elf;

    executable->kind = EXECUTABLE_ELF;
    if (header->e_ident[EI_CLASS] != (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32))
        return;
    executable->machine = header->e_machine;
    elf.fd = fd;
    elf.count = read_at(fd, elf.segments, sizeof elf.segments, header->e_phoff) /
                (long)sizeof *elf.segments;
    elf.count = elf.count < header->e_phnum ? elf.count : header->e_phnum;
    for (const ElfW(Phdr) *at = elf.segments; at < elf.segments + elf.count; at++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): read_at filled it. */
        if (at->p_type == PT_INTERP)
            read_text(fd, executable->interpreter, sizeof executable->interpreter, at->p_offset);
        else if (at->p_type == PT_DYNAMIC)
            read_first_library(&elf, at, executable);
        else if (at->p_type == PT_NOTE && has_go_note(&elf, at))
            executable->is_go = true;
    }
}

static void read_script(const char *line, Executable *executable)
{
    char *to = executable->interpreter;

    while (*line == ' ' || *line == '\t')
        line++;
    while (*line && *line != ' ' && *line != '\t' && *line != '\n')
        *to++ = *line++;
    *to = '\0';
    executable->kind = EXECUTABLE_SCRIPT;
}

static bool is_privileged(const char *path, const struct statx *status)
{
    uid_t user = geteuid();

    return (status->stx_mode & S_ISUID && status->stx_uid != user) ||
           (status->stx_mode & S_ISGID && status->stx_gid != getegid()) ||
           (user && syscall(SYS_getxattr, path, "security.capability", NULL, 0) > 0);
}

bool executable_exists(const char *path)
{
    struct statx status;

    return syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0 &&
           (syscall(SYS_statx, AT_FDCWD, path, 0, STATX_TYPE, &status) != 0 ||
            S_ISREG(status.stx_mode));
}

void executable_read(const char *path, Executable *executable)
{
    struct statx status;
    union {
        ElfW(Ehdr) elf;
        char text[sizeof executable->interpreter];
    } start;

    executable->kind = EXECUTABLE_NONE;
    executable->machine = executable->is_go = false;
    *executable->interpreter = *executable->first_library = '\0';
    if (syscall(SYS_faccessat, AT_FDCWD, path, X_OK) != 0)
        return;
    executable->kind = EXECUTABLE_UNREADABLE;
    if (syscall(SYS_statx, AT_FDCWD, path, 0, STATX_BASIC_STATS, &status) != 0)
        return;
    if (!S_ISREG(status.stx_mode) || is_privileged(path, &status)) {
        executable->kind = S_ISREG(status.stx_mode) ? EXECUTABLE_PRIVILEGED : EXECUTABLE_NONE;
        return;
    }

    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_CLOEXEC | O_LARGEFILE);
    if (fd < 0)
        return;

    long got = read_at(fd, start.text, sizeof start.text - 1, 0);
    start.text[got] = '\0';
    executable->kind = EXECUTABLE_NONE;
    if (string_after(start.text, "#!"))
        read_script(start.text + 2, executable);
    else if (got >= (long)sizeof start.elf && string_after(start.text, ELFMAG))
        read_elf(fd, &start.elf, executable);
    syscall(SYS_close, fd);
}
