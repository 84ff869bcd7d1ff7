#include "run/project.h"

#include <string.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/words.h"
#include "bundle/commands.h"
#include "run/checkout.h"
#include "run/restore.h"
#include "store/git_tree.h"

struct Project {
    const Session *session;
    char *caller, *real_caller; /* in a replay, the original's */
    char *top;                  /* NULL for a program or a replay, whose files the bundle lists */
    char *git_top;
    bool broad;             /* as the home folder is, which holds installations and settings too */
    char *root;             /* stands for /, where a bundle is laid out; or NULL */
    char *twin_root;        /* likewise: see run/restore.h */
    GStrv own_dirs;         /* ckx's */
    GHashTable *bundled;    /* {path: its member of a group} */
    GHashTable *named;      /* likewise */
    GHashTable *of_entries; /* paths */
    GHashTable *tracked;    /* paths, and the tops of the working trees that have been asked */
};

/* The rest of the path, if it is in the folder. */
static const char *inside(const char *path, const char *dir)
{
    const char *rest = dir ? text_after(path, text_equal(dir, "/") ? "" : dir) : NULL;
    return rest && *rest == '/' ? rest + 1 : NULL;
}

static char *real_or_same(const char *path)
{
    char *real = fs_real_path(path);
    return real ? real : g_canonicalize_filename(path, NULL);
}

static bool has_any(const char *dir, const char *const *names)
{
    WORDS_EACH (name, names) {
        g_autofree char *path = fs_join(dir, name);
        if (fs_exists(path))
            return true;
    }
    return false;
}

static char *top_without_git(const char *caller)
{
    g_autofree char *above = g_path_get_dirname(caller);
    bool in_build_dir = has_any(caller, BUILD_TREE_MARKERS) &&
                        !has_any(caller, WORDS("CMakeLists.txt", "configure")) &&
                        has_any(above, WORDS("CMakeLists.txt", "configure", "meson.build"));

    return g_strdup(in_build_dir ? above : caller);
}

static void add_own_dir(Project *project, const char *dir)
{
    g_autofree char *plain = g_canonicalize_filename(dir, NULL), *real = real_or_same(dir);

    /* Someone may well work inside a repo. */
    if (!project->top || !(text_equal(project->top, real) || inside(project->top, real)))
        words_merge(&project->own_dirs, WORDS(plain, real));
}

static void list_bundle(Project *project, const Bundle *bundle)
{
    JSON_EACH (group, bundle->files) {
        bool named = text_equal(group->string, BUNDLE_NAMED);
        bool input = named || g_strv_contains(WORDS(BUNDLE_INCLUDED, BUNDLE_USED, BUNDLE_UNTRACKED),
                                              group->string);
        JSON_EACH (file, group) {
            char *source = g_hash_table_lookup(bundle->paths, file->valuestring);
            if (input)
                g_hash_table_insert(named ? project->named : project->bundled,
                                    g_canonicalize_filename(file->string, project->caller), file);
            else if (source && project->session->program)
                g_hash_table_add(project->of_entries, source);
        }
    }
}

Project *project_new(const Session *session, const Bundle *bundle)
{
    Project *project = g_new0(Project, 1);
    g_autofree char *cache = path_in_cache(""), *home = path_in_home(""),
                    *user_home = real_or_same(g_get_home_dir()),
                    *linkers = path_of_helper("linkers");

    project->session = session;
    project->caller = g_strdup(bundle->directory);
    project->real_caller = real_or_same(project->caller);
    project->git_top = git_tree_top(project->real_caller);
    project->twin_root = fs_join(session->work_dir, LAID_OUT_TWIN_DIR, "files");
    if (session->options.bundle)
        project->root = fs_join(session->work_dir, LAID_OUT_DIR, "files");
    else if (!session->program)
        project->top =
            project->git_top ? g_strdup(project->git_top) : top_without_git(project->real_caller);
    project->broad =
        project->top && (text_equal(project->top, user_home) || inside(user_home, project->top));
    WORDS_EACH (dir, WORDS(cache, home, linkers))
        add_own_dir(project, dir);
    LIST_EACH (const Repo, repo, session->program ? session->store->repos : NULL)
        add_own_dir(project, repo->path);
    project->bundled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    project->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    project->of_entries = g_hash_table_new(g_str_hash, g_str_equal);
    project->tracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_bundle(project, bundle);
    return project;
}

void project_free(Project *project)
{
    g_free(project->caller);
    g_free(project->real_caller);
    g_free(project->top);
    g_free(project->git_top);
    g_free(project->root);
    g_free(project->twin_root);
    g_strfreev(project->own_dirs);
    g_hash_table_unref(project->bundled);
    g_hash_table_unref(project->named);
    g_hash_table_unref(project->of_entries);
    g_hash_table_unref(project->tracked);
    g_free(project);
}

void place_clear(Place *place)
{
    g_free(place->path);
    g_free(place->name);
}

