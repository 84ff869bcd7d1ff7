#include "git/cleaning.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_draft.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "git/layout.h"
#include "record/experiment.h"
#include "record/origin.h"
#include "redact/rewrite.h"
#include "redact/secret_filter.h"
#include "store/batch.h"

#define ORIGINALS_DIR "uncleaned"

typedef struct {
    const Repo *repo;
    GPtrArray *names;
    GPtrArray *arriving, *leaving; /* names; those that arrive are in the draft's new/ */
    Scratch *draft;
    char *originals;
    GPtrArray **entries;
} Cleaning;

static void cleaning_clear(Cleaning *cleaning)
{
    g_ptr_array_unref(cleaning->names);
    g_ptr_array_unref(cleaning->arriving);
    g_ptr_array_unref(cleaning->leaving);
    scratch_free(cleaning->draft);
    g_free(cleaning->originals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cleaning, cleaning_clear)

/* A recording that is being made has no secrets, or else is held back until it ends. */
static bool is_changing(const Cleaning *cleaning, const char *name)
{
    g_autofree char *path = fs_join(cleaning->repo->path, name), *dir = g_path_get_dirname(path);
    return strstr(name, "/" RECORDINGS_DIR "/") && !recording_is_finished(dir) &&
           recording_is_running(dir);
}

static void add_name(Cleaning *cleaning, GHashTable *seen, const char *name)
{
    g_autofree char *path = fs_join(cleaning->repo->path, name);
    struct stat status;

    if (!layout_is_scratch(name) && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        g_hash_table_add(seen, g_strdup(name)))
        g_ptr_array_add(cleaning->names, g_strdup(name));
}

/* An experiment's recordings share files, so it is cleaned whole. */
static bool list_names(Cleaning *cleaning, const Changes *changes, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (const char, path, changes->paths) {
        g_autofree char *entry = text_after(path, "experiment/") ? layout_entry_of(path) : NULL;
        g_autofree char *dir = entry ? fs_join(cleaning->repo->path, entry) : NULL;
        add_name(cleaning, seen, path);
        if (!entry || !g_hash_table_add(seen, g_strdup(entry)) || !fs_is_dir(dir))
            continue;

        g_autoptr(GPtrArray) files = fs_list_files(dir, NULL, err);
        if (!files)
            return false;
        for (guint f = 0; f < files->len; f++) {
            g_autofree char *name = fs_join(entry, files->pdata[f]);
            if (file_role(name) != FILE_OF_USER)
                add_name(cleaning, seen, name);
        }
    }
    g_ptr_array_sort(cleaning->names, text_pointer_compare);
    g_ptr_array_add(cleaning->names, NULL);
    return true;
}

static GBytes *read_file(const char *name, void *data, GError **err)
{
    g_autofree char *path = fs_join(((Cleaning *)data)->repo->path, name);
    GBytes *bytes = fs_exists(path) ? rewrite_read_file(path, err) : NULL;

    /* A running recording replaces its point files. */
    return bytes || fs_exists(path) ? bytes : g_bytes_new(NULL, 0);
}

static char *locate_file(const char *name, void *data)
{
    return fs_join(((Cleaning *)data)->repo->path, name);
}

static bool check_may_change(const Cleaning *cleaning, const Rewritten *file, GError **err)
{
    const char *name = file->name;

    if (!name)
        return true;

    g_autofree char *before = layout_entry_of(name),
                    *after = file->new_name ? layout_entry_of(file->new_name) : g_strdup(before);
    g_autofree char *named = layout_entry_named_by(name);
    g_autofree char *renamed = named && !text_equal(name, file->new_name) ? g_strdup(named)
                               : !text_equal(before, after)               ? g_strdup(before)
                                                                          : NULL;

    if (renamed) {
        g_autofree char *cid =
            g_strconcat(cleaning->repo->name, ":", g_strdelimit(renamed, "/", ':'), NULL);
        return fail(err,
                    "nothing was committed: an entry has a secret in its name; rename it with `ckx "
                    "mv %s ::NAME`",
                    shell_quoted(cid));
    }
    return !is_changing(cleaning, name) ||
           fail(err,
                "nothing was committed: %s has secrets to take out, and is still being recorded",
                before);
}

/* The first copy is the one that has all that was ever there. */
static bool keep_original(const Cleaning *cleaning, const char *name, GError **err)
{
    g_autofree char *path = fs_join(cleaning->repo->path, name),
                    *copy = fs_join(cleaning->originals, name), *dir = g_path_get_dirname(copy);
    g_autofree char *top = path_in_home(ORIGINALS_DIR);

    if (fs_exists(copy))
        return true;

    g_autoptr(GBytes) bytes = rewrite_read_file(path, err);
    return bytes && fs_make_lasting_dirs(top, err) &&
           (chmod(top, 0700) == 0 || fail_errno(err, "cannot protect %s", top)) &&
           fs_make_lasting_dirs(dir, err) &&
           fs_write(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), FS_DURABLE, err);
}

