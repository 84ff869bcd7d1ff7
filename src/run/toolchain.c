#include "run/toolchain.h"

#include <string.h>

#include "base/json_print.h"
#include "base/words.h"

GStrv command_words(const char *command)
{
    g_autoptr(GString) bare = g_string_new(command);

    g_string_replace(bare, "'", "", 0);
    g_string_replace(bare, "\"", "", 0);
    return text_split(bare->str, " \t\n;&|()<>");
}

bool is_compiler_name(const char *word)
{
    return g_regex_match_simple(
        "(^|[/-])(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+|tcc|icc|icx|icpx|"
        "gfortran|flang|nvcc|rustc|mpicc|mpicxx)(-[0-9.]+)?$",
        word, G_REGEX_RAW, 0);
}

bool is_toolchain_variable(const char *name)
{
    return g_strv_contains(
               WORDS("CC", "CXX", "FC", "LD", "OPT", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"),
               name) ||
           (g_str_has_suffix(name, "FLAGS") && !text_equal(name, "MAKEFLAGS"));
}

/* What follows CFLAGS= or -DCMAKE_C_FLAGS=; otherwise the whole word. */
static const char *without_assignment(const char *word)
{
    const char *sign = strchr(word, '='), *start = text_after(word, "-DCMAKE_") ? word + 2 : word;
    g_autofree char *name = sign ? g_strndup(start, sign - start) : NULL;

    return name && *name != '-' && is_toolchain_variable(name) ? sign + 1 : word;
}

/* A macro or another header may change the work. */
static bool changes_source(const char *flag)
{
    return g_regex_match_simple("^(-Wp,)?-([DUI]|include|imacros|isystem)", flag, G_REGEX_RAW, 0);
}

static bool changes_only_code(const char *word)
{
    const char *value = without_assignment(word);

    return !*value || is_compiler_name(value) ||
           (!changes_source(value) &&
            g_regex_match_simple("^(-(O|[fmW].|g|std=|static|pthread|pipe|-param|no-pie|pie$|s$)|"
                                 "(opt-level|target-cpu|lto|codegen-units)=|-C$)",
                                 value, G_REGEX_RAW, 0));
}

bool is_toolchain_word(const char *word)
{
    return changes_only_code(word) || changes_source(without_assignment(word));
}

static void add_source_flags(GString *rest, const char *flags)
{
    g_auto(GStrv) words = command_words(flags);

    for (char **word = words; *word; word++) {
        if (changes_source(*word) ||
            (word > words && changes_source(word[-1]) && (!word[-1][2] || word[-1][1] == 'i')))
            g_string_append_printf(rest, " %s", *word);
    }
}

/* The binary may be named after its flags, and the command then names it so too. */
static void add_command(GString *rest, const char *command, bool is_build, const char *output)
{
    g_auto(GStrv) words = command_words(command);

    WORDS_EACH (word, words) {
        const char *name = text_after(word, "./") ? word + 2 : word;
        if (!is_build || !changes_only_code(word))
            g_string_append_printf(rest, " %s", text_equal(name, output) ? "(output)" : word);
    }
}

static char *output_of(const char *build)
{
    g_auto(GStrv) words = command_words(build);

    for (char **word = words; *word; word++) {
        if (text_equal(*word, "-o") && word[1])
            return g_strdup(text_after(word[1], "./") ? word[1] + 2 : word[1]);
    }
    return NULL;
}

char *work_apart_from_toolchain(const Workload *workload)
{
    if (!workload->build && !workload->variant->build)
        return NULL;

    g_autofree char *build = workload_fill_command(workload, workload->variant->build, 0),
                    *output = output_of(build),
                    *command = workload_fill_command(workload, workload->text, 0);
    g_autoptr(cJSON) work = cJSON_CreateObject(); /* each setting, less the compiler's business */

    JSON_EACH (setting, workload->variant->settings) {
        const char *key = setting->string, *variable = g_strrstr(key, "env.");
        g_autofree char *value = workload_fill(workload, setting->valuestring);
        g_autoptr(GString) rest = g_string_new(NULL);
        if (!setting_is_built_in(key) || text_equal(key, "cmd") || text_equal(key, "deps.compiler"))
            continue;
        if (g_strv_contains(WORDS("flags", "lflags"), key) ||
            (variable && is_toolchain_variable(variable + strlen("env."))))
            add_source_flags(rest, value);
        else if (text_equal(key, "build"))
            add_command(rest, build, true, output);
        else
            g_string_append(rest, value);
        json_set_text(work, key, rest->len ? rest->str : NULL);
    }

    g_autoptr(GString) rest = g_string_new(NULL);
    json_print_to(rest, work, JSON_SORTED);
    add_command(rest, command, false, output);
    return g_string_free(g_steal_pointer(&rest), false);
}
