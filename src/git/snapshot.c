#include "git/snapshot.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_kinds.h"
#include "base/fs_tree.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "secret/secrets.h"
#include "store/git_tree.h"

#define MAX_UNTRACKED_BYTES ((off_t)32 << 20)
#define MAX_MODULE_DEPTH 32

git_repository *objects_open(const GPtrArray *folders, GError **err)
{
    const char *what = "open the cache of revisions";
    g_autofree char *own = path_in_cache("revisions/objects");
    g_autoptr(git_odb) database = NULL;
    git_repository *objects = NULL;

    if (!fs_make_dirs(own, err) || !library_ok(git_odb_open(&database, own), what, err))
        return NULL;
    LIST_EACH (const char, folder, folders) {
        if (!library_ok(git_odb_add_disk_alternate(database, folder), what, err))
            return NULL;
    }
    return library_ok(git_repository_wrap_odb(&objects, database), what, err) ? objects : NULL;
}

/* .git/modules also has the submodules that only older commits use. */
static void list_modules(const char *dir, int depth, GPtrArray **folders)
{
    g_autofree char *objects = fs_join(dir, "objects"), *head = fs_join(dir, "HEAD");
    bool is_repository = fs_is_dir(objects) && fs_is_file(head);
    g_autoptr(GPtrArray) names = fs_list(dir);

    if (is_repository)
        texts_add_unique(folders, objects);
    for (guint i = 0; depth < MAX_MODULE_DEPTH && i < names->len; i++) {
        g_autofree char *inner = fs_join(dir, names->pdata[i]);
        if (!is_repository || text_equal(names->pdata[i], "modules"))
            list_modules(inner, depth + 1, folders);
    }
}

static git_repository *open_submodule(git_repository *project, const char *path)
{
    g_autofree char *dir = fs_join(git_repository_workdir(project), path);
    return git_tree_is_top(dir) && !g_file_test(dir, G_FILE_TEST_IS_SYMLINK)
               ? repository_open(dir, NULL)
               : NULL;
}

void objects_list(git_repository *project, GPtrArray **folders)
{
    g_autoptr(git_index) index = NULL;

    list_modules(git_repository_commondir(project), 0, folders);
    git_repository_index(&index, project);
    for (size_t i = 0; index && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        g_autoptr(git_repository) inner =
            entry->mode == GIT_FILEMODE_COMMIT ? open_submodule(project, entry->path) : NULL;
        if (inner)
            objects_list(inner, folders);
    }
}

typedef struct {
    git_repository *objects, *project;
    git_index *files;
    GPtrArray *untracked, *skipped; /* paths */
    cJSON *only_named;
} Gathered;

static bool add_file(const Gathered *gathered, const char *path, const git_oid *id, unsigned mode,
                     GError **err)
{
    git_index_entry entry = {.path = path, .id = *id, .mode = mode};
    return library_ok(git_index_add(gathered->files, &entry), "list a revision's files", err);
}

static bool add_tree(const Gathered *gathered, const git_oid *id, const char *prefix, GError **err);

/* A submodule that the user never fetched is one that their own builds do without. */
static bool add_submodule(const Gathered *gathered, const git_oid *id, const char *path,
                          GError **err)
{
    g_autofree char *dir = fs_join(git_repository_workdir(gathered->project), path);
    g_autoptr(git_commit) commit = NULL;

    if (git_commit_lookup(&commit, gathered->objects, id) == 0)
        return add_tree(gathered, git_commit_tree_id(commit), path, err);
    if (git_tree_is_top(dir))
        return fail(err, "the submodule %s lacks a commit; run `git -C %s fetch origin %s`", path,
                    shell_quoted(dir), git_oid_tostr_s(id));
    warn("the submodule %s is left empty; `git submodule update --init --recursive`, at a "
         "revision that has it, fetches it",
         path);
    return add_file(gathered, path, id, GIT_FILEMODE_COMMIT, err);
}

static bool add_tree(const Gathered *gathered, const git_oid *id, const char *prefix, GError **err)
{
    g_autoptr(git_tree) tree = NULL;

    if (!library_ok(git_tree_lookup(&tree, gathered->objects, id), "read a revision", err))
        return false;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        g_autofree char *path = fs_join(prefix, git_tree_entry_name(entry));
        const git_oid *inner = git_tree_entry_id(entry);
        unsigned mode = git_tree_entry_filemode(entry);
        if (!(mode == GIT_FILEMODE_TREE     ? add_tree(gathered, inner, path, err)
              : mode == GIT_FILEMODE_COMMIT ? add_submodule(gathered, inner, path, err)
                                            : add_file(gathered, path, inner, mode, err)))
            return false;
    }
    return true;
}

static bool write_tree(const Gathered *gathered, git_oid *tree, GError **err)
{
    return library_ok(git_index_write_tree_to(tree, gathered->files, gathered->objects),
                      "read a revision's files", err);
}

bool snapshot_commit(git_repository *objects, git_repository *project, const git_oid *commit,
                     git_oid *tree, GError **err)
{
    g_autoptr(git_tree) top = tree_of_commit(objects, commit, err);
    g_autoptr(git_index) files = NULL;

    if (!top || !library_ok(git_index_new(&files), "read a revision", err))
        return false;

    Gathered gathered = {.objects = objects, .project = project, .files = files};
    return add_tree(&gathered, git_tree_id(top), "", err) && write_tree(&gathered, tree, err);
}

/* In other code than a shell's, names say little. */
static bool holds_secret(const char *path, const char *content, size_t length)
{
    g_autoptr(GString) concealed =
        g_str_has_suffix(path, "sh") ? conceal_output(secrets(), content, length) : NULL;
    return concealed || concealer_finds(secrets(), content, length);
}

