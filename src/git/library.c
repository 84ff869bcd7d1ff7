#include "git/library.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tool.h"

static int note_wildcard(const git_config_entry *entry, void *all_are_safe)
{
    /* An empty value takes back the ones before it. */
    if (text_is_empty(entry->value) || text_equal(entry->value, "*"))
        *(bool *)all_are_safe = !text_is_empty(entry->value);
    return 0;
}

void library_start(void)
{
    g_autoptr(git_config) config = NULL;
    bool all_are_safe = false;

    /* A hook or an alias that calls ckx has these set for another repository. */
    for (const char *const *name = WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                         "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR");
         *name; name++)
        g_unsetenv(*name);
    git_libgit2_init();
    /* By default a folder of over a hundred entries is unpacked again for every path under it. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)64 << 20);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    /* git takes safe.directory=*, which CI images often set; libgit2 1.5 does not. */
    if (git_config_open_default(&config) == 0)
        git_config_get_multivar_foreach(config, "safe.directory", NULL, note_wildcard,
                                        &all_are_safe);
    if (all_are_safe)
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
}

bool library_ok(int code, const char *what, GError **err)
{
    /* libgit2 1.5 gives no reason when it cannot write a file's object. */
    const char *fallback =
        errno == ENOSPC || errno == EDQUOT ? g_strerror(errno) : "libgit2 failed";
    const git_error *last = git_error_last();

    return code >= 0 || (interrupt_check(err) &&
                         fail(err, "cannot %s: %s", what, last ? last->message : fallback));
}

/* libgit2 1.5 returns 0 although it could not write the commit, but leaves the reason behind. */
bool commit_was_written(int code, git_repository *git, const git_oid *id, const char *what,
                        GError **err)
{
    const git_error *last = git_error_last();
    g_autofree char *reason = g_strdup(last ? last->message : "libgit2 failed");
    g_autoptr(git_commit) commit = NULL;

    return library_ok(code, what, err) &&
           (git_commit_lookup(&commit, git, id) == 0 || fail(err, "cannot %s: %s", what, reason));
}

static bool belongs_to_another_user(const char *dir)
{
    g_autofree char *hidden = fs_join(dir, ".git");
    struct stat status;

    return (stat(dir, &status) == 0 && status.st_uid != geteuid()) ||
           (stat(hidden, &status) == 0 && status.st_uid != geteuid());
}

git_repository *repository_open(const char *dir, GError **err)
{
    g_autofree char *what = g_strconcat("open the git repository at ", dir, NULL);
    git_repository *git = NULL;
    int code = git_repository_open_ext(&git, dir, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);

    /* With no safe.directory at all, libgit2 says "not found". */
    if ((code == GIT_EOWNER || code == GIT_ENOTFOUND) && belongs_to_another_user(dir)) {
        error_set(err, CKX_FAILED,
                  "cannot %s: it belongs to another user; if you trust them, run `git config "
                  "--global --add safe.directory %s`",
                  what, shell_quoted(dir));
        return NULL;
    }
    if (code < 0 && git_error_last() &&
        strstr(git_error_last()->message, "extensions.refstorage")) {
        error_set(err, CKX_FAILED,
                  "cannot %s: it keeps its references in a reftable, which libgit2 cannot read; "
                  "use a `git clone --ref-format=files` of it, or with git 2.48 or later run `git "
                  "refs migrate --ref-format=files` there",
                  what);
        return NULL;
    }
    return library_ok(code, what, err) ? git : NULL;
}

char *config_text(git_repository *git, const char *key)
{
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) value = {0};

    return git_repository_config(&config, git) == 0 &&
                   git_config_get_string_buf(&value, config, key) == 0
               ? g_strdup(value.ptr)
               : NULL;
}

