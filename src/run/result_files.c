#include "run/result_files.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/fs_tree.h"
#include "base/text.h"
#include "import/formats.h"
#include "run/extract.h"

#define ANY_FOLDERS "**/"
/* The coarsest file systems keep times to two seconds. */
#define COARSEST_STAMP_US (2 * (gint64)G_USEC_PER_SEC)

typedef struct {
    struct stat status;
    char *digest;
} OldFile;

static void old_file_free(void *file)
{
    g_free(((OldFile *)file)->digest);
    g_free(file);
}

static char *escape_for_glob(const char *path)
{
    GString *escaped = g_string_new(NULL);

    for (; *path; path++)
        g_string_append_c(strchr("*?[]{}\\", *path) ? g_string_append_c(escaped, '\\') : escaped,
                          *path);
    return g_string_free(escaped, false);
}

static GStrv expand(const char *pattern)
{
    glob_t found = {0};
    GStrv paths =
        glob(pattern, GLOB_BRACE, NULL, &found) ? g_new0(char *, 1) : g_strdupv(found.gl_pathv);

    globfree(&found);
    return paths;
}

static void add_matches(GPtrArray *paths, const char *pattern)
{
    const char *any = strstr(pattern, "/" ANY_FOLDERS);
    g_autofree char *top = any ? g_strndup(pattern, any - pattern + 1) : NULL;
    g_auto(GStrv) found = expand(any ? top : pattern);

    for (char **path = found; *path; path++) {
        if (!any) {
            if (fs_is_file(*path))
                texts_add_unique(&paths, *path);
            continue;
        }

        const char *rest = any + 1 + strlen(ANY_FOLDERS);
        g_autofree char *folder = escape_for_glob(*path), *here = g_strconcat(folder, rest, NULL);
        g_autoptr(GPtrArray) names = fs_list(*path);
        add_matches(paths, here);
        LIST_EACH (const char, name, names) {
            g_autofree char *inner = fs_join(*path, name), *escaped = escape_for_glob(inner),
                            *deeper = g_strconcat(escaped, any, NULL);
            if (fs_is_dir(inner) && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
                add_matches(paths, deeper);
        }
    }
}

static GPtrArray *result_paths(const Workload *workload)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pattern = workload_fill(workload, workload->plan->results),
                    *folder = escape_for_glob(workload->cwd),
                    *whole = *pattern == '/' ? g_strdup(pattern) : fs_join(folder, pattern);

    add_matches(paths, whole);
    return paths;
}

static gint64 microseconds_of(struct timespec time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* Within one tick of the file system's clock, writing the file again would leave no mark. */
static void wait_for_next_stamp(struct timespec stamp)
{
    gint64 until = microseconds_of(stamp) + (stamp.tv_nsec ? 0 : COARSEST_STAMP_US);
    struct timespec now;

    while (!clock_gettime(CLOCK_REALTIME_COARSE, &now) && microseconds_of(now) <= until &&
           until - microseconds_of(now) <= COARSEST_STAMP_US)
        g_usleep(1000);
}

static char *digest_of(const char *text, size_t length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)text, length);
}

void result_files_note(Workload *workload)
{
    if (!workload->plan->results)
        return;

    g_autoptr(GPtrArray) paths = result_paths(workload);
    g_clear_pointer(&workload->old_results, g_hash_table_unref);
    workload->old_results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, old_file_free);
    LIST_EACH (const char, path, paths) {
        OldFile *file = g_new0(OldFile, 1);
        size_t length;
        g_autofree char *text = fs_read(path, MAX_OUTPUT_BYTES, &length, NULL);
        file->digest = text ? digest_of(text, length) : NULL;
        if (stat(path, &file->status) == 0)
            wait_for_next_stamp(file->status.st_mtim);
        g_hash_table_insert(workload->old_results, g_strdup(path), file);
    }
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           microseconds_of(a->st_mtim) == microseconds_of(b->st_mtim);
}

/* A harness may move its last results aside, to a name that matches too. */
static bool is_old(const Workload *workload, const char *path)
{
    struct stat status;
    GHashTableIter files;
    void *file;

    if (stat(path, &status) != 0)
        return true;
    g_hash_table_iter_init(&files, workload->old_results);
    while (g_hash_table_iter_next(&files, NULL, &file)) {
        if (is_same_file(&status, &((OldFile *)file)->status))
            return true;
    }
    return false;
}

/* How much of the text was there already, if the run added to the file. */
static size_t old_length(const OldFile *old, const char *text, size_t length)
{
    size_t before = old ? (size_t)old->status.st_size : 0;
    g_autofree char *digest = before && before < length ? digest_of(text, before) : NULL;

    return digest && text_equal(digest, old->digest) ? before : 0;
}

static bool read_file(const Workload *workload, const char *path, Importer *importer, GError **err)
{
    size_t length;
    g_autofree char *text = fs_read(path, MAX_OUTPUT_BYTES, &length, err);

    if (!text)
        return false;

    size_t old = old_length(g_hash_table_lookup(workload->old_results, path), text, length);
    g_autofree char *valid = g_utf8_make_valid(text + old, (gssize)(length - old));
    const char *inside = text_after(path, workload->cwd);
    /* Each revision has a folder of its own, which must not get into a case's name. */
    importer->label = table_intern(importer->table, inside && *inside == '/' ? inside + 1 : path);
    importer->path = path;
    return formats_read(importer, valid, strlen(valid), err) ||
           fail_in(err, "--results: %s: ", importer->label);
}

bool result_files_read(const Workload *workload, Importer *importer, GError **err)
{
    g_autoptr(GPtrArray) paths = result_paths(workload);
    bool any = false;

    LIST_EACH (const char, path, paths) {
        if (is_old(workload, path))
            continue;
        if (!read_file(workload, path, importer, err))
            return false;
        any = true;
    }
    return any || fail(err, "it wrote no file that matches --results=%s%s", workload->plan->results,
                       paths->len ? "; those that match are from before the run" : "");
}
