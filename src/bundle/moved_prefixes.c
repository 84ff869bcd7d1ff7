#include "bundle/moved_prefixes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/shell.h"
#include "base/words.h"
#include "bundle/commands.h"
#include "redact/identity.h"

#define PATH_ENDS " \t\r\n'\",;:|&<>()`"
#define MAX_SCRIPT_BYTES ((size_t)1 << 20)
#define LONGEST_FIRST_LINE 255

static bool starts_path(const char *text, const char *at)
{
    return at == text || strchr(PATH_ENDS "=@!", at[-1]) ||
           (at - text >= 2 && at[-2] == '-' && g_ascii_isalpha(at[-1]));
}

static size_t length_of_home(const char *path)
{
    const char *user = text_after(path, "/home/");

    return identity_home_length(path)           ? identity_home_length(path)
           : user                               ? user - path + strcspn(user, "/")
           : text_after(path, g_get_home_dir()) ? strlen(g_get_home_dir())
           : text_after(path, "/root/")         ? strlen("/root")
                                                : 0;
}

static size_t length_if_whole(const char *at, const char *end)
{
    return end && (!*end || strchr(PATH_ENDS "/", *end)) ? (size_t)(end - at) : 0;
}

/* How much of the text spells the prefix, with its home folder as it is, as ~ or as $HOME; or 0. */
static size_t length_of_mention(const char *at, const char *prefix)
{
    const char *in_home = prefix + length_of_home(prefix);
    size_t length = length_if_whole(at, text_after(at, prefix));

    if (length || in_home == prefix || *in_home != '/')
        return length;
    WORDS_EACH (home, WORDS("~", "$HOME", "${HOME}")) {
        if (text_after(at, home))
            return length_if_whole(at, text_after(at + strlen(home), in_home));
    }

    /* An archive has a stand-in for the home folder, but its scripts still have the real one. */
    g_autofree char *path =
        *at == '/' && identity_home_length(prefix) ? g_strndup(at, strcspn(at, PATH_ENDS)) : NULL;
    WORDS_EACH (part, path ? WORDS("/bin", "/lib") : NULL) {
        g_autofree char *inner = g_strconcat(in_home, part, NULL);
        const char *found = strstr(path, inner);
        if (found && found > path)
            return found - path + strlen(in_home);
    }
    return 0;
}

static char *move(const cJSON *moves, const char *text, bool is_shell)
{
    GString *out = g_string_new(NULL);

    for (const char *at = text; *at;) {
        const char *now = NULL;
        size_t length = 0;
        JSON_EACH (one, strchr("/~$", *at) && starts_path(text, at) ? moves : NULL) {
            if (!length && (length = length_of_mention(at, one->string)))
                now = one->valuestring;
        }
        /* A command that needed a shell for ~ still starts one, or its time would be another. */
        if (now && is_shell && *at != '/')
            g_string_append(out, "${CKX_NOTHING-}");
        if (!now)
            g_string_append_c(out, *at);
        else if (is_shell)
            shell_append_text(out, now);
        else
            g_string_append(out, now);
        at += MAX(length, 1);
    }
    return g_string_free(out, false);
}

void prefixes_move_in_settings(const cJSON *moves, Variant *variant)
{
    g_autoptr(cJSON) settings = json_copy(variant->settings);

    JSON_EACH (setting, settings) {
        g_autofree char *text =
            move(moves, setting->valuestring, setting_is_shell_text(setting->string));
        variant_set(variant, setting->string, text);
    }
}

/* The kernel takes no quotes in a #! line, and no long one. */
static char *move_in_first_line(const cJSON *moves, const char *line)
{
    g_autofree char *plain = move(moves, line, false),
                    *quoted = move(moves, *line ? line + strlen("#!") : line, true);

    if (text_equal(plain, line) ||
        (text_equal(plain + strlen("#!"), quoted) && strlen(plain) <= LONGEST_FIRST_LINE))
        return g_steal_pointer(&plain);
    return g_strconcat("#!/usr/bin/env -S ", quoted, NULL);
}

bool prefixes_move_in_script(const cJSON *moves, const char *path, cJSON *rewritten, GError **err)
{
    size_t length = 0;
    struct stat status;
    g_autofree char *text = lstat(path, &status) == 0 && S_ISREG(status.st_mode)
                                ? fs_read(path, MAX_SCRIPT_BYTES, &length, NULL)
                                : NULL;

    if (!text || strlen(text) != length)
        return true;

    g_autofree char *line = g_strndup(text, text_after(text, "#!") ? strcspn(text, "\n") : 0),
                    *before = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    bool is_shell = g_regex_match_simple("[/ ](ba|da|z|k)?sh\\b", line, G_REGEX_RAW, 0) ||
                    g_regex_match_simple("\\.(ba)?sh$", path, G_REGEX_RAW, 0);
    bool is_script = is_shell || *line ||
                     g_regex_match_simple("(\\.py|\\.mk|[Mm]akefile)$", path, G_REGEX_RAW, 0);
    if (!is_script || json_get(rewritten, before))
        return true;

    const char *gap = *line && text[strlen(line)] ? "\n" : "";
    g_autofree char *first = move_in_first_line(moves, line),
                    *rest = move(moves, text + strlen(line) + strlen(gap), is_shell),
                    *whole = g_strconcat(first, gap, rest, NULL),
                    *after = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    if (text_equal(before, after))
        return true;
    json_set_text(rewritten, after, before);
    return fs_write(path, whole, strlen(whole), FS_DERIVED, err) &&
           (chmod(path, status.st_mode) == 0 || fail_errno(err, "cannot write %s", path));
}

/* Through another link, this one would be made inside that environment. */
static bool lies_behind_link(const char *root, const char *path)
{
    g_autofree char *above = g_path_get_dirname(path);

    return strlen(above) > strlen(root) &&
           (g_file_test(above, G_FILE_TEST_IS_SYMLINK) || lies_behind_link(root, above));
}

bool prefixes_link(const cJSON *moves, const char *root, GError **err)
{
    JSON_EACH (one, moves) {
        g_autofree char *plain = g_canonicalize_filename(one->string, "/");
        g_autofree char *link = fs_join(root, plain), *dir = g_path_get_dirname(link);
        if (fs_is_present(link) || lies_behind_link(root, link))
            continue;
        if (!fs_make_dirs(dir, err))
            return false;
        if (symlink(one->valuestring, link) != 0)
            return fail_errno(err, "cannot create %s", link);
    }
    return true;
}