bool project_lies_in(const Project *project, const char *dir)
{
    return project->top && (text_equal(project->top, dir) || inside(project->top, dir));
}

static bool is_own(const Project *project, const char *path)
{
    WORDS_EACH (dir, project->own_dirs) {
        if (inside(path, dir))
            return true;
    }
    return text_after(fs_last_part(path), "libckx-") ||
           g_hash_table_contains(project->of_entries, path);
}

static bool holds(const Project *project, const char *path)
{
    const char *rest = inside(path, project->top);
    return rest &&
           !(project->broad && (*rest == '.' || strstr(rest, "/.") || is_ambient_path(path)));
}

static char *relative_to(const char *path, const char *from)
{
    g_autoptr(GString) up = g_string_new(NULL);
    g_autofree char *dir = g_strdup(from);

    while (!inside(path, dir) && *dir) {
        *strrchr(dir, '/') = '\0';
        g_string_append(up, "../");
    }
    return g_strconcat(up->str, inside(path, dir), NULL);
}

/* A shell spells paths by way of the links that it came through, and getcwd without them. */
static char *spelt_as_caller(const Project *project, const char *path)
{
    const char *root = project->root && strstr(path, "/" LAID_OUT_TWIN_DIR "/files/")
                           ? project->twin_root
                           : project->root;
    g_autofree char *real_root = root ? fs_real_path(root) : NULL;
    const char *laid_out = inside(path, root) ? inside(path, root) : inside(path, real_root);
    const char *rest = inside(path, project->real_caller);

    return laid_out ? fs_join("/", laid_out)
           : rest   ? fs_join(project->caller, rest)
                    : g_strdup(path);
}

static Place locate(const Project *project, const char *path, const char *real_path)
{
    Place place = {PLACE_PROJECT, .path = spelt_as_caller(project, path)};
    const char *rest = inside(place.path, project->caller);
    const cJSON *bundled = g_hash_table_lookup(project->bundled, place.path),
                *named = g_hash_table_lookup(project->named, place.path);
    g_autofree char *unlinked = rest ? fs_join(project->real_caller, rest) : g_strdup(place.path);

    place.in_bundle = bundled;
    place.is_named = named;
    if (bundled || (named && !g_path_is_absolute(named->string)))
        place.name = g_strdup((bundled ? bundled : named)->string);
    else if (is_own(project, place.path))
        place.kind = PLACE_OF_CKX;
    else if (project->root ? rest && !text_equal(path, place.path) : holds(project, unlinked))
        place.name = rest ? g_strdup(rest) : relative_to(unlinked, project->real_caller);
    else if (holds(project, real_path) && !is_own(project, real_path))
        place.name = relative_to(real_path, project->real_caller);
    else
        place.kind = PLACE_OUTSIDE;
    return place;
}

Place project_locate(const Project *project, const char *path, const char *real_path)
{
    Place place = locate(project, path, real_path);

    /* A build may link to the user's files from its own folder. */
    if (place.kind != PLACE_OF_CKX || project->session->program || is_own(project, real_path))
        return place;
    place_clear(&place);
    return locate(project, real_path, real_path);
}

/* A submodule is a working tree of its own. */
bool project_tracks(Project *project, const char *real_path)
{
    g_autofree char *dir = g_path_get_dirname(real_path);
    g_autofree char *top = inside(real_path, project->git_top) ? git_tree_top(dir) : NULL;

    if (top && g_hash_table_add(project->tracked, g_strdup(top))) {
        g_autoptr(RevisionAnswer) answer =
            git_ask_revisions("tracked", &(RevisionRequest){.project = top}, NULL);
        LIST_EACH (const char, name, answer ? answer->tracked : NULL)
            g_hash_table_add(project->tracked, fs_join(top, name));
    }
    return g_hash_table_contains(project->tracked, real_path);
}

bool project_folder_has(const Project *project, const char *path, const char *const *markers)
{
    g_autofree char *dir = g_path_get_dirname(path);

    for (; inside(dir, project->top ? project->top : project->session->caller_dir);
         *strrchr(dir, '/') = '\0') {
        if (has_any(dir, markers))
            return true;
    }
    return false;
}

char *project_differs_from_revision(Project *project, const Workload *workload,
                                    const char *real_path, bool is_built)
{
    if (workload->program)
        return list_has_text(workload->changed_since, real_path) &&
                       !g_hash_table_contains(project->bundled, real_path)
                   ? g_strdup(real_path)
                   : NULL;

    const char *name = workload->revision ? inside(real_path, project->git_top) : NULL;

    if (!name || is_own(project, real_path) ||
        !((is_built && *name != '.' && !strstr(name, "node_modules/")) ||
          project_tracks(project, real_path)))
        return NULL;

    g_autofree char *own = checkout_path(workload, name);
    HashCache *hashes = project->session->hashes;
    return text_equal(hash_cache_get(hashes, own, NULL), hash_cache_get(hashes, real_path, NULL))
               ? NULL
               : g_strdup(name);
}
