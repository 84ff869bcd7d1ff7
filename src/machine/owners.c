#include "machine/owners.h"

#include "base/fs.h"
#include "base/text.h"
#include "machine/conda.h"
#include "machine/dpkg.h"
#include "machine/pip.h"

/* What is known of a folder above a file. Python's packages are read when needed. */
typedef struct Folder {
    char *path;
    struct Folder *parent;
    struct Folder *prefix; /* the nearest that is an environment, which may be itself */
    SoftwareEnvironment *environment;
    bool has_pip_packages; /* whether they have been added to `environment` */
    Conda *conda;
    PipSite *site;        /* the Python packages that lie directly in it */
    GPtrArray *site_dirs; /* where those are that have it as their prefix */
} Folder;

struct Owners {
    Dpkg *dpkg;
    GHashTable *folders; /* {path: Folder} */
    GHashTable *files;   /* {path that was looked up: its InstalledFile, or NULL} */
};

static void folder_free(Folder *folder)
{
    g_clear_pointer(&folder->site_dirs, g_ptr_array_unref);
    g_clear_pointer(&folder->site, pip_site_free);
    g_clear_pointer(&folder->conda, conda_free);
    g_clear_pointer(&folder->environment, software_environment_free);
    g_free(folder->path);
    g_free(folder);
}

Owners *owners_new(void)
{
    Owners *owners = g_new0(Owners, 1);

    owners->dpkg = dpkg_new();
    owners->folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)folder_free);
    owners->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return owners;
}

void owners_free(Owners *owners)
{
    if (!owners)
        return;
    g_hash_table_unref(owners->files);
    g_hash_table_unref(owners->folders);
    dpkg_free(owners->dpkg);
    g_free(owners);
}

static void read_environment(Folder *folder)
{
    if (!conda_is_prefix(folder->path)) {
        folder->environment = pip_read_virtual_environment(folder->path);
        return;
    }
    folder->environment = software_environment_new();
    folder->environment->origin = ORIGIN_CONDA;
    folder->environment->prefix = g_utf8_make_valid(folder->path, -1);
    folder->conda = conda_read(folder->path, &folder->environment->packages);
}

static Folder *folder_at(Owners *owners, const char *path)
{
    Folder *folder = g_hash_table_lookup(owners->folders, path);

    if (folder)
        return folder;

    g_autofree char *above = g_path_get_dirname(path);
    folder = g_new0(Folder, 1);
    folder->path = g_strdup(path);
    folder->parent = text_equal(above, path) ? NULL : folder_at(owners, above);
    read_environment(folder);
    folder->prefix = folder->environment ? folder : folder->parent ? folder->parent->prefix : NULL;
    g_hash_table_insert(owners->folders, folder->path, folder);
    return folder;
}

static Folder *folder_of(Owners *owners, const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    return folder_at(owners, dir);
}

static const GPtrArray *site_dirs(Folder *folder)
{
    if (!folder->site_dirs)
        folder->site_dirs = pip_site_dirs(folder->path);
    return folder->site_dirs;
}

static bool is_from_conda(const char *path, const void *conda)
{
    return conda_file(conda, path) != NULL;
}

static PipSite *site_in(Folder *folder)
{
    Folder *prefix = folder->prefix;

    if (!folder->site) {
        /* A folder of --target is no part of an environment that it happens to lie in. */
        bool belongs = prefix && list_has_text(site_dirs(prefix), folder->path);
        folder->site = pip_site_read(folder->path, belongs ? prefix->environment->prefix : NULL,
                                     is_from_conda, prefix ? prefix->conda : NULL);
    }
    return folder->site;
}

/* Modules lie below their .dist-info's folder, but scripts and libraries may lie beside it. */
static const InstalledFile *find_in_pip(Owners *owners, const char *path)
{
    const InstalledFile *file = NULL;
    Folder *start = folder_of(owners, path);

    for (Folder *folder = start; !file && folder->parent; folder = folder->parent)
        file = pip_site_file(site_in(folder), path);
    for (Folder *folder = start; !file && folder->parent; folder = folder->parent) {
        LIST_EACH (char, dir, site_dirs(folder))
            file = file ? file : pip_site_file(site_in(folder_at(owners, dir)), path);
    }
    return file;
}

static const InstalledFile *find_in_conda(Owners *owners, const char *path)
{
    Folder *prefix = folder_of(owners, path)->prefix;
    const InstalledFile *file = prefix ? conda_file(prefix->conda, path) : NULL;

    if (!file)
        return NULL;
    /* When pip replaces one of conda's packages, conda's record of it stays behind. */
    LIST_EACH (char, dir, site_dirs(prefix)) {
        const InstalledFile *other = pip_site_file(site_in(folder_at(owners, dir)), path);
        if (other && other->package->time > file->package->time)
            file = other;
    }
    return file;
}

void owners_look_up(Owners *owners, const GPtrArray *paths)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();

    LIST_EACH (char, path, paths) {
        /* dpkg lists a folder under every package that has something in it. */
        if (g_hash_table_contains(owners->files, path) || fs_is_dir(path))
            continue;

        const InstalledFile *file = find_in_conda(owners, path);
        g_hash_table_insert(owners->files, g_strdup(path), (void *)file);
        if (!file)
            g_ptr_array_add(rest, path);
    }
    dpkg_look_up(owners->dpkg, rest);
    LIST_EACH (char, path, rest) {
        const InstalledFile *file = dpkg_file(owners->dpkg, path);
        file = file ? file : find_in_pip(owners, path);
        g_hash_table_insert(owners->files, g_strdup(path), (void *)file);
    }
}

const Software *owners_package(const Owners *owners, const char *path)
{
    const InstalledFile *file = g_hash_table_lookup(owners->files, path);
    return file ? file->package->software : NULL;
}

bool owners_is_edited(const Owners *owners, const char *path)
{
    const InstalledFile *file = g_hash_table_lookup(owners->files, path);
    return file && installed_file_is_edited(file, path);
}

static int compare_pinned(const void *left, const void *right)
{
    const PinnedPackage *a = *(PinnedPackage *const *)left, *b = *(PinnedPackage *const *)right;
    int order = g_strcmp0(a->name, b->name);

    order = order ? order : (int)a->origin - (int)b->origin;
    return order ? order : g_strcmp0(a->version, b->version);
}

const SoftwareEnvironment *owners_environment(Owners *owners, const char *path)
{
    Folder *prefix = (fs_is_dir(path) ? folder_at(owners, path) : folder_of(owners, path))->prefix;

    if (!prefix)
        return NULL;

    SoftwareEnvironment *environment = prefix->environment;
    if (!prefix->has_pip_packages) {
        LIST_EACH (char, dir, site_dirs(prefix))
            pip_site_pin(site_in(folder_at(owners, dir)), &environment->packages);
        if (environment->packages)
            g_ptr_array_sort(environment->packages, compare_pinned);
        prefix->has_pip_packages = true;
    }
    return environment;
}
