#include "archive/filtering.h"

#include <fcntl.h>
#include <string.h>

#include "base/fs_draft.h"
#include "base/paths.h"
#include "base/text.h"
#include "redact/rewrite.h"

#define MOST_BYTES_IN_MEMORY ((size_t)64 << 20)

typedef struct {
    ZipContents *contents;
    GPtrArray *renames; /* each old name, and then the new one */
    GPtrArray *dropped;
    size_t in_memory;
    Scratch **scratch;
    /* One file for the rest, since making each its own takes longer than zipping. */
    char *spool_path;
    Fd spool;
    guint64 spooled;
} Filtering;

static GBytes *read_member(const char *name, void *data, GError **err)
{
    const ZipContents *contents = ((Filtering *)data)->contents;
    const char *text = zip_contents_text(contents, name);

    return text ? g_bytes_new(text, strlen(text))
                : rewrite_read_file(zip_contents_path(contents, name), err);
}

static char *locate_member(const char *name, void *data)
{
    return g_strdup(zip_contents_path(((Filtering *)data)->contents, name));
}

static bool spool(const char *bytes, size_t length, void *data, GError **err)
{
    Filtering *filtering = data;

    if (!*filtering->scratch) {
        g_autofree char *parent = path_in_cache("work");
        if (!(*filtering->scratch = scratch_new(parent, err)))
            return false;
        filtering->spool_path = fs_join(*filtering->scratch, "spool");
        filtering->spool = open(filtering->spool_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    filtering->spooled += length;
    return (filtering->spool >= 0 && fs_write_all(filtering->spool, bytes, length)) ||
           fail_errno(err, "cannot write %s", filtering->spool_path);
}

static bool write_member(const Rewritten *file, void *data, GError **err)
{
    Filtering *filtering = data;

    if (!file->new_name) {
        g_ptr_array_add(filtering->dropped, g_strdup(file->name));
    } else if (!file->name) {
        zip_contents_add_text(filtering->contents, file->new_name, "");
    } else if (!text_equal(file->name, file->new_name)) {
        g_ptr_array_add(filtering->renames, g_strdup(file->name));
        g_ptr_array_add(filtering->renames, g_strdup(file->new_name));
    }
    if (file->appended)
        zip_contents_change(filtering->contents, file->name,
                            &(NewContent){.path = filtering->spool_path,
                                          .offset = filtering->spooled - file->appended,
                                          .length = file->appended,
                                          .sha256 = file->sha256});
    if (!file->content)
        return true;

    NewContent content = {.length = g_bytes_get_size(file->content), .sha256 = file->sha256};
    if (content.length <= MOST_BYTES_IN_MEMORY - filtering->in_memory) {
        filtering->in_memory += content.length;
        content.data = content.length ? g_bytes_get_data(file->content, NULL) : "";
    } else {
        content.offset = filtering->spooled;
        if (!spool(g_bytes_get_data(file->content, NULL), content.length, filtering, err))
            return false;
        content.path = filtering->spool_path;
    }
    zip_contents_change(filtering->contents, file->name ? file->name : file->new_name, &content);
    return true;
}

static void take_account(ZipResult *result, RewriteAccount *account)
{
    LIST_EACH (const char, name, account->left_out)
        list_add(&result->left_out, g_strdup(name));
    result->private = g_steal_pointer(&account->private);
    result->with_secrets = g_steal_pointer(&account->with_secrets);
    result->unchanged = g_steal_pointer(&account->unchanged);
    result->records_changed = account->records_changed;
    result->sources_changed = account->sources_changed;
    result->compressed = account->compressed;
    result->run_files_unsearched = account->run_files_unsearched;
}

bool filter_contents(ZipContents *contents, TextFilter *const *filters, Scratch **scratch,
                     ZipResult *result, GError **err)
{
    g_autofree const char **names = zip_contents_names(contents);
    g_autoptr(GPtrArray) renames = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
    Filtering filtering = {contents, renames, dropped, .scratch = scratch, .spool = -1};
    g_autoptr(RewriteAccount) account = rewrite_file_set(
        &(FileSet){names, read_member, write_member, &filtering, locate_member, spool}, filters,
        err);
    bool good = account != NULL;

    if (account)
        take_account(result, account);
    fd_close(filtering.spool);
    g_free(filtering.spool_path);
    for (guint i = 0; i < dropped->len; i++)
        zip_contents_remove(contents, dropped->pdata[i]);
    for (guint i = 0; good && i < renames->len; i += 2) {
        const char *from = renames->pdata[i], *to = renames->pdata[i + 1];
        /* Kept files that have become the same are one file. */
        good = zip_contents_rename(contents, from, to) || file_role(to) == FILE_KEPT ||
               fail(err, "%s would become %s, which is there too; rename one", from, to);
        if (g_str_has_suffix(from, "/.cm/meta.json"))
            list_add(&result->renamed, g_strndup(to, strlen(to) - strlen("/.cm/meta.json")));
    }
    return good;
}
