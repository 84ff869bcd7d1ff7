#include "link/relink.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/launcher.h"
#include "base/words.h"
#include "link/arguments.h"
#include "link/image.h"
#include "link/script.h"

#define LONGEST_TRACE ((size_t)64 << 20)
#define RESOLUTION_OPTION "-plugin-opt=-fresolution="

struct Relinker {
    char *cwd;
    GStrv argv, environment, inputs;
};

void relinker_free(Relinker *relinker)
{
    if (!relinker)
        return;
    g_free(relinker->cwd);
    g_strfreev(relinker->argv);
    g_strfreev(relinker->environment);
    g_strfreev(relinker->inputs);
    g_free(relinker);
}

/*
 * The linker runs in the copy of its folder, so only absolute paths need to change. One of a shared
 * library stays if it can, since the output may name it.
 */
static void add_argument(GPtrArray *argv, const char *link, const char *argument)
{
    const char *dir = text_after(argument, "-L"), *path = dir ? dir : path_in_argument(argument);
    g_autofree char *copy = path && g_path_is_absolute(path) ? link_copy_of(link, path) : NULL;
    bool copied = copy && (dir ? fs_is_dir(copy) : fs_is_file(copy));

    if (copied && (dir || !strstr(fs_last_part(path), ".so") || !fs_exists(path)))
        g_ptr_array_add(argv, g_strdup_printf("%.*s%s", (int)(path - argument), argument, copy));
    else
        g_ptr_array_add(argv, g_strdup(argument));
    if (copied && dir)
        g_ptr_array_add(argv, g_strdup(argument));
}

/* A relative path such as a/../b.o needs its folders, whether or not they hold an input. */
static void make_way(const char *cwd, const char *argument)
{
    const char *path = text_after(argument, "-L") ? argument + 2 : path_in_argument(argument);
    const char *up = path && !g_path_is_absolute(path) ? g_strrstr(path, "/..") : NULL;
    g_autofree char *way = up ? g_strdup_printf("%s/%.*s", cwd, (int)(up - path), path) : NULL;

    if (way && !text_after(path, ".."))
        g_mkdir_with_parents(way, 0777);
}

/* Its messages are left in OUTPUT.log. */
static bool run_linker(const Relinker *relinker, const char *const *options, const char *output,
                       GError **err)
{
    g_autofree char *log = g_strconcat(output, ".log", NULL),
                    *resolution = g_strconcat(RESOLUTION_OPTION, output, ".res", NULL);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();

    WORDS_EACH (argument, relinker->argv)
        g_ptr_array_add(argv, text_after(argument, RESOLUTION_OPTION) ? resolution : argument);
    WORDS_EACH (option, options)
        g_ptr_array_add(argv, option);
    WORDS_EACH (option, WORDS("-o", output))
        g_ptr_array_add(argv, option);
    g_ptr_array_add(argv, NULL);

    Job job = {.argv = AS_WORDS(argv->pdata),
               .environment = AS_WORDS(relinker->environment),
               .dir = relinker->cwd,
               .out = log};
    return launch_step(&job, "linking it again", err);
}

static void follow_moves(GStrv argv, const cJSON *moved)
{
    for (char **argument = argv; *argument; argument++) {
        JSON_EACH (move, moved) {
            if (!text_after(*argument, "-rpath=") &&
                !(text_after(*argument, move->string) && strstr(fs_last_part(*argument), ".so")))
                continue;
            text_replace(argument, move->string, move->valuestring);
        }
    }
}

Relinker *relinker_new(const char *link, const char *dir, const cJSON *moved, GError **err)
{
    g_autoptr(KeptLink) kept = link_load(link, err);
    const char *ordering = kept ? ordering_option(kept->argv) : NULL;

    if (ordering)
        error_set(err, CKX_FAILED, "its link places the code itself, with %.*s",
                  ordering[1] == 'T' ? 2 : (int)strcspn(ordering, "="), ordering);
    if (!kept || ordering)
        return NULL;

    g_autoptr(Relinker) relinker = g_new0(Relinker, 1);
    GPtrArray *argv = g_ptr_array_new();
    relinker->cwd = link_copy_of(link, kept->cwd);
    relinker->environment = g_steal_pointer(&kept->environment);
    g_ptr_array_add(argv, g_canonicalize_filename(kept->argv[0], kept->cwd));
    WORDS_EACH (argument, kept->argv + 1) {
        add_argument(argv, link, argument);
        make_way(relinker->cwd, argument);
    }
    g_ptr_array_add(argv, NULL);
    relinker->argv = (GStrv)g_ptr_array_free(argv, false);

    g_autofree char *output = fs_join(dir, "check"), *log = g_strconcat(output, ".log", NULL);
    if (!run_linker(relinker, WORDS("-t", "-t"), output, NULL)) {
        /* The libraries that its libraries need may be gone, and the first link has checked them.
         */
        words_add(&relinker->argv, "--allow-shlib-undefined");
        if (!run_linker(relinker, WORDS("-t", "-t"), output, err))
            return NULL;
    }

    g_autofree char *code = image_digest(output, NULL),
                    *trace = fs_read(log, LONGEST_TRACE, NULL, NULL);
    fs_remove_tree(output, NULL);
    if (!code || strncmp(code, fs_last_part(link), UID_LENGTH) != 0) {
        error_set(err, CKX_FAILED, "linking it again gave other code");
        return NULL;
    }
    follow_moves(relinker->argv, moved);
    relinker->inputs = layout_inputs(trace);
    return g_steal_pointer(&relinker);
}

bool relinker_link(const Relinker *relinker, uint64_t seed, int layout, const char *output,
                   GError **err)
{
    g_autofree char *script = layout_script(relinker->inputs, seed, layout),
                    *path = g_strconcat(output, ".ld", NULL);

    return fs_write(path, script, strlen(script), FS_DERIVED, err) &&
           run_linker(relinker, WORDS("-T", path), output, err);
}
