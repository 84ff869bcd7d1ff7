#include "link/kept.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/paths.h"
#include "base/text.h"
#include "link/image.h"

#define COMMAND_FILE "link.json"

const StructType kept_link_type =
    STRUCT_TYPE(KeptLink, {FIELD(KeptLink, argv)}, {FIELD(KeptLink, environment)},
                {FIELD(KeptLink, cwd)}, {FIELD(KeptLink, size)});

GStrv links_watch(const char *const *environment, const char *store)
{
    GStrv watched = g_strdupv((char **)environment);
    const char *before = g_environ_getenv(watched, "COMPILER_PATH");
    g_autofree char *linkers = path_of_helper("linkers");
    g_autofree char *path = g_strjoin(":", linkers, text_is_empty(before) ? NULL : before, NULL);

    watched = g_environ_setenv(watched, "COMPILER_PATH", path, true);
    return g_environ_setenv(watched, LINK_STORE_VARIABLE, store, true);
}

/* The first half, of what is loaded, survives stripping. */
char *link_name(const char *file)
{
    g_autofree char *code = image_digest(file, NULL), *whole = code ? hash_file(file, NULL) : NULL;
    return whole ? g_strdup_printf("%.*s-%.*s", UID_LENGTH, code, UID_LENGTH, whole) : NULL;
}

char *links_find(const char *store, const char *file)
{
    g_autoptr(GPtrArray) names = fs_list(store);
    g_autofree char *wanted = names->len ? link_name(file) : NULL;
    ImageFacts image;

    if (wanted && list_has_text(names, wanted))
        return fs_join(store, wanted);

    g_autofree char *code = wanted ? image_digest(file, &image) : NULL;
    if (!code || image.has_trailer)
        return NULL;
    LIST_EACH (const char, name, names) {
        g_autofree char *link = fs_join(store, name);
        g_autoptr(KeptLink) kept = strncmp(name, code, UID_LENGTH) ? NULL : link_load(link, NULL);
        if (kept && fs_size(file) < kept->size)
            return g_steal_pointer(&link);
    }
    return NULL;
}

char *links_add(const char *store, const char *link, GError **err)
{
    g_autofree char *added = fs_join(store, fs_last_part(link));

    if (fs_is_dir(added))
        return g_steal_pointer(&added);

    g_autoptr(Scratch) draft = fs_make_dirs(store, err) ? scratch_new(store, err) : NULL;
    g_autofree char *copy = draft ? fs_join(draft, "link") : NULL;
    return copy && fs_link_tree(link, copy, err) &&
                   (rename(copy, added) == 0 || fs_is_dir(added) ||
                    fail_errno(err, "cannot create %s", added))
               ? g_steal_pointer(&added)
               : NULL;
}

KeptLink *link_load(const char *link, GError **err)
{
    g_autofree char *path = fs_join(link, COMMAND_FILE);
    g_autoptr(cJSON) json = json_read_object(path, err);
    g_autoptr(KeptLink) kept = json ? kept_link_read(json) : NULL;

    return kept && ((kept->argv && *kept->argv && kept->cwd) || fail(err, "%s is damaged", path))
               ? g_steal_pointer(&kept)
               : NULL;
}

bool link_save(const char *link, const KeptLink *kept, GError **err)
{
    g_autofree char *path = fs_join(link, COMMAND_FILE);
    g_autoptr(cJSON) json = kept_link_json(kept);
    g_autofree char *text = json_print(json, JSON_INDENT);

    return fs_write(path, text, strlen(text), FS_DERIVED, err);
}

char *link_pinned_code(const char *link)
{
    g_autoptr(GPtrArray) names = fs_list_files(link, NULL, NULL),
                         sums = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(link, name);
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
        if (file &&
            sum_pinned_code(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), sum))
            g_ptr_array_add(sums, g_strdup(g_checksum_get_string(sum)));
    }
    /* The compiler's temporary objects have random names. */
    g_ptr_array_sort(sums, text_pointer_compare);
    g_ptr_array_add(sums, NULL);
    return sums->len > 1 ? g_strjoinv("", (char **)sums->pdata) : NULL;
}

char *link_copy_of(const char *link, const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    g_autoptr(GString) inside = g_string_new(plain);

    /* A package is built in a draft, and a copy that looked like one would be left behind. */
    g_string_replace(inside, "/" DRAFT_PREFIX, "/draft-", 0);
    return fs_join(link, "root", inside->str);
}
