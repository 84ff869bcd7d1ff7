#include "machine/dpkg.h"

#include <string.h>

#include "base/fs.h"
#include "base/words.h"

struct Dpkg {
    char *dir;
    char *status;         /* read at the first search */
    char *architecture;   /* the native one */
    GHashTable *packages; /* {a list's name: Installed} */
    GHashTable *files;    /* {real path: InstalledFile} */
};

Dpkg *dpkg_new(void)
{
    const char *dir = g_getenv("DPKG_ADMINDIR");
    Dpkg *dpkg = g_new0(Dpkg, 1);

    dpkg->dir = g_strdup(text_is_empty(dir) ? "/var/lib/dpkg" : dir);
    dpkg->packages =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)installed_free);
    dpkg->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return dpkg;
}

void dpkg_free(Dpkg *dpkg)
{
    g_hash_table_unref(dpkg->files);
    g_hash_table_unref(dpkg->packages);
    g_free(dpkg->architecture);
    g_free(dpkg->status);
    g_free(dpkg->dir);
    g_free(dpkg);
}

static char *read_in(const Dpkg *dpkg, const char *name)
{
    g_autofree char *path = fs_join(dpkg->dir, name);
    return metadata_read(path, NULL);
}

/* The file `status` has a paragraph for each package. */

/* With the lines that continue it. */
static char *field(const char *paragraph, const char *key)
{
    g_autofree char *label = g_strconcat("\n", key, ":", NULL);
    const char *start = paragraph ? strstr(paragraph, label) : NULL, *end = start;

    if (!start)
        return NULL;
    do
        end += 1 + strcspn(end + 1, "\n");
    while (*end && end[1] == ' ');
    start += strlen(label);
    return g_strstrip(g_strndup(start, end - start));
}

/* Of any architecture, if that is NULL. */
static char *find_paragraph(const char *status, const char *name, const char *architecture)
{
    g_autofree char *heading = g_strdup_printf("Package: %s\n", name);

    for (const char *at = status; at && (at = strstr(at, heading));) {
        if (at > status && at[-1] != '\n') {
            at++;
            continue;
        }

        const char *end = strstr(at, "\n\n");
        g_autofree char *paragraph = end ? g_strndup(at, end - at) : g_strdup(at);
        g_autofree char *stated = field(paragraph, "Architecture");
        g_autofree char *version = field(paragraph, "Version");
        if (!text_is_empty(version) && (!architecture || text_equal(stated, architecture)))
            return g_steal_pointer(&paragraph);
        at = end;
    }
    return NULL;
}

static void read_status(Dpkg *dpkg)
{
    dpkg->status = read_in(dpkg, "status");
    if (!dpkg->status)
        dpkg->status = g_strdup("");

    g_autofree char *own = find_paragraph(dpkg->status, "dpkg", NULL);
    dpkg->architecture = field(own, "Architecture");
}

/* Lines of "DIGEST  usr/bin/name". */
static void read_md5sums(Installed *package)
{
    g_autofree char *stem = g_strndup(package->record, strlen(package->record) - strlen("list"));
    g_autofree char *path = g_strconcat(stem, "md5sums", NULL);
    g_autofree char *text = metadata_read(path, NULL);

    for (char *rest = text, *line; (line = metadata_next_line(&rest));) {
        const char *gap = strstr(line, "  ");
        if (gap)
            g_hash_table_insert(package->digests, g_strconcat("/", gap + 2, NULL),
                                g_strndup(line, gap - line));
    }
}

/* Lines of "/etc/name DIGEST", and perhaps flags. A name may have spaces. */
static void add_conffiles(Installed *package, const char *paragraph)
{
    const size_t digits = 32;
    g_autofree char *text = field(paragraph, "Conffiles");

    for (char *rest = text, *line; (line = metadata_next_line(&rest));) {
        for (char *gap; (gap = strrchr(line, ' ')); *gap = '\0') {
            if (strlen(gap + 1) != digits)
                continue;
            g_hash_table_insert(package->digests, g_strchug(g_strndup(line, gap - line)),
                                g_strdup(gap + 1));
            break;
        }
    }
}

/* A list is called NAME or NAME:ARCHITECTURE. NULL if no such package is installed. */
static Installed *read_package(Dpkg *dpkg, const char *list, const char *record)
{
    g_auto(GStrv) parts = g_strsplit(list, ":", 2);
    g_autofree char *paragraph = *parts ? find_paragraph(dpkg->status, parts[0], parts[1]) : NULL;
    if (!paragraph)
        return NULL;

    g_autofree char *version = field(paragraph, "Version");
    g_autofree char *architecture = field(paragraph, "Architecture");
    bool native = !dpkg->architecture || text_equal(architecture, dpkg->architecture) ||
                  text_equal(architecture, "all");
    g_autofree char *name = g_strjoin(":", parts[0], native ? NULL : architecture, NULL);
    Installed *package = installed_new(ORIGIN_DPKG, name, version, record);

    package->digest_type = G_CHECKSUM_MD5;
    package->read_digests = read_md5sums;
    add_conffiles(package, paragraph);
    if (!package->software->name)
        g_clear_pointer(&package, installed_free);
    return package;
}

static Installed *package_of(Dpkg *dpkg, const char *list, const char *record)
{
    if (!g_hash_table_contains(dpkg->packages, list))
        g_hash_table_insert(dpkg->packages, g_strdup(list), read_package(dpkg, list, record));
    return g_hash_table_lookup(dpkg->packages, list);
}

/* The lists are searched for each name that a file may have there. */

