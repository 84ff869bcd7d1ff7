#include "machine/pip.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/words.h"

#define INFO_SUFFIX ".dist-info"

struct PipSite {
    char *dir;
    GPtrArray *packages; /* of Installed */
    GHashTable *files;   /* {path: InstalledFile} */
};

GPtrArray *pip_site_dirs(const char *prefix)
{
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

    WORDS_EACH (lib, WORDS("lib", "lib64")) {
        g_autofree char *parent = fs_join(prefix, lib);
        g_autoptr(GPtrArray) names = fs_list(parent);
        LIST_EACH (char, name, names) {
            if (!g_str_has_prefix(name, "python") && !g_str_has_prefix(name, "pypy"))
                continue;
            /* Debian keeps /usr's dist-packages for dpkg. */
            WORDS_EACH (
                last, WORDS("site-packages", text_equal(prefix, "/usr") ? NULL : "dist-packages")) {
                g_autofree char *dir = fs_join(parent, name, last);
                g_autofree char *real = fs_real_path(dir);
                if (real)
                    texts_add_unique(&dirs, real);
            }
        }
    }
    return dirs;
}

/* From lines of a key, the separator and a value. Keys are in any case. */
static char *value_of(const char *text, const char *key, char separator)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, "\n");
        if (g_ascii_strncasecmp(line, key, length) != 0)
            continue;

        const char *mark = line + length + strspn(line + length, " \t");
        g_autofree char *value =
            *mark == separator ? g_strndup(mark + 1, strcspn(mark + 1, "\n")) : NULL;
        if (value)
            return metadata_text(value);
    }
    return NULL;
}

/* RECORD is CSV, with rows of a name, "ALGORITHM=DIGEST" and a size. */

/* Unquotes the cell at `*rest` in place, and moves to the next. */
static char *next_cell(char **rest, bool *ends_row)
{
    char *cell = *rest, *from = cell, *to = cell;

    if (*from == '"') {
        for (from++; *from && (*from != '"' || *++from == '"');)
            *to++ = *from++;
    }

    size_t plain = strcspn(from, ",\r\n");
    memmove(to, from, plain);
    from += plain;
    *ends_row = *from != ',';
    *rest = *from ? from + 1 : from;
    to[plain] = '\0';
    return cell;
}

/* Returns the name, or NULL at the end. */
static const char *next_row(char **rest, const char **digest)
{
    bool ended;

    if (text_is_empty(*rest))
        return NULL;

    const char *name = next_cell(rest, &ended);
    *digest = ended ? "" : next_cell(rest, &ended);
    while (!ended)
        next_cell(rest, &ended);
    return name;
}

/* From base64 in its form for URLs, without padding. */
static char *digest_in_hex(const char *encoded)
{
    g_autofree char *padded = g_strconcat(encoded, "=", NULL);
    size_t length = 0;
    g_autofree guchar *bytes =
        g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &length);
    GString *hex = g_string_new(NULL);

    for (size_t i = 0; i < length; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return g_string_free(hex, false);
}

static void read_digests(Installed *package)
{
    const size_t encoded_length = 43;
    g_autofree char *text = metadata_read(package->record, NULL);
    char *rest = text;

    for (const char *name, *digest; (name = next_row(&rest, &digest));) {
        const char *encoded = text_after(digest, "sha256=");
        if (encoded && strcspn(encoded, "=") == encoded_length)
            g_hash_table_insert(package->digests, g_strdup(name), digest_in_hex(encoded));
    }
}

static char *path_of(const PipSite *site, const char *name)
{
    const char *outside = text_after(name, "../../");

    /* --target moves scripts into the folder after their names are recorded. */
    if (outside && !g_str_has_suffix(site->dir, "-packages"))
        name = outside;
    if (*name == '/' || *name == '.' || strstr(name, "/."))
        return g_canonicalize_filename(name, site->dir);
    return g_strconcat(site->dir, "/", name, NULL);
}

static void add_file(PipSite *site, Installed *package, const char *name)
{
    g_autofree char *path = path_of(site, name);
    const InstalledFile *other = g_hash_table_lookup(site->files, path);

    /* Packages may overwrite each other's files. */
    if (!other || other->package->time < package->time)
        g_hash_table_insert(site->files, g_steal_pointer(&path), installed_file_new(package, name));
}

static void read_files(PipSite *site)
{
    site->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    LIST_EACH (Installed, package, site->packages) {
        g_autofree char *text = metadata_read(package->record, NULL);
        char *rest = text;
        for (const char *name, *digest; (name = next_row(&rest, &digest));) {
            if (*name)
                add_file(site, package, name);
        }
    }
}

