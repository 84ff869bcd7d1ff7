#include "link/relinked.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"
#include "link/relink.h"

#define PATH_LINK "path"
/* The layouts of a larger file would fill the disk, so each is linked again when its turn comes. */
#define LARGEST_KEPT ((off_t)32 << 20)

struct Relinked {
    char *path, *dir;
    char *model; /* the `dir` of the file that it is a copy of, and then it has no relinker */
    Relinker *relinker;
    uint64_t seed;
    int layout;
    struct stat placed;
};

static char *file_of(const char *dir, int layout)
{
    return g_strdup_printf("%s/%d", dir, layout);
}

/* With the original's date, or make would find work to do. */
static bool take_attributes(const char *path, const char *original, GError **err)
{
    struct stat status;

    return (stat(original, &status) == 0 && chmod(path, status.st_mode & ACCESSPERMS) == 0 &&
            utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) ==
                0) ||
           fail_errno(err, "cannot write %s", path);
}

static bool link_or_copy(const char *from, const char *to, GError **err)
{
    unlink(to);
    return link(from, to) == 0 ||
           (fs_copy_file(from, to, err) && take_attributes(to, from, err) && fs_sync(to, err));
}

static bool replace(const char *path, const char *by, GError **err)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *next = g_strdup_printf("%s/.%s.layout", dir, fs_last_part(path));
    bool done = link_or_copy(by, next, err) &&
                (rename(next, path) == 0 || fail_errno(err, "cannot replace %s", path));

    unlink(next);
    return done;
}

bool relinked_needs(const Relinked *file, int layout)
{
    g_autofree char *path = file_of(file->dir, layout);
    return !file->model && !fs_exists(path);
}

bool relinked_link(const Relinked *file, int layout, GError **err)
{
    g_autofree char *path = file_of(file->dir, layout), *original = file_of(file->dir, 0);
    g_autofree char *output = g_strconcat(path, ".new", NULL);

    /* Synced, so that the disk is not still busy with it while a run is timed. */
    return relinker_link(file->relinker, file->seed, layout, output, err) &&
           take_attributes(output, original, err) && fs_sync(output, err) &&
           (rename(output, path) == 0 || fail_errno(err, "cannot create %s", path));
}

static Relinked *keep_original(const char *path, const char *dir, GError **err)
{
    Relinked *file = g_new(Relinked, 1);
    g_autofree char *original = file_of(dir, 0), *note = fs_join(dir, PATH_LINK),
                    *folder = g_path_get_dirname(path);

    *file = (Relinked){.path = g_strdup(path), .dir = g_strdup(dir)};
    if (fs_make_dirs(dir, err) &&
        ((access(folder, W_OK) == 0 && stat(path, &file->placed) == 0 &&
          symlink(path, note) == 0) ||
         fail_errno(err, "it cannot be replaced")) &&
        link_or_copy(path, original, err))
        return file;
    relinked_free(file);
    return NULL;
}

Relinked *relinked_new(const char *path, const char *link, const char *dir, const cJSON *moved,
                       uint64_t seed, GError **err)
{
    Relinked *file = keep_original(path, dir, err);

    if (!file)
        return NULL;
    file->seed = seed;
    file->relinker = relinker_new(link, dir, moved, err);
    if (file->relinker && relinked_link(file, 1, err))
        return file;
    relinked_free(file);
    return NULL;
}

Relinked *relinked_new_copy(const char *path, const Relinked *model, const char *dir, GError **err)
{
    Relinked *file = keep_original(path, dir, err);

    if (file)
        file->model = g_strdup(model->dir);
    return file;
}

void relinked_free(Relinked *file)
{
    relinked_place(file, 0, NULL);
    relinker_free(file->relinker);
    g_free(file->path);
    g_free(file->dir);
    g_free(file->model);
    g_free(file);
}

void relinked_recover(const char *dir)
{
    g_autofree char *note = fs_join(dir, PATH_LINK), *path = g_file_read_link(note, NULL);
    g_autofree char *present = path ? hash_file(path, NULL) : NULL, *original = file_of(dir, 0);
    g_autoptr(GPtrArray) names = fs_list(dir);

    for (guint i = 0; present && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *layout = fs_join(dir, name);
        bool alike = g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, NULL, NULL) &&
                     fs_size(layout) == fs_size(path);
        g_autofree char *digest = alike ? hash_file(layout, NULL) : NULL;
        if (text_equal(digest, present) && replace(path, original, NULL))
            break;
    }
}

bool relinked_is_intact(const Relinked *file)
{
    struct stat now;

    return stat(file->path, &now) == 0 && now.st_ino == file->placed.st_ino &&
           now.st_size == file->placed.st_size &&
           !memcmp(&now.st_mtim, &file->placed.st_mtim, sizeof now.st_mtim);
}

bool relinked_place(Relinked *file, int layout, GError **err)
{
    if (layout == file->layout || !relinked_is_intact(file))
        return true;

    g_autofree char *source = file_of(file->dir, layout);
    g_autofree char *shared =
        file->model && !fs_exists(source) ? file_of(file->model, layout) : NULL;
    if (shared && !link_or_copy(shared, source, err))
        return false;

    g_autofree char *last = file_of(file->dir, file->layout);
    if (layout && file->layout && file->placed.st_size > LARGEST_KEPT)
        unlink(last);
    file->layout = layout;
    return replace(file->path, source, err) &&
           (stat(file->path, &file->placed) == 0 || fail_errno(err, "cannot read %s", file->path));
}
