#include "run/build_advice.h"

#include <string.h>

#include "base/shell.h"
#include "base/words.h"
#include "run/build_writes.h"
#include "run/toolchain.h"
#include "store/git_tree.h"

/* A file of the shared folder, as ./app-{n} if that is how the command names it. */
static char *as_in_command(const Built *built, const char *path)
{
    const Workload *workload = built->workload;
    g_auto(GStrv) words = command_words(workload->text);

    for (char **word = words; *word; word++) {
        g_autofree char *filled = workload_fill(workload, *word),
                        *named = g_canonicalize_filename(filled, workload->cwd);
        if (strchr(*word, '{') && text_equal(named, path))
            return g_strdup(*word);
    }
    return shell_quote(text_after(path, workload->cwd) + 1);
}

/* What leaves nothing as up to date. CMake remembers its compiler and flags. */
static char *starting_afresh(const Built *built)
{
    for (guint i = 0; i < built->written->len; i++) {
        const char *relative = text_after(built->written->pdata[i], built->workload->cwd),
                   *rest = relative ? strstr(relative, "/CMakeFiles/") : NULL;
        g_autofree char *cache =
            rest ? g_strdup_printf(".%.*s/CMakeCache.txt", (int)(rest - relative), relative) : NULL;
        g_autofree char *quoted = cache ? shell_quote(cache) : NULL;
        if (quoted)
            return g_strdup_printf("rm -f %s; export MAKEFLAGS=-B; ", quoted);
    }
    return g_strdup(g_strv_contains(AS_WORDS(built->words), "make") || !built->spoilt->len
                        ? "export MAKEFLAGS=-B; "
                        : "");
}

/* The flags with which each variant builds afresh, and runs a copy in its own folder; or NULL. */
static char *suggest_copy(const Built *built, const char *path)
{
    const Variant *variant = built->workload->variant;
    const char *command = variant->cmd ? variant->cmd : "";
    g_auto(GStrv) files = g_new0(char *, 1), all = g_strdupv(built->reach);

    if (path && !is_object_file(path))
        words_merge(&all, WORDS(path));
    WORDS_EACH (file, all) {
        const char *relative = text_after(file, built->workload->cwd);
        g_autofree char *quoted = relative && *relative == '/' && !built_owns(built, file)
                                      ? as_in_command(built, file)
                                      : NULL;
        if (quoted)
            words_merge(&files, WORDS(quoted));
    }

    bool apart =
        strstr(command, "CKX_VARIANT_DIR") || (!words_have(built->reach, path ? path : "") &&
                                               built_runs_own_code(built) && !built->spoilt->len);
    /* What such a command needs beside the files that it names is not known. */
    if (apart ? path && list_has_text(built->spoilt, path) && strstr(path, ".so")
              : !*files || text_has_name(command, strlen(command), "make"))
        return NULL;

    g_autofree char *names = g_strjoinv(" ", files), *start = starting_afresh(built);
    g_autofree char *build =
                        g_strconcat(start, variant->build, apart ? NULL : " && cp -R --parents ",
                                    names, " \"$CKX_VARIANT_DIR\"", NULL),
                    *run = g_strconcat(apart ? "" : "cd \"$CKX_VARIANT_DIR\" && ", command, NULL);
    g_autofree char *first = shell_quote(build), *second = shell_quote(run);
    return g_strdup_printf("--build=%s --cmd=%s", first, second);
}

bool refuse_build(const Built *built, const char *path, const char *problem, GError **err)
{
    const Workload *workload = built->workload;
    bool shares_folder =
        !workload->variant->rev && !workload->command && (!path || text_after(path, workload->cwd));
    g_autofree char *flags = shares_folder ? suggest_copy(built, path) : NULL;
    g_autofree char *project = shares_folder ? git_tree_top(workload->cwd) : NULL;

    return fail(
        err, "%s. Each variant needs a build of its own; %s%s%s", problem,
        flags ? "give\n  " : "have each write to \"$CKX_VARIANT_DIR\", and run it from there",
        flags ? flags : "",
        project ? "\nor add --rev=worktree, which builds each in a checkout of its own" : "");
}