/* A file in a .dist-info folder is that package's, listed or not. */
static void add_if_in_info(PipSite *site, const char *path)
{
    const char *suffix = strstr(path, INFO_SUFFIX "/");
    size_t length = suffix ? suffix - path + strlen(INFO_SUFFIX "/") : 0;

    LIST_EACH (Installed, package, suffix ? site->packages : NULL) {
        if (strncmp(package->record, path, length) == 0 && length > strlen(site->dir))
            add_file(site, package, path + strlen(site->dir) + 1);
    }
}

const InstalledFile *pip_site_file(PipSite *site, const char *path)
{
    if (!site->files)
        read_files(site);
    if (!g_hash_table_contains(site->files, path))
        add_if_in_info(site, path);
    return g_hash_table_lookup(site->files, path);
}

/* The fields of METADATA, without the description that follows them. */
static char *read_headers(const char *path)
{
    char *text = metadata_read(path, NULL);

    WORDS_EACH (gap, WORDS("\n\n", "\n\r\n")) {
        char *end = text ? strstr(text, gap) : NULL;
        if (end)
            *end = '\0';
    }
    return text;
}

static void add_package(PipSite *site, const char *info, const char *prefix)
{
    g_autofree char *metadata = fs_join(site->dir, info, "METADATA");
    g_autofree char *record = fs_join(site->dir, info, "RECORD");
    g_autofree char *headers = read_headers(metadata);
    g_autofree char *name = value_of(headers, "Name", ':');
    g_autofree char *version = value_of(headers, "Version", ':');

    if (!name || !version)
        return;

    Installed *package = installed_new(ORIGIN_PIP, name, version, record);
    package->software->path = g_strdup(prefix);
    package->read_digests = read_digests;
    g_ptr_array_add(site->packages, package);
}

PipSite *pip_site_read(const char *dir, const char *prefix,
                       bool (*is_taken)(const char *path, const void *data), const void *data)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    PipSite *site = g_new0(PipSite, 1);

    site->dir = g_strdup(dir);
    site->packages = g_ptr_array_new_with_free_func((GDestroyNotify)installed_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, INFO_SUFFIX))
            continue;

        g_autofree char *metadata = fs_join(dir, name, "METADATA");
        if (!is_taken(metadata, data))
            add_package(site, name, prefix);
    }
    return site;
}

void pip_site_free(PipSite *site)
{
    g_clear_pointer(&site->files, g_hash_table_unref);
    g_ptr_array_unref(site->packages);
    g_free(site->dir);
    g_free(site);
}

/* pip writes direct_url.json for whatever did not come from an index. */
static const char *why_unpinned(const Installed *package)
{
    g_autofree char *info = g_path_get_dirname(package->record);
    g_autofree char *path = fs_join(info, "direct_url.json");
    size_t length = 0;
    g_autofree char *text = metadata_read(path, &length);
    g_autoptr(cJSON) source = text ? json_parse(text, length, path, NULL) : NULL;

    if (!text)
        return NULL;
    if (json_yes(json_get(source, "dir_info"), "editable"))
        return "an editable install";
    if (json_get(source, "dir_info"))
        return "installed from a local folder";
    if (json_get(source, "vcs_info"))
        return "installed from version control";

    const char *url = json_text_or(source, "url", "");
    g_autofree char *file = g_strndup(url, strcspn(url, "?#"));
    return g_str_has_suffix(file, ".whl") ? NULL : "installed from neither an index nor a wheel";
}

void pip_site_pin(const PipSite *site, GPtrArray **pinned)
{
    LIST_EACH (Installed, package, site->packages) {
        PinnedPackage *pin = list_add(pinned, pinned_package_new());
        pin->origin = ORIGIN_PIP;
        pin->name = g_strdup(package->software->name);
        pin->version = g_strdup(package->software->version);
        pin->unpinned = g_strdup(why_unpinned(package));
    }
}

/* venv writes `version`. uv and virtualenv write `version_info`, which may be 3.11.2.final.0. */
static char *python_version(const char *settings)
{
    char *version = value_of(settings, "version", '=');

    if (!version)
        version = value_of(settings, "version_info", '=');

    char *level = version ? strstr(version, ".final") : NULL;
    if (level)
        *level = '\0';
    return version;
}

SoftwareEnvironment *pip_read_virtual_environment(const char *prefix)
{
    g_autofree char *path = fs_join(prefix, "pyvenv.cfg");
    g_autofree char *settings = metadata_read(path, NULL);

    if (!settings)
        return NULL;

    g_autofree char *system = value_of(settings, "include-system-site-packages", '=');
    SoftwareEnvironment *environment = software_environment_new();
    environment->origin = ORIGIN_PIP;
    environment->prefix = g_utf8_make_valid(prefix, -1);
    environment->python = python_version(settings);
    environment->home = value_of(settings, "home", '=');
    environment->system_packages = system && g_ascii_strcasecmp(system, "true") == 0;
    return environment;
}
