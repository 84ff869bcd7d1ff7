#include "bundle/adapt.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "bundle/commands.h"
#include "redact/identity.h"

#define PATH_ENDS " \t\n'\",;:|&<>()"

/* {original absolute path: where it is now}, for the files and for the folders that hold them. */
static GHashTable *moved_paths(const Bundle *bundle)
{
    GHashTable *moved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    JSON_EACH (file, bundle->placed) {
        g_autofree char *from = g_strdup(file->string), *to = g_strdup(file->valuestring);
        g_hash_table_insert(moved, g_strdup(from), g_strdup(to));
        /* Outside the caller's folder only the file's own is likely to be meant. */
        for (int level = 0; strrchr(from, '/') > from && strrchr(to, '/') > to; level++) {
            *strrchr(from, '/') = *strrchr(to, '/') = '\0';
            if (level && !text_after(from, bundle->directory))
                break;
            g_hash_table_insert(moved, g_strdup(from), g_strdup(to));
        }
    }
    return moved;
}

/* Whether a moved path ends here, or goes on with a name that is only known later. */
static bool ends_path(const char *rest)
{
    size_t length = strcspn(rest, PATH_ENDS);
    return !length || (*rest == '/' && (length == 1 || strcspn(rest, "{*?$") < length));
}

static bool starts_path(const char *text, const char *at)
{
    bool after_flag = at - text >= 2 && at[-2] == '-' && g_ascii_isalpha(at[-1]);
    return *at == '/' && (at == text || after_flag || strchr(PATH_ENDS "=@", at[-1]));
}

/*
 * A folder that is missing from PATH or -L is passed over in silence, and another program would be
 * timed. Elsewhere a stand-in fails aloud, and the user's own home could be written to.
 */
static bool is_searched(const char *key, const char *text, const char *at)
{
    const char *word = at;

    while (word > text && !g_ascii_isspace(word[-1]))
        word--;
    return g_str_has_suffix(key, "PATH") || memmem(word, at - word, "PATH=", strlen("PATH=")) ||
           text_after(word, "-I") || text_after(word, "-L") || text_after(word, "-Wl,-rpath");
}

static char *relocate(GHashTable *moved, const char *key, const char *text)
{
    GString *out = g_string_new(NULL);
    bool is_shell = setting_is_shell_text(key);

    for (const char *at = text; *at;) {
        const char *found = NULL;
        size_t length = starts_path(text, at) ? strnlen(at, PATH_MAX) : 0;
        for (; length && !found; length -= !found) {
            g_autofree char *path = ends_path(at + length) ? g_strndup(at, length) : NULL;
            found = path ? g_hash_table_lookup(moved, path) : NULL;
        }
        if (!found && starts_path(text, at) && identity_home_length(at) &&
            is_searched(key, text, at)) {
            length = identity_home_length(at);
            found = g_get_home_dir();
        }
        if (!found)
            g_string_append_c(out, *at);
        else if (is_shell)
            shell_append_text(out, found);
        else
            g_string_append(out, found);
        at += found ? length : 1;
    }
    return g_string_free(out, false);
}

/* A dependency that the user chooses anew takes none of the recorded one's options. */
static bool is_overridden(const Bundle *bundle, const char *key)
{
    const char *options = strstr(key, ".env.");
    g_autofree char *dependency = options ? g_strndup(key, options - key) : g_strdup(key);
    return json_get(bundle->overrides, key) || json_get(bundle->overrides, dependency);
}

static void adapt(const Bundle *bundle, GHashTable *moved, const cJSON *asked, Variant *variant)
{
    JSON_EACH (setting, asked) {
        g_autofree char *text = relocate(moved, setting->string, setting->valuestring);
        bool names_repo = text_equal(setting->string, "dataset_uoa") && strchr(text, ':');
        variant_set(variant, setting->string, names_repo ? strrchr(text, ':') + 1 : text);
    }
    JSON_EACH (pin, json_get(bundle->pins, variant->name)) {
        bool is_choice = text_after(pin->string, "deps.") || text_equal(pin->string, "cmd_key") ||
                         text_equal(pin->string, "dataset_uoa");
        if (is_choice && !is_overridden(bundle, pin->string))
            variant_set(variant, pin->string, pin->valuestring);
    }
}

GPtrArray *bundle_adapt_variants(const Bundle *bundle, const GPtrArray *variants)
{
    g_autoptr(GHashTable) moved = moved_paths(bundle);
    GPtrArray *asked = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);

    LIST_EACH (Variant, variant, variants)
        adapt(bundle, moved, list_add(&asked, json_copy(variant->settings)), variant);
    return asked;
}