static bool draft_file(const Rewritten *file, void *data, GError **err)
{
    Cleaning *cleaning = data;
    g_autofree char *owner = layout_owner(file->name ? file->name : file->new_name);

    if (!check_may_change(cleaning, file, err) ||
        (!cleaning->draft && !(cleaning->draft = scratch_new(cleaning->repo->path, err))))
        return false;
    if (owner)
        texts_add_unique(cleaning->entries, owner);
    if (file->name && !text_equal(file->name, file->new_name))
        g_ptr_array_add(cleaning->leaving, g_strdup(file->name));
    if (!file->new_name)
        return true;

    g_autofree char *path = fs_join(cleaning->draft, "new", file->new_name),
                    *dir = g_path_get_dirname(path);
    g_autoptr(GBytes) content =
        file->content ? g_bytes_ref(file->content) : read_file(file->name, cleaning, err);
    if (!fs_exists(path))
        g_ptr_array_add(cleaning->arriving, g_strdup(file->new_name));
    return content && fs_make_dirs(dir, err) &&
           fs_write(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content), FS_DERIVED,
                    err);
}

/* Whoever could replay a recording without a question still can. */
static bool carry_consent(const Cleaning *cleaning, const char *name, GError **err)
{
    g_autofree char *folder = g_path_get_dirname(name);
    g_autofree char *before = fs_join(cleaning->repo->path, folder),
                    *after = fs_join(cleaning->draft, "new", name);

    return file_role(name) != FILE_HEADER || !origin_is_accepted(NULL, before) ||
           origin_accept_file(after, err);
}

static bool publish(const Cleaning *cleaning, GError **err)
{
    g_autoptr(Batch) batch = batch_new();

    if (!batch_only_forward(batch, cleaning->draft, err))
        return false;
    for (guint i = 0; i < cleaning->leaving->len; i++) {
        const char *name = cleaning->leaving->pdata[i];
        g_autofree char *from = fs_join(cleaning->repo->path, name),
                        *to = g_strdup_printf("%s/gone-%u", cleaning->draft, i);
        if (!keep_original(cleaning, name, err))
            return false;
        batch_add(batch, from, to);
    }
    LIST_EACH (const char, name, cleaning->arriving) {
        g_autofree char *from = fs_join(cleaning->draft, "new", name),
                        *to = fs_join(cleaning->repo->path, name), *dir = g_path_get_dirname(to);
        if ((fs_exists(to) && !keep_original(cleaning, name, err)) ||
            !carry_consent(cleaning, name, err) || !fs_make_lasting_dirs(dir, err))
            return false;
        (file_role(name) == FILE_OUTCOME ? batch_add_mark : batch_add)(batch, from, to);
    }
    return batch_run(batch, err);
}

bool changes_clean(const Clone *clone, const Changes *changes, RepoState *state, GError **err)
{
    g_autofree char *top = path_in_home(ORIGINALS_DIR);
    g_auto(Cleaning) cleaning = {.repo = clone->repo,
                                 .names = g_ptr_array_new_with_free_func(g_free),
                                 .arriving = g_ptr_array_new_with_free_func(g_free),
                                 .leaving = g_ptr_array_new_with_free_func(g_free),
                                 .originals = fs_join(top, clone->repo->name),
                                 .entries = &state->cleaned};
    g_autoptr(SecretFilter) filter = secret_filter_new();

    if (!list_names(&cleaning, changes, err))
        return false;

    g_autoptr(RewriteAccount) account =
        rewrite_file_set(&(FileSet){AS_WORDS(cleaning.names->pdata), read_file, draft_file,
                                    &cleaning, locate_file, NULL},
                         (TextFilter *[]){secret_filter_base(filter), NULL}, err);
    if (!account)
        return false;
    state->with_secrets = g_steal_pointer(&account->with_secrets);
    if (!cleaning.draft)
        return true;
    if (!state->cleaned)
        state->cleaned = g_ptr_array_new();
    state->originals = g_strdup(cleaning.originals);
    return publish(&cleaning, err);
}