bool config_set(git_repository *git, const char *key, const char *value, GError **err)
{
    const char *what = "change git's settings";
    g_autofree char *present = config_text(git, key);
    g_autoptr(git_config) config = NULL;

    return text_equal(present, value) ||
           (library_ok(git_repository_config(&config, git), what, err) &&
            library_ok(git_config_set_string(config, key, value), what, err));
}

git_oid id_of_reference(git_repository *git, const char *name)
{
    git_oid id;
    return git_reference_name_to_id(&id, git, name) == 0 ? id : (git_oid){0};
}

char *id_text(const git_oid *id)
{
    return git_oid_is_zero(id) ? NULL : g_strdup(git_oid_tostr_s(id));
}

git_tree *tree_of_commit(git_repository *git, const git_oid *commit, GError **err)
{
    g_autoptr(git_commit) found = NULL;
    git_tree *tree = NULL;
    git_oid id;

    if (git_oid_is_zero(commit))
        git_odb_hash(&id, "", 0, GIT_OBJECT_TREE);
    else if (library_ok(git_commit_lookup(&found, git, commit), "read a commit", err))
        id = *git_commit_tree_id(found);
    else
        return NULL;
    return library_ok(git_tree_lookup(&tree, git, &id), "read a commit's files", err) ? tree : NULL;
}

bool tree_has(git_tree *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = NULL;
    return git_tree_entry_bypath(&entry, tree, path) == 0;
}

git_diff *trees_compare(git_repository *git, git_tree *from, git_tree *to, GError **err)
{
    git_diff_options options;
    git_diff *diff = NULL;

    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_SKIP_BINARY_CHECK;
    return from && to &&
                   library_ok(git_diff_tree_to_tree(&diff, git, from, to, &options),
                              "compare two commits", err)
               ? diff
               : NULL;
}

bool path_is_tame(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_auto(GStrv) parts = g_strsplit(lower, "/", -1);

    for (char **part = parts; *part; part++) {
        if (g_strv_contains(WORDS("", ".", "..", ".git"), *part))
            return false;
    }
    return *parts != NULL;
}

bool blob_write(git_repository *git, const git_oid *id, unsigned mode, const char *path,
                GError **err)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autoptr(git_blob) blob = NULL;

    if (!library_ok(git_blob_lookup(&blob, git, id), "read a file from git", err) ||
        !fs_make_dirs(dir, err))
        return false;

    const char *content = git_blob_rawcontent(blob);
    if (mode == GIT_FILEMODE_LINK) {
        g_autofree char *target = g_strndup(content, git_blob_rawsize(blob));
        return symlink(target, path) == 0 || fail_errno(err, "cannot write %s", path);
    }

    Fd fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                 mode == GIT_FILEMODE_BLOB_EXECUTABLE ? 0777 : 0666);
    bool written = fd >= 0 && fs_write_all(fd, content, git_blob_rawsize(blob));
    return (fd >= 0 && close(fd) == 0 && written) || fail_errno(err, "cannot write %s", path);
}

bool user_git_exists(void)
{
    g_autofree char *path = g_find_program_in_path("git");
    return path != NULL;
}

char *user_git(const char *dir, const char *const *arguments, GError **err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) environment = g_get_environ();

    /* A relative core.hooksPath in the user's settings would name files that were just fetched. */
    g_strv_builder_addv(builder, (const char **)WORDS("git", "-c", "core.hooksPath=/dev/null", "-c",
                                                      "core.fsmonitor=false", "-c", "gc.auto=0",
                                                      "-c", "protocol.ext.allow=never"));
    g_strv_builder_addv(builder, (const char **)arguments);
    if (!can_ask())
        environment = g_environ_setenv(environment, "GIT_TERMINAL_PROMPT", "0", false);

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    Tool git = {.argv = AS_WORDS(argv),
                .environment = AS_WORDS(environment),
                .dir = dir,
                .if_absent = "this needs the program git",
                .keeps_stdin = true};
    char *output = tool_output(&git, err);
    return output ? g_strstrip(output) : NULL;
}
