#include "bundle/inputs.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_kinds.h"
#include "base/fs_tree.h"
#include "base/notice.h"
#include "base/words.h"
#include "bundle/commands.h"

#define MAX_INCLUDED_FILES 20000
/* A file that was not asked for is not worth a long wait. */
#define MAX_HASHED_NAMED_BYTES ((off_t)64 << 20)

typedef struct {
    Gathering *gathering;
    GHashTable *seen;         /* absolute paths, and the names of tools */
    GPtrArray *swept_private; /* what a folder or a wildcard took in, and looks private */
    bool withholds;
    bool unasked;     /* a variable names it, rather than --include */
    bool only_hashes; /* into `before_builds` */
} Inputs;

static bool is_after(struct timespec time, gint64 moment)
{
    return (gint64)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000 > moment;
}

/*
 * A replay must make these again, or it would measure the first machine's build. A file that was
 * asked for stays if the build changed only its mode.
 */
static bool was_built(const Gathering *gathering, const char *group, const char *path)
{
    gint64 since = gathering->built_since;
    struct stat status;

    return since && stat(path, &status) == 0 && is_after(status.st_ctim, since) &&
           (text_equal(group, BUNDLE_NAMED) || is_after(status.st_mtim, since));
}

/* An empty file is more likely make's stamp than a source. */
static void note_if_source(HashCache *before_builds, const char *path)
{
    if (fs_size(path) > 0 && !fs_is_compiled(path))
        hash_cache_get(before_builds, path, NULL);
}

/* `touch main.c && make` is how many builds make new flags count. */
static bool was_only_touched(Gathering *gathering, const char *path, const char *name)
{
    const char *before = g_hash_table_lookup(gathering->before_builds, path);

    if (!before)
        return false;
    if (text_equal(before, hash_cache_get(gathering->hashes, path, NULL)))
        return true;
    if (!gathering->warned_of_change)
        warn("--build changed %s, so the record leaves it out; if it is a source, have the build "
             "change a copy",
             name);
    gathering->warned_of_change = true;
    return false;
}

static bool add_input(const Inputs *inputs, const char *group, const char *given, GError **err)
{
    Gathering *gathering = inputs->gathering;
    Bundle *bundle = gathering->bundle;
    g_autofree char *path = g_canonicalize_filename(given, bundle->directory);
    g_autofree char *here = g_strconcat(bundle->directory, "/", NULL);
    const char *name = text_after(path, here) ? text_after(path, here) : given;

    /* Such a name means the revision's own file. */
    if (text_equal(group, BUNDLE_NAMED) && !g_path_is_absolute(given) &&
        gathering->plan->revisions && !gathering->plan->program)
        return true;
    if (text_equal(group, BUNDLE_NAMED) && is_environments_program(path))
        return true;
    if (!fs_is_file(path) || !g_hash_table_add(inputs->seen, g_strdup(path)))
        return true;
    if (inputs->only_hashes) {
        note_if_source(gathering->before_builds, path);
        return g_hash_table_size(inputs->seen) <= MAX_INCLUDED_FILES;
    }
    if (was_built(gathering, group, path) && !was_only_touched(gathering, path, name))
        return true;
    if (text_equal(group, BUNDLE_NAMED)) {
        const char *sum = fs_size(path) <= MAX_HASHED_NAMED_BYTES
                              ? hash_cache_get(gathering->hashes, path, NULL)
                              : NULL;
        bundle_add_file(bundle, group, name, path, sum ? sum : "");
        return true;
    }
    if (g_hash_table_size(inputs->seen) > MAX_INCLUDED_FILES)
        return fail(err, "a plan may include at most %d files", MAX_INCLUDED_FILES);

    const char *sum = hash_cache_get(gathering->hashes, path, err);
    if (sum && inputs->unasked)
        bundle_add_unasked(bundle, name, path, sum);
    else if (sum)
        bundle_add_file(bundle, group, name, path, sum);
    if (sum && inputs->withholds)
        bundle_withhold(bundle, group, name);
    return sum != NULL;
}

