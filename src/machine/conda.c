#include "machine/conda.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_skim.h"
#include "base/text.h"

struct Conda {
    char *prefix;        /* ends with a slash */
    GPtrArray *packages; /* of Installed */
    GHashTable *files;   /* {name within the prefix: InstalledFile} */
};

bool conda_is_prefix(const char *dir)
{
    g_autofree char *meta = fs_join(dir, "conda-meta");
    return fs_is_dir(meta);
}

/* Most of a record is `paths_data`, which is seldom needed. */
static cJSON *read_record(const char *path, const char *const *keys)
{
    size_t length = 0;
    g_autofree char *text = metadata_read(path, &length);
    cJSON *record = text ? json_skim(text, length, keys, path) : NULL;

    return record || !text ? record : json_parse(text, length, path, NULL);
}

static void read_digests(Installed *package)
{
    g_autoptr(cJSON) record = read_record(package->record, WORDS("paths_data"));

    JSON_EACH (file, json_at(record, "paths_data", "paths", NULL)) {
        const char *name = json_text(file, "_path");
        /* They differ where the installer wrote the prefix into the file. */
        const char *digest = json_text_or(file, "sha256_in_prefix", json_text(file, "sha256"));
        if (name && digest)
            g_hash_table_insert(package->digests, g_strdup(name), g_strdup(digest));
    }
}

static bool is_plain(const char *text, const char *punctuation)
{
    for (const char *c = text; c && *c; c++) {
        if (!g_ascii_isalnum(*c) && !strchr(punctuation, *c))
            return false;
    }
    return !text_is_empty(text);
}

char *conda_channel_name(const char *channel, const char *subdir)
{
    g_autofree char *address = channel ? g_strndup(channel, strcspn(channel, "?#")) : NULL;
    const char *scheme = address ? strstr(address, "://") : NULL;
    const char *path = scheme ? strchr(scheme + strlen("://"), '/') : address;

    if (!path)
        return NULL;

    /* [MIRROR/][t/TOKEN/]NAME[/label/LABEL][/SUBDIR[/FILE]] */
    g_auto(GStrv) parts = text_split(path, "/");
    guint count = g_strv_length(parts);
    if (count && (g_str_has_suffix(parts[count - 1], ".conda") ||
                  g_str_has_suffix(parts[count - 1], ".tar.bz2")))
        count--;
    if (count && (text_equal(parts[count - 1], subdir) || text_equal(parts[count - 1], "noarch") ||
                  g_str_has_prefix(parts[count - 1], "linux-")))
        count--;
    if (count > 2 && text_equal(parts[count - 2], "label"))
        count -= 2;
    if (!count || (count > 1 && text_equal(parts[count - 2], "t")))
        return NULL;
    return is_plain(parts[count - 1], "-_") ? g_strdup(parts[count - 1]) : NULL;
}

static PinnedPackage *pin(const Software *software, const cJSON *record)
{
    const char *subdir = json_text(record, "subdir"), *file = json_text(record, "fn");
    const char *sha256 = json_text(record, "sha256");
    PinnedPackage *pinned = pinned_package_new();

    pinned->origin = ORIGIN_CONDA;
    pinned->name = g_strdup(software->name);
    pinned->version = g_strdup(software->version);
    pinned->build = g_strdup(software->build);
    pinned->channel = conda_channel_name(json_text(record, "channel"), subdir);
    if (!pinned->channel)
        pinned->channel = conda_channel_name(json_text(record, "url"), subdir);
    pinned->subdir = is_plain(subdir, "-_") ? g_strdup(subdir) : NULL;
    pinned->file = is_plain(file, "-_.+!") ? g_strdup(file) : NULL;
    pinned->sha256 = sha256 && is_sha256(sha256) ? g_strdup(sha256) : NULL;
    return pinned;
}

static void add_file(Conda *conda, Installed *package, const char *name)
{
    const InstalledFile *other = g_hash_table_lookup(conda->files, name);

    /* Packages may overwrite each other's files. */
    if (other && other->package->time >= package->time)
        return;

    InstalledFile *file = installed_file_new(package, name);
    g_hash_table_replace(conda->files, file->name, file);
}

static void add_package(Conda *conda, const char *prefix, const char *path, GPtrArray **pinned)
{
    g_autoptr(cJSON) record = read_record(path, WORDS("name", "version", "build", "channel", "url",
                                                      "subdir", "fn", "sha256", "files"));
    Installed *package =
        installed_new(ORIGIN_CONDA, json_text(record, "name"), json_text(record, "version"), path);
    Software *software = package->software;

    g_ptr_array_add(conda->packages, package);
    if (!software->name || !software->version)
        return;
    software->build = metadata_text(json_text(record, "build"));
    software->path = g_utf8_make_valid(prefix, -1);
    package->read_digests = read_digests;
    list_add(pinned, pin(software, record));
    JSON_EACH (file, json_get(record, "files")) {
        if (cJSON_IsString(file))
            add_file(conda, package, file->valuestring);
    }
}

Conda *conda_read(const char *prefix, GPtrArray **pinned)
{
    g_autofree char *meta = fs_join(prefix, "conda-meta");
    g_autoptr(GPtrArray) names = fs_list(meta);
    Conda *conda = g_new0(Conda, 1);

    conda->prefix = fs_join(prefix, "/");
    conda->packages = g_ptr_array_new_with_free_func((GDestroyNotify)installed_free);
    conda->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    LIST_EACH (char, name, names) {
        g_autofree char *path = fs_join(meta, name);
        if (g_str_has_suffix(name, ".json"))
            add_package(conda, prefix, path, pinned);
    }
    return conda;
}

void conda_free(Conda *conda)
{
    g_hash_table_unref(conda->files);
    g_ptr_array_unref(conda->packages);
    g_free(conda->prefix);
    g_free(conda);
}

const InstalledFile *conda_file(const Conda *conda, const char *path)
{
    const char *name = conda ? text_after(path, conda->prefix) : NULL;
    return name ? g_hash_table_lookup(conda->files, name) : NULL;
}
