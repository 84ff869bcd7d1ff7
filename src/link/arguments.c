#include "link/arguments.h"

#include <string.h>

#include "base/fs.h"
#include "base/words.h"

#define MOST_RESPONSE_BYTES ((size_t)64 << 20)
#define DEEPEST_RESPONSE 8

static void expand(GPtrArray *words, const char *const *given, int depth)
{
    WORDS_EACH (word, given) {
        g_autofree char *text = *word == '@' && depth < DEEPEST_RESPONSE
                                    ? fs_read(word + 1, MOST_RESPONSE_BYTES, NULL, NULL)
                                    : NULL;
        g_auto(GStrv) inner = NULL;
        if (text && g_shell_parse_argv(text, NULL, &inner, NULL))
            expand(words, AS_WORDS(inner), depth + 1);
        else
            g_ptr_array_add(words, g_strdup(word));
    }
}

/* The value of the option at `at`, with one dash or two; *at moves on if the value stands apart. */
static const char *value_of(char ***at, const char *const *names)
{
    const char *word = **at, *bare = *word == '-' ? word + 1 + (word[1] == '-') : NULL;

    WORDS_EACH (name, bare ? names : NULL) {
        const char *rest = text_after(bare, name);
        if (rest && *rest == '=')
            return rest + 1;
        if (rest && !*rest && (*at)[1])
            return *++*at;
    }
    return NULL;
}

GStrv link_arguments(const char *const *given, char **output)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *kept = g_ptr_array_new();
    const char *named = "a.out", *value;

    expand(words, given, 0);
    g_ptr_array_add(words, NULL);
    for (char **at = (char **)words->pdata; *at; at++) {
        if ((value = value_of(&at, WORDS("o", "output"))))
            named = value;
        else if ((value = value_of(&at, WORDS("L", "library-path"))))
            g_ptr_array_add(kept, g_strconcat("-L", value, NULL));
        else if ((value = value_of(&at, WORDS("l", "library"))))
            g_ptr_array_add(kept, g_strconcat("-l", value, NULL));
        else if ((value = value_of(&at, WORDS("rpath"))))
            g_ptr_array_add(kept, g_strconcat("-rpath=", value, NULL));
        else if ((value = value_of(&at, WORDS("soname", "h"))))
            g_ptr_array_add(kept, g_strconcat("-soname=", value, NULL));
        else if (!value_of(&at, WORDS("Map", "dependency-file", "out-implib", "reproduce",
                                      "why-extract")) &&
                 !g_strv_contains(WORDS("-t", "--trace", "--fatal-warnings"), *at))
            g_ptr_array_add(kept, g_strdup(*at));
    }
    *output = g_strdup(named);
    g_ptr_array_add(kept, NULL);
    return (GStrv)g_ptr_array_free(kept, false);
}

const char *path_in_argument(const char *argument)
{
    const char *sign = strrchr(argument, '=');

    if (*argument != '-')
        return argument;
    if (text_after(argument, "-rpath=") || text_after(argument, "-soname="))
        return NULL;
    return sign ? sign + 1 : text_after(argument, "-T");
}

const char *ordering_option(GStrv arguments)
{
    WORDS_EACH (argument, arguments) {
        if (g_regex_match_simple(
                "^(-T(?!text|data|bss|rodata|ldata)|--?(script|(default-script|dT)|"
                "(symbol|section|call-graph)-ordering-file|shuffle-sections)\\b)",
                argument, G_REGEX_RAW, 0))
            return argument;
    }
    return NULL;
}

bool is_system_path(const char *path)
{
    WORDS_EACH (top, WORDS("/usr/lib", "/usr/bin/", "/usr/local/lib", "/lib"))
        if (text_after(path, top) && !text_after(path, "/library"))
            return true;
    return false;
}