typedef struct {
    const char *path;
    const char *only, *except; /* where a diversion says whose file it can be */
} Sought;

#define SIEVE_SIZE 16384

typedef struct {
    Dpkg *dpkg;
    GHashTable *sought; /* {name: GArray of Sought} */
    guint left;
    /* Rules out nearly every line without reading all of it. */
    bool sieve[SIEVE_SIZE];
} Search;

static guint sieve_place(const char *name, size_t length)
{
    guint64 tail = 0;

    if (length >= sizeof tail)
        memcpy(&tail, name + length - sizeof tail, sizeof tail);
    return ((tail + length) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 48) % SIEVE_SIZE;
}

static void seek(Search *search, const char *name, Sought sought)
{
    GArray *all = g_hash_table_lookup(search->sought, name);

    if (!all) {
        all = g_array_new(false, false, sizeof sought);
        g_hash_table_insert(search->sought, g_strdup(name), all);
    }
    g_array_append_val(all, sought);
    search->sieve[sieve_place(name, strlen(name))] = true;
}

/* A diversion is three lines: the name, where others' files of that name go, and who keeps it. */
static void seek_diverted(Search *search, const char *name, const char *path, GPtrArray *diversions)
{
    const char *only = NULL;

    for (guint i = 0; i + 2 < diversions->len; i += 3) {
        const char *from = diversions->pdata[i], *to = diversions->pdata[i + 1];
        if (text_equal(name, from))
            only = diversions->pdata[i + 2];
        else if (text_equal(name, to))
            seek(search, from, (Sought){.path = path, .except = diversions->pdata[i + 2]});
    }
    seek(search, name, (Sought){.path = path, .only = only});
}

/* Where /bin is a link to /usr/bin, a list may have either name. */
static void seek_all(Search *search, const GPtrArray *paths, GPtrArray *diversions)
{
    LIST_EACH (char, path, paths)
        seek_diverted(search, path, path, diversions);
    WORDS_EACH (link, WORDS("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/opt")) {
        g_autofree char *real = fs_real_path(link);
        if (!real || text_equal(real, link))
            continue;
        LIST_EACH (char, path, paths) {
            const char *rest = text_after(path, real);
            g_autofree char *name = rest && *rest == '/' ? g_strconcat(link, rest, NULL) : NULL;
            if (name)
                seek_diverted(search, name, path, diversions);
        }
    }
}

static void claim(Search *search, const char *name, const char *list, const char *record)
{
    const GArray *all = g_hash_table_lookup(search->sought, name);
    g_autofree char *owner = all ? g_strndup(list, strcspn(list, ":")) : NULL;

    for (guint i = 0; all && i < all->len; i++) {
        const Sought *sought = &g_array_index(all, Sought, i);
        if ((sought->only && !text_equal(owner, sought->only)) ||
            text_equal(owner, sought->except) || dpkg_file(search->dpkg, sought->path))
            continue;

        Installed *package = package_of(search->dpkg, list, record);
        if (!package)
            continue;
        g_hash_table_insert(search->dpkg->files, g_strdup(sought->path),
                            installed_file_new(package, name));
        search->left--;
    }
}

static void search_list(Search *search, const char *list)
{
    g_autofree char *record = g_strconcat(search->dpkg->dir, "/info/", list, ".list", NULL);
    size_t length = 0;
    g_autofree char *text = search->left ? metadata_read(record, &length) : NULL;

    for (size_t at = 0; at < length;) {
        char *line = text + at;
        const char *end = memchr(line, '\n', length - at);
        size_t size = end ? (size_t)(end - line) : length - at;

        if (search->sieve[sieve_place(line, size)]) {
            line[size] = '\0';
            claim(search, line, list, record);
        }
        at += size + 1;
    }
}

/* These are all that many commands use, and then the other thousand lists are not read. */
static void search_likely_lists(Search *search)
{
    WORDS_EACH (name, WORDS("coreutils", "dash", "bash", "libc-bin"))
        search_list(search, name);
    WORDS_EACH (name, WORDS("libc6", "libgcc-s1", "libstdc++6", "libtinfo6", "libgomp1")) {
        g_autofree char *list = g_strjoin(":", name, search->dpkg->architecture, NULL);
        search_list(search, list);
    }
}

static void search_every_list(Search *search)
{
    g_autofree char *info = fs_join(search->dpkg->dir, "info");
    g_autoptr(GDir) dir = g_dir_open(info, 0, NULL);

    for (const char *name; dir && search->left && (name = g_dir_read_name(dir));) {
        if (!g_str_has_suffix(name, ".list"))
            continue;

        g_autofree char *list = g_strndup(name, strlen(name) - strlen(".list"));
        search_list(search, list);
    }
}

void dpkg_look_up(Dpkg *dpkg, const GPtrArray *paths)
{
    if (!list_length(paths))
        return;

    g_autoptr(GHashTable) sought =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    Search search = {.dpkg = dpkg, .sought = sought, .left = paths->len};
    g_autofree char *text = read_in(dpkg, "diversions");
    g_autoptr(GPtrArray) diversions = g_ptr_array_new();

    for (char *rest = text, *line; (line = metadata_next_line(&rest));)
        g_ptr_array_add(diversions, line);
    if (!dpkg->status)
        read_status(dpkg);
    seek_all(&search, paths, diversions);
    search_likely_lists(&search);
    search_every_list(&search);
}

const InstalledFile *dpkg_file(const Dpkg *dpkg, const char *path)
{
    return g_hash_table_lookup(dpkg->files, path);
}
