#include "import/file_factors.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

static char *without_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    bool is_extension =
        dot && dot > path && dot[-1] != '/' && g_ascii_isalpha(dot[1]) && !strpbrk(dot, "/_- ");

    return is_extension ? g_strndup(path, dot - path) : g_strdup(path);
}

/* Files go by their stems, by their names where those clash, and else by their paths. */
static GStrv label_files(const char *const *paths)
{
    guint count = g_strv_length((char **)paths);

    for (int detail = 0;; detail++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        g_auto(GStrv) labels = g_new0(char *, count + 1);
        for (guint i = 0; i < count; i++) {
            g_autofree char *name = g_path_get_basename(paths[i]);
            labels[i] =
                detail == 0 ? without_extension(name) : g_strdup(detail == 1 ? name : paths[i]);
            g_hash_table_add(seen, labels[i]);
        }
        if (g_hash_table_size(seen) == count || detail == 2)
            return g_steal_pointer(&labels);
    }
}

static bool check_distinct(const char *const *paths, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (; *paths; paths++) {
        char *real = fs_real_path(*paths);
        if (real && !g_hash_table_add(seen, real))
            return fail_usage(err, "%s is given twice", *paths);
    }
    return true;
}

/* Fields are greedy, so in a_b_c the first of {x}_{y} takes a_b. */
static bool translate(const char *pattern, GString *expression, cJSON *fields, GError **err)
{
    for (const char *p = pattern; *p;) {
        size_t length = strcspn(p + (*p == '{'), *p == '{' ? "{}" : "{*");
        g_autofree char *piece = g_strndup(p + (*p == '{'), length);
        if (*p == '*') {
            g_string_append(expression, "[^/]*");
            p++;
        } else if (*p != '{') {
            g_autofree char *literal = g_regex_escape_string(piece, -1);
            g_string_append(expression, literal);
            p += length;
        } else if (!length || p[length + 1] != '}' || json_has_text(fields, piece)) {
            return fail_usage(err, "--name: each field of %s needs braces and a name of its own",
                              pattern);
        } else {
            json_push_text(fields, piece);
            g_string_append(expression, "([^/]+)");
            p += length + 2;
        }
    }
    return json_first(fields) ||
           fail_usage(err, "--name takes a pattern such as '{workload}_{backend}.csv'; "
                           "--record_uoa=NAME names the experiment");
}

static GRegex *compile(const char *pattern, cJSON *fields, GError **err)
{
    g_autoptr(GString) expression = g_string_new("(?:^|/)");
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    g_autoptr(GError) fault = NULL;

    if (!translate(valid, expression, fields, err))
        return NULL;

    GRegex *regex = g_regex_new(g_string_append_c(expression, '$')->str, 0, 0, &fault);
    if (!regex)
        error_set(err, CKX_USAGE, "--name: %s", fault->message);
    return regex;
}

/* The pattern may leave the extension out. */
static bool match(const GRegex *regex, const cJSON *fields, const char *path, cJSON *factors)
{
    g_autofree char *valid = g_utf8_make_valid(path, -1),
                    *whole = g_canonicalize_filename(valid, NULL), *stem = without_extension(whole);

    for (const char *const *name = WORDS(stem, whole); *name; name++) {
        g_autoptr(GMatchInfo) found = NULL;
        int group = 0;
        if (!g_regex_match(regex, *name, 0, &found))
            continue;
        JSON_EACH (field, fields) {
            g_autofree char *level = g_match_info_fetch(found, ++group);
            json_set_text(factors, field->valuestring, level);
        }
        return true;
    }
    return false;
}

static void named_file_free(void *data)
{
    NamedFile *file = data;

    g_free(file->label);
    cJSON_Delete(file->factors);
    g_free(file);
}

GPtrArray *named_files(const char *const *paths, const char *pattern, GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(named_file_free);
    g_autoptr(cJSON) fields = cJSON_CreateArray();
    g_autoptr(GRegex) regex = pattern ? compile(pattern, fields, err) : NULL;
    g_auto(GStrv) labels = label_files(paths);

    if ((pattern && !regex) || !check_distinct(paths, err))
        return NULL;
    for (guint i = 0; paths[i]; i++) {
        cJSON *factors = cJSON_CreateObject();
        g_ptr_array_add(files,
                        g_memdup2(&(NamedFile){g_strdup(labels[i]), factors}, sizeof(NamedFile)));
        if (!regex && paths[1])
            json_set_text(factors, "file", labels[i]);
        if (regex && !match(regex, fields, paths[i], factors)) {
            error_set(err, CKX_USAGE, "%s does not match --name=%s", paths[i], pattern);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}