/* A private file waits, since a later pattern may yet name it outright. */
static bool include_swept(const Inputs *inputs, const char *given, GError **err)
{
    g_autofree char *path = g_canonicalize_filename(given, inputs->gathering->bundle->directory);

    if (inputs->only_hashes || !file_is_private(given, path))
        return add_input(inputs, BUNDLE_INCLUDED, given, err);
    g_ptr_array_add(inputs->swept_private, g_strdup(given));
    return true;
}

static bool is_clutter(const char *relative)
{
    g_autofree char *name = g_path_get_basename(relative);
    return g_strv_contains(WORDS(".git", ".hg", ".svn", "__pycache__"), name);
}

/* As a shell would match it after a **, with the braces that fnmatch lacks. */
static bool has_ending(const char *name, const char *ending)
{
    const char *open = strrchr(ending, '{'), *close = open ? strchr(open, '}') : NULL;
    g_autofree char *deeper = g_strconcat("*/", ending, NULL),
                    *list = close ? g_strndup(open + 1, close - open - 1) : g_strdup("");
    g_auto(GStrv) items = g_strsplit(list, ",", -1);

    WORDS_EACH (item, items) {
        g_autofree char *one =
            g_strdup_printf("%.*s%s%s", (int)(open - ending), ending, item, close + 1);
        if (has_ending(name, one))
            return true;
    }
    return !fnmatch(ending, name, 0) || !fnmatch(deeper, name, 0);
}

/* A folder stands for the files under it whose names end as `ending` says. */
static bool include_path(const Inputs *inputs, const char *given, const char *ending, bool outright,
                         int *count, GError **err)
{
    g_autofree char *path = g_canonicalize_filename(given, inputs->gathering->bundle->directory);

    if (!fs_is_dir(path)) {
        *count += fs_is_file(path);
        return outright ? add_input(inputs, BUNDLE_INCLUDED, given, err)
                        : include_swept(inputs, given, err);
    }

    g_autoptr(GPtrArray) files = fs_list_files(path, is_clutter, err);
    LIST_EACH (const char, name, files) {
        g_autofree char *file = fs_join(given, name);
        if (!has_ending(name, ending))
            continue;
        ++*count;
        if (!include_swept(inputs, file, err))
            return false;
    }
    return files != NULL;
}

static char *escape_for_glob(const char *text)
{
    GString *escaped = g_string_new(NULL);

    for (; *text; text++)
        g_string_append_printf(escaped, strchr("\\*?[]{}", *text) ? "\\%c" : "%c", *text);
    return g_string_free(escaped, false);
}

static bool include_pattern(const Inputs *inputs, const char *pattern, GError **err)
{
    const char *directory = inputs->gathering->bundle->directory;
    const char *deep = strstr(pattern, "**");
    const char *ending = !deep ? "*" : deep[2] == '/' ? deep + 3 : deep + 1;
    bool relative = !g_path_is_absolute(pattern) && *pattern != '~';
    g_autofree char *start = g_strndup(pattern, deep ? (size_t)(deep - pattern) : strlen(pattern));
    g_autofree char *here = g_strconcat(directory, "/", NULL), *base = escape_for_glob(here);
    g_autofree char *whole = g_strconcat(relative ? base : "", start, NULL);
    g_autofree char *literal = g_canonicalize_filename(pattern, directory);
    glob_t found = {0};
    int count = 0;
    bool good = true;

    if (*pattern && fs_exists(literal))
        good = include_path(inputs, pattern, "*", true, &count, err);
    else if (*pattern)
        glob(whole, GLOB_BRACE | GLOB_TILDE, NULL, &found);
    for (size_t i = 0; good && i < found.gl_pathc; i++) {
        const char *name = relative ? text_after(found.gl_pathv[i], here) : NULL;
        if (!is_clutter(found.gl_pathv[i]))
            good = include_path(inputs, name ? name : found.gl_pathv[i], ending,
                                !strpbrk(pattern, "*?["), &count, err);
    }
    globfree(&found);
    return good && (count || fail_usage(err, "--include=%s matches no file in %s", pattern,
                                        relative ? directory : "that place"));
}

