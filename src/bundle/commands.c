#include "bundle/commands.h"

#include <string.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/words.h"

bool setting_is_shell_text(const char *key)
{
    return g_strv_contains(
        WORDS("cmd", "args", "build", "prepare", "serve", "ready", "flags", "lflags"), key);
}

bool is_ambient_path(const char *path)
{
    g_autofree char *cache = path_in_cache("");

    WORDS_EACH (top, WORDS("/usr/", "/bin/", "/sbin/", "/lib", "/etc/", "/dev/", "/proc/", "/sys/",
                           "$CKX_", "${CKX_")) {
        if (text_after(path, top))
            return true;
    }
    return text_after(path, cache);
}

bool is_environments_program(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *conda = fs_join(dir, "../conda-meta"),
                    *venv = fs_join(dir, "../pyvenv.cfg");
    return g_str_has_suffix(dir, "/bin") && (fs_exists(conda) || fs_exists(venv));
}

/* A command that tests for a program, or has a fallback, does not need it. */
static bool has_choices(const char *command)
{
    return g_regex_match_simple("\\|\\||\\b(if|case|which|type|command|PATH)\\b", command, 0, 0);
}

GStrv started_programs(const char *command)
{
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    g_auto(GStrv) words = NULL;
    bool starts = true;

    if (!has_choices(command))
        g_shell_parse_argv(command, NULL, &words, NULL);
    WORDS_EACH (word, words) {
        if (starts && strchr(word, '='))
            continue;
        if (starts && !strchr(word, '/'))
            g_strv_builder_add(programs, word);
        starts = text_equal(word, "|") || text_equal(word, "&&") || g_str_has_suffix(word, ";");
    }
    return g_strv_builder_end(programs);
}
