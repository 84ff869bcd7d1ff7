#include "build/cache_key.h"

#include <string.h>

#include "base/fs.h"
#include "base/launcher.h"
#include "base/shell.h"
#include "base/words.h"

const StructType cache_key_type = STRUCT_TYPE(
    CacheKey, {FIELD_BORROWED(CacheKey, package)}, {FIELD_BORROWED(CacheKey, options)},
    {FIELD(CacheKey, variations), .omit = true}, {FIELD(CacheKey, deps)},
    {FIELD_BORROWED(CacheKey, sources)}, {FIELD_BORROWED(CacheKey, dependencies)},
    {FIELD(CacheKey, executable)}, {FIELD(CacheKey, borrowed)}, {FIELD(CacheKey, inherited)},
    {FIELD(CacheKey, expanded)}, {FIELD_EXTRA(CacheKey, compiler)});

void key_add_executables(CacheKey *key, const Entry *entry, const cJSON *digest)
{
    JSON_EACH (file, digest) {
        g_autofree char *path = fs_join(entry->path, file->string);
        if (fs_is_program(path))
            words_add_format(&key->executable, "%s/%s", entry->name, file->string);
    }
}

void key_add_inherited(CacheKey *key, GStrv environment)
{
    WORDS_EACH (variable, environment) {
        g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
        if (g_strv_contains(WORDS("CC", "CXX", "FC", "LDLIBS", "LIBS"), name) ||
            (g_str_has_suffix(name, "FLAGS") && !text_equal(name, "MAKEFLAGS")))
            json_set_text(json_object_at(&key->inherited), name, variable);
    }
}

/* The macros that -march=native defines name every feature that it switched on. */
static char *resolve_native(const char *flag, GStrv environment)
{
    const char *compiler = g_environ_getenv(environment, "CK_CC");
    g_autofree char *macros =
        launch_query(WORDS(compiler ? compiler : "cc", flag, "-E", "-dM", "-xc", "/dev/null"),
                     AS_WORDS(environment));
    g_auto(GStrv) lines = text_split(macros, "\n");

    qsort(lines, g_strv_length(lines), sizeof *lines, text_pointer_compare);
    return g_strjoinv("\n", lines);
}

void key_add_compiler_context(CacheKey *key, const char *text, GStrv environment, GStrv trusted)
{
    key->expanded = shell_expand_variables(text, environment);
    key->compiler = cJSON_CreateObject();
    WORDS_EACH (name, WORDS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"))
        json_set_text(key->compiler, name, g_environ_getenv(environment, name));
    WORDS_EACH (flag, WORDS("-march=native", "-mcpu=native", "-mtune=native")) {
        g_autofree char *macros =
            strstr(key->expanded, flag) ? resolve_native(flag, trusted) : NULL;
        json_set_text(key->compiler, flag, macros);
    }
}