/* A file that has been deleted is simply not there. */
static bool add_from_disk(const Gathered *gathered, const char *path, bool tracked, GError **err)
{
    g_autofree char *place = fs_join(git_repository_workdir(gathered->project), path);
    struct stat status;
    size_t length = 0;
    git_oid id;

    if (lstat(place, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;

    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(place, NULL) : NULL;
    g_autofree char *content = target ? NULL : fs_read(place, G_MAXINT, &length, err);
    unsigned mode = target                     ? GIT_FILEMODE_LINK
                    : status.st_mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE
                                               : GIT_FILEMODE_BLOB;
    if (content &&
        (tracked ? file_is_private(path, place)
                 : !file_is_source(path, place) || holds_secret(path, content, length))) {
        g_autofree char *sum =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)content, length);
        if (!g_utf8_validate(path, -1, NULL)) {
            warn("the working tree is taken without %s, since its name is not UTF-8", path);
            return true;
        }
        json_set_new(gathered->only_named, path, cJSON_CreateString(sum));
    }
    return (target || content) &&
           library_ok(git_blob_create_from_buffer(&id, gathered->objects, target ? target : content,
                                                  target ? strlen(target) : length),
                      "copy the working tree", err) &&
           add_file(gathered, path, &id, mode, err);
}

static bool is_in_build_folder(const char *top, const char *path)
{
    g_autofree char *folder = g_strdup(path);

    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        for (const char *const *sign = WORDS("CMakeCache.txt", "CACHEDIR.TAG", "build.ninja",
                                             "config.status", "pyvenv.cfg");
             *sign; sign++) {
            g_autofree char *marker = fs_join(top, folder, *sign);
            if (fs_exists(marker))
                return true;
        }
    }
    return false;
}

/* A stale build would be measured in place of the sources, and hidden files may be secrets. */
static bool is_measured(const char *top, const char *path)
{
    g_autofree char *place = fs_join(top, path), *name = g_path_get_basename(path);

    return path[0] != '.' && !strstr(path, "/.") && !fs_is_dir(place) &&
           fs_size(place) <= MAX_UNTRACKED_BYTES && !fs_is_compiled(place) &&
           !text_equal(name, "CMakeCache.txt") && !is_in_build_folder(top, path);
}

/* CI jobs often keep $CKX_HOME inside the project. */
static bool is_in_ckx_home(const char *top, const char *path)
{
    g_autofree char *place = fs_join(top, path), *home = path_in_home("");
    g_autofree char *real = fs_real_path(home);
    g_autofree char *prefix = real ? g_strconcat(real, "/", NULL) : NULL;
    return prefix && text_after(place, prefix) && !text_after(top, prefix);
}

static bool add_untracked(const Gathered *gathered, const char *path, GError **err)
{
    const char *top = git_repository_workdir(gathered->project);

    if (is_in_ckx_home(top, path))
        return true;

    bool taken = is_measured(top, path);
    g_ptr_array_add(taken ? gathered->untracked : gathered->skipped, g_strdup(path));
    return !taken || add_from_disk(gathered, path, false, err);
}

static bool add_working_tree(const Gathered *gathered, git_repository *git, const char *prefix,
                             GError **err)
{
    const char *what = "read the working tree (a split or sparse index is not supported)";
    g_autoptr(git_index) index = NULL;
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
    git_diff_options options;

    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                    GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_SUBMODULES;
    if (!library_ok(git_repository_index(&index, git), what, err) ||
        !library_ok(git_diff_index_to_workdir(&diff, git, index, &options), what, err))
        return false;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        g_autofree char *path = fs_join(prefix, delta->new_file.path);
        g_hash_table_add(changed, (void *)delta->new_file.path);
        if (delta->status == GIT_DELTA_UNTRACKED && !add_untracked(gathered, path, err))
            return false;
    }
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        g_autofree char *path = fs_join(prefix, entry->path);
        g_autofree char *place = fs_join(git_repository_workdir(git), entry->path);
        bool is_submodule = entry->mode == GIT_FILEMODE_COMMIT;
        g_autoptr(git_repository) inner = is_submodule ? open_submodule(git, entry->path) : NULL;
        /* git was told not to look at these, but what is there is what a build would see. */
        bool unwatched = (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) ||
                         (entry->flags & GIT_INDEX_ENTRY_VALID);
        bool differs = unwatched ? fs_exists(place) : g_hash_table_contains(changed, entry->path);
        if (!(inner          ? add_working_tree(gathered, inner, path, err)
              : is_submodule ? add_submodule(gathered, &entry->id, path, err)
              : differs      ? add_from_disk(gathered, path, true, err)
                             : add_file(gathered, path, &entry->id, entry->mode, err)))
            return false;
    }
    return true;
}

static void mention(const GPtrArray *paths, const char *verb)
{
    int count = (int)paths->len;
    g_autofree char *list = texts_briefly(paths);

    if (count)
        notice("The working tree %s %d untracked file%s: %s", verb, count, text_plural(count),
               list);
}

bool snapshot_working_tree(git_repository *objects, git_repository *project, git_oid *tree,
                           cJSON *only_named, GError **err)
{
    g_autoptr(GPtrArray) untracked = g_ptr_array_new_with_free_func(g_free),
                         skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(git_index) files = NULL;

    if (!library_ok(git_index_new(&files), "read the working tree", err))
        return false;

    Gathered gathered = {objects, project, files, untracked, skipped, only_named};
    if (!add_working_tree(&gathered, project, "", err))
        return false;
    mention(untracked, "is taken with");
    mention(skipped, "is taken without");
    return write_tree(&gathered, tree, err);
}
