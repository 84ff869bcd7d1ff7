#include "base/paths.h"

#include "base/fs.h"
#include "base/text.h"

static char *under(const char *in_home, const char *xdg_dir, const char *relative)
{
    const char *home = g_getenv("CKX_HOME");
    g_autofree char *path =
        text_is_empty(home) ? fs_join(xdg_dir, "ckx", relative) : fs_join(home, in_home, relative);
    return g_canonicalize_filename(path, NULL);
}

char *path_in_home(const char *relative)
{
    return under("", g_get_user_data_dir(), relative);
}

static const char *own_node;

void path_use_cache_of_node(const char *node)
{
    own_node = g_intern_string(node);
}

char *path_in_cache(const char *relative)
{
    g_autofree char *of_node = own_node ? fs_join("nodes", own_node, relative) : NULL;
    return under("cache", g_get_user_cache_dir(), of_node ? of_node : relative);
}

/* Beside the program in a build tree, then relative to it in a moved prefix, then as configured. */
static char *find_part(const char *name, const char *from_bin, const char *configured)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(program ? program : configured);
    const char *const places[] = {".", from_bin};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = fs_join(bin, places[i], name);
        if (fs_exists(path))
            return g_canonicalize_filename(path, NULL);
    }
    return fs_join(configured, name);
}

char *path_of_helper(const char *name)
{
    return find_part(name, "../libexec/ckx", PKGLIBEXECDIR);
}

char *path_of_default_repo(void)
{
    return find_part("default-repo", "../share/ckx", PKGDATADIR);
}
