#include "cli/last_compile.h"

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "secret/secrets.h"

static const char *const build_options[] = {"speed",  "size",          "static", "flags",
                                            "lflags", "compiler_vars", NULL};

/* By its path, since two repos may hold programs of one name or UID. */
static char *note_path(const Entry *program)
{
    g_autoptr(cJSON) path = cJSON_CreateString(program->path);
    g_autofree char *dir = path_in_cache("last-compile"), *name = uid_from_json(path);
    return fs_join(dir, name);
}

bool last_compile_remember(const Entry *program, const cJSON *options, GError **err)
{
    g_autofree char *path = note_path(program), *dir = g_path_get_dirname(path);
    g_autoptr(cJSON) kept = cJSON_CreateObject();

    JSON_EACH (option, options) {
        if (g_strv_contains(build_options, option->string) || text_equal(option->string, "deps"))
            json_set_copy(kept, option->string, option);
    }
    conceal_plan(secrets(), kept);
    if (!json_first(kept))
        return fs_remove_tree(path, err);
    return fs_make_dirs(dir, err) && json_write_file(path, kept, JSON_INDENT, err);
}

/* Copies an option, or the members of one such as --deps, that `options` lack. */
static void take(cJSON *options, const cJSON *option, const char *prefix, GString *said)
{
    g_autofree char *value = json_scalar_text(option);

    if (cJSON_IsObject(option)) {
        g_autofree char *inner = g_strconcat(prefix, option->string, ".", NULL);
        JSON_EACH (member, option)
            take(json_object_in(options, option->string), member, inner, said);
    } else if (value && !json_get(options, option->string)) {
        g_autofree char *quoted = shell_quote(value);
        json_set_copy(options, option->string, option);

        bool is_switch = !*prefix && json_yes(options, option->string);
        g_string_append_printf(said, " --%s%s%s%s", prefix, option->string, is_switch ? "" : "=",
                               is_switch ? "" : quoted);
    }
}

void last_compile_recall(const Entry *program, cJSON *options)
{
    g_autofree char *path = note_path(program);
    g_autoptr(cJSON) kept = json_read_object(path, NULL);
    g_autoptr(GString) said = g_string_new(NULL);

    for (const char *const *name = build_options; *name; name++) {
        if (json_get(options, *name))
            return;
    }
    JSON_EACH (option, kept)
        take(options, option, "", said);
    if (said->len)
        notice("As in the last `ckx compile program:%s`:%s", program->name, said->str);
}
