#include "build/inputs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"

#define MAX_LIST_BYTES ((size_t)256 << 20)

void inputs_add(const Inputs *inputs, const char *path)
{
    struct stat status;

    if (stat(path, &status) == 0 &&
        (gint64)status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >
            inputs->started)
        json_set_text(inputs->stamps, path, "changed during the build");
    else
        stamps_add(inputs->stamps, path);
}

static void add_if_outside(const Inputs *inputs, const char *input)
{
    g_autofree char *joined =
        g_path_is_absolute(input) ? g_strdup(input) : fs_join(inputs->cwd, input);
    g_autofree char *plain = g_canonicalize_filename(joined, NULL);

    if (!g_str_has_prefix(plain, inputs->own) && fs_is_file(joined))
        inputs_add(inputs, joined);
}

void inputs_add_list(const Inputs *inputs, const char *list_path, bool make_rule)
{
    g_autofree char *list = fs_read(list_path, MAX_LIST_BYTES, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) input = g_string_new(NULL);

    for (const char *p = list; p; p = *p ? p + 1 : NULL) {
        if (make_rule &&
            ((*p == '\\' && p[1] && strchr(" #", p[1])) || (*p == '$' && p[1] == '$'))) {
            g_string_append_c(input, *++p);
        } else if (*p && *p != '\n' && !(make_rule && *p == ' ')) {
            g_string_append_c(input, *p);
        } else if (input->len) {
            if (g_hash_table_add(seen, g_strdup(input->str)))
                add_if_outside(inputs, input->str);
            g_string_truncate(input, 0);
        }
    }
}