/* A file may be a whole word, or follow =, <, @ or the like. What follows > is written. */
static void name_files_in(const Inputs *inputs, const char *text, bool is_shell)
{
    g_auto(GStrv) words = NULL;

    if (!is_shell || !g_shell_parse_argv(text, NULL, &words, NULL))
        words = g_strdupv((char **)WORDS(text));
    for (char **word = words; *word; word++) {
        if (word != words && g_str_has_suffix(word[-1], ">"))
            continue;

        g_autofree char *read = g_strndup(*word, strcspn(*word, ">"));
        g_auto(GStrv) pieces = text_split(read, "=<@;|&(),: ");
        if (!is_ambient_path(read))
            add_input(inputs, BUNDLE_NAMED, read, NULL);
        WORDS_EACH (piece, pieces) {
            if (!is_ambient_path(piece))
                add_input(inputs, BUNDLE_NAMED, piece, NULL);
        }
    }
}

static void note_tools(const Inputs *inputs, const char *command)
{
    g_auto(GStrv) names = started_programs(command);

    WORDS_EACH (name, names) {
        g_autofree char *path =
            g_hash_table_add(inputs->seen, g_strdup(name)) ? g_find_program_in_path(name) : NULL;
        if (path)
            list_add(&inputs->gathering->bundle->tools, g_strdup(name));
    }
}

static bool scan_variant(const Inputs *inputs, const Variant *variant, const Program *program,
                         GError **err)
{
    JSON_EACH (setting, variant->settings) {
        const char *variable = text_after(setting->string, "env.");
        bool is_shell = setting_is_shell_text(setting->string);
        g_autofree char *text = variant_fill(variant, setting->valuestring, is_shell, 0, NULL);
        /* A program's entry says which of its variables are its inputs. */
        if (variable && program && words_have(program->path_vars, variable) &&
            !is_ambient_path(text) && !add_input(inputs, BUNDLE_INCLUDED, text, err))
            return false;
        if (g_strv_contains(WORDS("cmd", "build", "prepare", "serve", "ready"), setting->string))
            note_tools(inputs, text);
        if (is_shell || variable || text_equal(setting->string, "stdin"))
            name_files_in(inputs, text, is_shell);
    }
    return true;
}

void hash_included_sources(const Plan *plan, const char *caller_dir, HashCache *hashes)
{
    g_autoptr(Bundle) bundle = bundle_new(NULL, caller_dir);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Gathering gathering = {bundle, plan, .before_builds = hashes};
    Inputs inputs = {&gathering, seen, .only_hashes = true};

    /* A pattern may match only what is yet to be built. Other faults show when it is gathered. */
    WORDS_EACH (pattern, plan->include)
        include_pattern(&inputs, pattern, NULL);
}

bool gather_inputs(Gathering *gathering, const GPtrArray *variants, const Program *program,
                   GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) swept_private = g_ptr_array_new_with_free_func(g_free);
    Inputs inputs = {gathering, seen, .swept_private = swept_private};

    WORDS_EACH (pattern, gathering->plan->include) {
        if (!include_pattern(&inputs, pattern, err))
            return false;
    }
    LIST_EACH (const char, name, swept_private) {
        if (!add_input(&(Inputs){gathering, seen, .withholds = true}, BUNDLE_INCLUDED, name, err))
            return false;
    }
    inputs.unasked = true;
    LIST_EACH (const Variant, variant, variants) {
        if (!scan_variant(&inputs, variant, program, err))
            return false;
    }
    return true;
}
