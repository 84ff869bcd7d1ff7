/* ckx-link LINKER ARGUMENT...: keeps the link that has just been made. See link/ld.sh. */
#include <ar.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/words.h"
#include "link/arguments.h"
#include "link/kept.h"

#define GCC_OPTIONS "COLLECT_GCC_OPTIONS"
#define THIN_MAGIC "!<thin>\n"
#define LONGEST_THIN_ARCHIVE ((size_t)256 << 20)

typedef struct {
    const char *store, *link, *cwd;
} Keeper;

static bool keep_file(const Keeper *keeper, const char *path, GError **err);

/* A thin archive only names its members, in its table of long names. */
static bool keep_members(const Keeper *keeper, const char *archive, GError **err)
{
    char magic[SARMAG];
    g_auto(Fd) fd = open(archive, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    bool thin = read(fd, magic, SARMAG) == SARMAG && !memcmp(magic, THIN_MAGIC, SARMAG);
    g_autofree char *bytes = thin ? fs_read(archive, LONGEST_THIN_ARCHIVE, &length, NULL) : NULL;
    g_autofree char *dir = g_path_get_dirname(archive);
    const char *header = bytes ? memmem(bytes, length, "//              ", 16) : NULL;

    if (!header || (size_t)(header - bytes) + sizeof(struct ar_hdr) > length)
        return true;

    g_auto(GStrv) names = g_strsplit(header + sizeof(struct ar_hdr), "/\n", -1);
    WORDS_EACH (name, names) {
        g_autofree char *member = g_canonicalize_filename(name, dir);
        if (!keep_file(keeper, member, err))
            return false;
    }
    return true;
}

/* Many links read the same library, so they share one copy of it. */
static bool keep_file(const Keeper *keeper, const char *path, GError **err)
{
    g_autofree char *plain = g_canonicalize_filename(path, keeper->cwd);
    g_autofree char *copy = link_copy_of(keeper->link, plain), *dir = g_path_get_dirname(copy);
    struct stat status;

    if ((g_path_is_absolute(path) && is_system_path(plain)) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || fs_exists(copy))
        return true;

    g_autofree char *stamp = g_strdup_printf(
        "%s %llu %lld %lld.%ld", plain, (unsigned long long)status.st_ino,
        (long long)status.st_size, (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, stamp, -1);
    g_autofree char *inputs = fs_join(keeper->store, "inputs"), *shared = fs_join(inputs, name);
    if (!fs_make_dirs(dir, err) || !fs_make_dirs(inputs, err) ||
        (link(shared, copy) != 0 && !fs_copy_file(path, copy, err)))
        return false;
    (void)!link(copy, shared);
    return keep_members(keeper, plain, err);
}

static bool keep_library(const Keeper *keeper, GStrv arguments, const char *name, GError **err)
{
    WORDS_EACH (argument, arguments) {
        const char *dir = text_after(argument, "-L");
        WORDS_EACH (extension, dir ? WORDS("so", "a") : NULL) {
            g_autofree char *path = *name == ':'
                                        ? fs_join(dir, name + 1)
                                        : g_strdup_printf("%s/lib%s.%s", dir, name, extension);
            if (!keep_file(keeper, path, err))
                return false;
        }
    }
    return true;
}

static bool keep_inputs(const Keeper *keeper, GStrv arguments, GError **err)
{
    g_autofree char *cwd = link_copy_of(keeper->link, keeper->cwd);

    WORDS_EACH (argument, arguments) {
        const char *library = text_after(argument, "-l"), *path = path_in_argument(argument);
        if (library ? !keep_library(keeper, arguments, library, err)
                    : path && !keep_file(keeper, path, err))
            return false;
    }
    return fs_make_dirs(cwd, err);
}

/* A link has no use for them, and they may hold secrets. */
static char *without_macros(const char *options)
{
    g_auto(GStrv) words = NULL;
    GString *kept = g_string_new(NULL);

    g_shell_parse_argv(options, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        /* As gcc quotes them. */
        g_autofree char *quoted = g_shell_quote(*word);
        if (text_equal(*word, "-D") && word[1])
            word++;
        else if (!text_after(*word, "-D") && !text_after(*word, "-Wp,"))
            g_string_append_printf(kept, "%s%s", kept->len ? " " : "", quoted);
    }
    return g_string_free(kept, false);
}

/* What the linker reads, and its plug-in for link-time optimisation. */
static GStrv linker_variables(void)
{
    GStrv variables = g_new0(char *, 1);

    WORDS_EACH (name, WORDS("PATH", "LD_RUN_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH",
                            "COMPILER_PATH", "GCC_EXEC_PREFIX", "COLLECT_GCC", "COLLECT_AS_OPTIONS",
                            "COLLECT_LTO_WRAPPER", "TMPDIR"))
        if (g_getenv(name))
            words_add_format(&variables, "%s=%s", name, g_getenv(name));
    if (g_getenv(GCC_OPTIONS)) {
        g_autofree char *options = without_macros(g_getenv(GCC_OPTIONS));
        words_add_format(&variables, GCC_OPTIONS "=%s", options);
    }
    return variables;
}

static bool keep_link(const char *store, const char *const *command, GError **err)
{
    g_autoptr(KeptLink) kept = kept_link_new();
    g_autofree char *output = NULL;

    kept->argv = link_arguments(command, &output);

    g_autofree char *name = fs_is_file(output) ? link_name(output) : NULL;
    if (!name)
        return true;

    g_autoptr(Scratch) draft = fs_make_dirs(store, err) ? scratch_new(store, err) : NULL;
    if (!draft)
        return false;

    g_autofree char *link = fs_join(draft, name), *final = fs_join(store, name);
    kept->cwd = fs_real_path(".");
    kept->environment = linker_variables();
    kept->size = fs_size(output);
    return kept->cwd && keep_inputs(&(Keeper){store, link, kept->cwd}, kept->argv + 1, err) &&
           link_save(link, kept, err) && (rename(link, final) == 0 || fs_is_dir(final));
}

int main(int argc, char **argv)
{
    const char *store = g_getenv(LINK_STORE_VARIABLE);

    if (argc < 2 || text_is_empty(store)) {
        fputs("ckx-link is started by ckx, not by hand\n", stderr);
        return CKX_USAGE;
    }
    return keep_link(store, AS_WORDS(argv + 1), NULL) ? CKX_OK : CKX_FAILED;
}
