#include "archive/export.h"

#include <string.h>
#include <sys/stat.h>

#include "archive/filtering.h"
#include "archive/repeats.h"
#include "archive/zip_write.h"
#include "base/file_kinds.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/output.h"
#include "base/text.h"
#include "record/inputs_files.h"
#include "record/run_files.h"
#include "redact/identity.h"
#include "redact/roles.h"
#include "redact/secret_filter.h"
#include "store/git_protocol.h"
#include "store/git_tree.h"
#include "store/lookup.h"

typedef struct {
    ZipContents *contents;
    GHashTable *owners; /* MODULE/NAME and MODULE/UID, to the CID that has it */
    ZipResult *result;
    const char *archive;
    /* For a whole repo, which may be a user's project with much else in it: */
    char *top;           /* of the git project that it is in, or NULL */
    GHashTable *tracked; /* NULL until a file needs it */
} Export;

/* The folder that is that many levels down the name, or NULL. */
static char *folder_of(const Repo *repo, const char *name, int levels)
{
    const char *end = strchr(name, '/');

    while (end && --levels)
        end = strchr(end + 1, '/');
    return end ? g_strdup_printf("%s/%.*s", repo->path, (int)(end - name), name) : NULL;
}

/* Keys and the like do not. `name` is from the repo's top. */
static bool belongs_in_entry(const Repo *repo, const char *name)
{
    g_autofree char *dir = file_role(name) == FILE_OF_USER ? folder_of(repo, name, 2) : NULL;
    return !dir || !entry_file_is_private(dir, name + strlen(dir) - strlen(repo->path));
}

/* If git cannot be asked, nothing is known to be tracked. */
static bool is_tracked(Export *export, const Repo *repo, const char *name)
{
    if (!export->tracked) {
        g_autofree char *real = fs_real_path(repo->path);
        const char *inside = text_after(real, export->top);
        g_autofree char *folder = text_is_empty(inside) ? NULL : g_strconcat(inside + 1, "/", NULL);
        g_autoptr(RevisionAnswer) answer = git_ask_revisions(
            "tracked", &(RevisionRequest){.project = export->top, .folder = folder}, NULL);
        export->tracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        LIST_EACH (const char, file, answer ? answer->tracked : NULL)
            g_hash_table_add(export->tracked, g_strdup(file));
    }
    return g_hash_table_contains(export->tracked, name);
}

static bool has_ck_folder(const Repo *repo, const char *name, int levels)
{
    g_autofree char *dir = folder_of(repo, name, levels),
                    *hidden = dir ? fs_join(dir, ".cm") : NULL;
    return hidden && fs_is_dir(hidden);
}

/* Beside the entries of a git project, only what git tracks and sources next to an entry do. */
static bool belongs_in_repo(Export *export, const Repo *repo, const char *name)
{
    if (file_role(name) != FILE_OF_USER || has_ck_folder(repo, name, 2))
        return belongs_in_entry(repo, name);

    g_autofree char *path = fs_join(repo->path, name);
    return !file_is_private(name, path) &&
           (!export->top || is_tracked(export, repo, name) ||
            (has_ck_folder(repo, name, 1) && file_is_source(name, path)));
}

static void warn_of_left_out(const char *path)
{
    g_autofree char *target = fs_exists(path) ? NULL : g_file_read_link(path, NULL);

    if (target)
        warn("%s was left out: it is a broken link to %s", path, target);
    else
        warn("%s was left out: it is not a plain file", path);
}

/* `under` is an entry's folder, or "" for the whole repo. */
static bool add_folder(Export *export, const Repo *repo, const char *under, GError **err)
{
    g_autofree char *dir = fs_join(repo->path, under);
    g_autoptr(GPtrArray) files =
        fs_list_files_noting(dir, member_is_private, warn_of_left_out, err);
    struct stat archive, file;
    bool replacing = stat(export->archive, &archive) == 0;

    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *name = fs_join(under, files->pdata[i]);
        g_autofree char *path = fs_join(dir, files->pdata[i]);
        bool is_archive = replacing && stat(path, &file) == 0 && file.st_dev == archive.st_dev &&
                          file.st_ino == archive.st_ino;
        if (is_archive || member_is_private(name))
            continue;
        if (*under ? belongs_in_entry(repo, name) : belongs_in_repo(export, repo, name))
            zip_contents_add_file(export->contents, name, path);
        else
            list_add(&export->result->left_out, g_strdup(name));
    }
    return files != NULL;
}

static void add_alias_file(Export *export, const char *dir, const char *kind, const char *name,
                           const char *content)
{
    g_autofree char *file = g_strconcat("alias-", kind, "-", name, NULL);
    g_autofree char *member = fs_join(dir, ".cm", file), *line = g_strconcat(content, "\n", NULL);

    zip_contents_add_text(export->contents, member, line);
}

static void add_alias(Export *export, const char *dir, const char *alias, const char *uid)
{
    if (uid && !is_uid(alias)) {
        add_alias_file(export, dir, "a", alias, uid);
        add_alias_file(export, dir, "u", uid, alias);
    }
}

static bool claim(Export *export, const Entry *entry, const char *uoa, GError **err)
{
    g_autofree char *key = fs_join(entry->module, uoa), *cid = entry_cid(entry);
    const char *owner = g_hash_table_lookup(export->owners, key);

    if (owner && !text_equal(owner, cid))
        return fail(err, "%s and %s have the same name or UID, so one archive cannot hold both",
                    owner, cid);
    g_hash_table_insert(export->owners, g_steal_pointer(&key), g_steal_pointer(&cid));
    return true;
}

/* An entry that a pattern `matched` is passed over if its files cannot be listed. */
static bool add_entry(Export *export, Entry *entry, bool matched, GError **err)
{
    g_autofree char *folder = fs_join(entry->module, entry->name), *cid = entry_cid(entry);
    g_autofree char *module_uid = NULL;

    if (text_equal(g_hash_table_lookup(export->owners, folder), cid))
        return true;
    if (!claim(export, entry, entry->name, err) || !claim(export, entry, entry_uid(entry), err))
        return false;

    g_autoptr(GError) damage = NULL;
    if (!add_folder(export, entry->repo, folder, matched ? &damage : err)) {
        if (matched)
            warn("leaving out a damaged entry: %s", damage->message);
        return matched;
    }
    store_module(entry->store, entry->module, NULL, &module_uid, NULL);
    add_alias(export, "", entry->module, module_uid);
    add_alias(export, entry->module, entry->name, entry_uid(entry));
    list_add(&export->result->entries, g_strdup(cid));
    return true;
}

static bool add_matches(Export *export, const Store *store, const Cid *cid, const char *const *tags,
                        GError **err)
{
    bool is_pattern = cid_part_is_pattern(cid->entry) || cid_part_is_pattern(cid->module);

    if (!is_pattern && !*tags) {
        g_autoptr(Entry) entry = store_find(store, cid, err);
        return entry && add_entry(export, entry, false, err);
    }

    g_autoptr(GPtrArray) entries = store_search(store, cid, *tags ? tags : NULL, err);
    if (entries && !entries->len) {
        g_autofree char *text = cid_text(cid);
        error_set(err, CKX_NOT_FOUND, "nothing matches %s%s", text, *tags ? " and the tags" : "");
        return false;
    }
    for (guint i = 0; entries && i < entries->len; i++) {
        /* An archive of nothing is no success. */
        bool last_hope = i + 1 == entries->len && !export->result->entries->len;
        if (!add_entry(export, entries->pdata[i], !last_hope, err))
            return false;
    }
    return entries != NULL;
}

static bool add_repo(Export *export, const Store *store, const char *name, GError **err)
{
    const Repo *repo = store_repo(store, name, err);

    if (!repo)
        return false;
    if (!fs_exists(repo->path)) {
        error_set(err, CKX_NOT_FOUND, "repo:%s has no files", repo->name);
        return false;
    }

    g_autoptr(Cid) all = cid_new(repo->name, NULL, NULL);
    g_autoptr(GPtrArray) entries = store_list(store, all, err);
    for (guint i = 0; entries && i < entries->len; i++)
        list_add(&export->result->entries, entry_cid(entries->pdata[i]));

    export->top = git_tree_top(repo->path);
    bool added = entries && add_folder(export, repo, "", err);
    g_clear_pointer(&export->tracked, g_hash_table_unref);
    g_clear_pointer(&export->top, g_free);
    return added;
}

static bool gather(Export *export, const Store *store, const ArchiveRequest *request, GError **err)
{
    const char *const *tags = request->tags ? AS_WORDS(request->tags) : WORDS(NULL);

    LIST_EACH (const char, operand, request->cids) {
        g_autoptr(Cid) cid = cid_parse(operand, err);
        g_autofree char *module = NULL;
        if (!cid)
            return false;
        if (cid->module)
            store_module(store, cid->module, &module, NULL, NULL);

        bool whole = text_equal(module, "repo");
        if (whole && (request->cids->len > 1 || *tags || cid_part_is_pattern(cid->entry)))
            return fail_usage(err, "a repo is zipped whole and alone, as repo:NAME; to choose "
                                   "among its entries write 'NAME:*:*'");
        if (whole ? !add_repo(export, store, cid->entry, err)
                  : !add_matches(export, store, cid, tags, err))
            return false;
    }
    return true;
}

/* Secrets always go. With no `anonymous`, names leave what ckx wrote; with it, the user's files
 * too. */
static bool redact(ZipContents *contents, const ArchiveRequest *request, Scratch **scratch,
                   ZipResult *result, GError **err)
{
    bool everywhere = request->anonymous == MAYBE_YES;
    bool anonymous = request->anonymous != MAYBE_NO;
    g_autoptr(IdentityFilter) identity = identity_filter_new(everywhere);
    g_autoptr(SecretFilter) secrets = secret_filter_new();
    TextFilter *const filters[] = {secret_filter_base(secrets),
                                   anonymous ? identity_filter_base(identity) : NULL, NULL};

    result->anonymous = everywhere  ? ANONYMOUS_EVERYWHERE
                        : anonymous ? ANONYMOUS_IN_RECORDS
                                    : ANONYMOUS_NOWHERE;
    if (!filter_contents(contents, filters, scratch, result, err))
        return false;
    result->secrets_removed_from = (int)secret_filter_count(secrets);
    identity_filter_warn(identity);
    return true;
}

static ZipCounts count_contents(const ZipContents *contents)
{
    g_autofree const char **names = zip_contents_names(contents);
    int by_role[FILE_NAME] = {0}, run_files = 0;

    for (const char **name = names; *name; name++) {
        FileRole role = file_role(*name);
        if (role == FILE_TRACE && run_file_is_stored_at(*name))
            run_files++;
        else
            by_role[role] += !is_inputs_file(fs_last_part(*name));
    }
    return (ZipCounts){.recordings = by_role[FILE_HEADER],
                       .traces = by_role[FILE_TRACE],
                       .run_files = run_files,
                       .kept = by_role[FILE_KEPT],
                       .own = by_role[FILE_OF_USER] + by_role[FILE_DESCRIPTION]};
}

bool archive_zip(Store *store, const ArchiveRequest *request, ZipResult *result, GError **err)
{
    g_autoptr(ZipContents) contents = zip_contents_new();
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Scratch) scratch = NULL;
    ArchiveSize size = {0};

    result->entries = g_ptr_array_new();
    result->left_out = g_ptr_array_new();
    if (!output_check(request->archive, NULL, request->overwrite, err) ||
        !gather(&(Export){contents, owners, result, .archive = request->archive}, store, request,
                err) ||
        !redact(contents, request, &scratch, result, err))
        return false;
    repeats_leave_out(contents);
    if (!zip_write(contents, request->archive, &size, err))
        return false;
    result->contents = count_contents(contents);
    result->archive = g_canonicalize_filename(request->archive, NULL);
    result->files = (int)size.members;
    result->bytes = (gint64)size.bytes;
    return true;
}
