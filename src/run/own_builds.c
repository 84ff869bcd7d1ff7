#include "run/own_builds.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_print.h"
#include "base/shell.h"
#include "base/words.h"
#include "run/built.h"
#include "run/toolchain.h"
#include "store/git_tree.h"

typedef enum { SAME_BUILD, OTHER_TARGET, OTHER_SETTINGS, OTHER_FLAGS } Difference;

static Difference difference_from(const Built *a, const Built *b)
{
    Difference difference = text_equal(a->build, b->build) ? SAME_BUILD : OTHER_TARGET;

    WORDS_EACH (word, a->words) {
        if (!words_have(b->words, word))
            difference = MAX(difference, is_toolchain_word(word) ? OTHER_FLAGS
                                         : strchr(word, '=')     ? OTHER_SETTINGS
                                                                 : OTHER_TARGET);
    }
    JSON_EACH (variable, a->variables) {
        if (!json_equal(variable, json_get(b->variables, variable->string)) &&
            !text_after(variable->valuestring, a->own_dir) &&
            build_reads(a->workload, a->build ? a->build : "", variable->string))
            difference = MAX(difference, is_toolchain_variable(variable->string) ? OTHER_FLAGS
                                                                                 : OTHER_SETTINGS);
    }
    return difference;
}

static Difference difference_of(const Built *a, const Built *b)
{
    return MAX(difference_from(a, b), difference_from(b, a));
}

/* As build-O2/main.o is, by `cmake -B build{flags}`: its path is in one build and not the other. */
static bool is_kept_apart(const Built *owner, const Built *other, const char *path)
{
    const char *relative = text_after(path, owner->workload->cwd);
    g_auto(GStrv) parts = text_split(relative ? relative : path, "/");

    WORDS_EACH (part, parts) {
        if (text_has_name(owner->build, strlen(owner->build), part) &&
            !text_has_name(other->build, strlen(other->build), part))
            return true;
    }
    return built_owns(owner, path);
}

static guint count_if(const GPtrArray *paths, bool (*test)(const char *path))
{
    guint count = 0;

    LIST_EACH (const char, path, paths)
        count += test(path);
    return count;
}

static char *code_digests(const Built *built)
{
    GString *digests = g_string_new(NULL);

    LIST_EACH (const char, path, built->kept) {
        if (fs_is_compiled(path) && (built_reaches(built, path) || is_shared_library(path)))
            g_string_append(digests, built_digest(built, path));
    }
    return g_string_free(digests, false);
}

/* Both ended up with the same code, and the later build compiled none of what lay about. */
static char *find_copied_leftover(const Built *earlier, const Built *later)
{
    g_autofree char *first = code_digests(earlier), *second = code_digests(later);

    if (!*second || !text_equal(first, second) || count_if(later->written, is_object_file))
        return NULL;

    g_autoptr(Listing) all = listing_take(later->workload);
    g_autoptr(GList) paths = g_hash_table_get_keys(all);
    bool compiles = later->words[0] && is_compiler_name(later->words[0]);
    paths = g_list_sort(paths, (GCompareFunc)strcmp);
    for (const GList *item = paths; item && !compiles; item = item->next) {
        const char *path = item->data;
        if (built_digest(later, path) || is_kept_apart(earlier, later, path) ||
            !fs_is_compiled(path))
            continue;

        g_autofree char *digest = written_digest(path);
        if (is_object_file(path) || (digest && strstr(second, digest)))
            return g_strdup(path);
    }
    return NULL;
}

/* What the Makefile has a rule for, and neither build made: it is left from an earlier day. */
static char *find_left_from_before(const Built *earlier, const Built *later)
{
    g_autofree char *path = fs_join(later->workload->cwd, "Makefile");
    g_autofree char *rules =
        words_have(later->words, "make") ? fs_read(path, MOST_BYTES_SEARCHED, NULL, NULL) : NULL;
    g_auto(GStrv) lines = text_split(rules, "\n");

    WORDS_EACH (line, lines) {
        g_autofree char *target = g_strndup(line, strcspn(line, ": \t=$"));
        g_autofree char *file = g_canonicalize_filename(target, later->workload->cwd);
        if ((line)[strlen(target)] == ':' && is_object_file(file) && fs_is_file(file) &&
            !built_digest(earlier, file) && !built_digest(later, file))
            return g_steal_pointer(&file);
    }
    return NULL;
}

/* A file that the later build should have made anew, and took as up to date; or NULL. */
static char *find_stale(const Built *earlier, const Built *later, Difference difference)
{
    bool fewer_objects =
        count_if(later->written, is_object_file) < count_if(earlier->written, is_object_file);

    LIST_EACH (const char, path, difference >= OTHER_SETTINGS ? earlier->written : NULL) {
        if (!built_digest(later, path) && fs_exists(path) && !is_kept_apart(earlier, later, path) &&
            (is_object_file(path) ? fewer_objects
                                  : is_code_file(path) && built_may_use(later, path)))
            return g_strdup(path);
    }
    /* It may have been there before either. */
    bool matters = difference == OTHER_FLAGS ||
                   (difference == OTHER_SETTINGS &&
                    g_strv_equal(AS_WORDS(earlier->reach), AS_WORDS(later->reach)));
    WORDS_EACH (path, matters && !later->written->len ? later->reach : NULL) {
        if (words_have(earlier->reach, path) && fs_is_compiled(path) &&
            text_after(path, later->workload->cwd) && !earlier->written->len)
            return g_strdup(path);
    }

    char *left = difference == OTHER_FLAGS && count_if(later->written, is_object_file)
                     ? find_left_from_before(earlier, later)
                     : NULL;
    return left || difference < OTHER_SETTINGS ? left : find_copied_leftover(earlier, later);
}

/* Then no build can have made a difference to them, wherever it wrote. */
static bool run_alike(const Built *a, const Built *b)
{
    g_autofree char *first = workload_fill_command(a->workload, a->workload->variant->prepare, 0),
                    *second = workload_fill_command(b->workload, b->workload->variant->prepare, 0);
    g_autofree char *one = workload_fill_command(a->workload, a->workload->variant->serve, 0),
                    *other = workload_fill_command(b->workload, b->workload->variant->serve, 0);
    g_autoptr(GPtrArray) own = fs_list(a->own_dir), others = fs_list(b->own_dir);

    return text_equal(a->command, b->command) && text_equal(first, second) &&
           text_equal(one, other) && json_equal(a->variables, b->variables) && !own->len &&
           !others->len;
}

/* A file of the shared folder, as ./app-{n} if that is how the command names it. */
static char *as_in_command(const Built *built, const char *path)
{
    const Workload *workload = built->workload;
    g_auto(GStrv) words = command_words(workload->text);

    WORDS_EACH (word, words) {
        g_autofree char *filled = workload_fill(workload, word),
                        *named = g_canonicalize_filename(filled, workload->cwd);
        if (strchr(word, '{') && text_equal(named, path))
            return g_strdup(word);
    }
    return shell_quote(text_after(path, workload->cwd) + 1);
}

/* What leaves nothing as up to date. CMake remembers its compiler and flags. */
static char *starting_afresh(const Built *built)
{
    LIST_EACH (const char, path, built->written) {
        const char *relative = text_after(path, built->workload->cwd),
                   *rest = relative ? strstr(relative, "/CMakeFiles/") : NULL;
        g_autofree char *cache =
            rest ? g_strdup_printf(".%.*s/CMakeCache.txt", (int)(rest - relative), relative) : NULL;
        g_autofree char *quoted = cache ? shell_quote(cache) : NULL;
        if (quoted)
            return g_strdup_printf("rm -f %s; export MAKEFLAGS=-B; ", quoted);
    }
    return g_strdup(
        words_have(built->words, "make") || !built->spoilt->len ? "export MAKEFLAGS=-B; " : "");
}

/* The flags with which each variant builds afresh, and runs a copy in its own folder; or NULL. */
static char *suggest_copy(const Built *built, const char *path)
{
    const Variant *variant = built->workload->variant;
    const char *command = variant->cmd ? variant->cmd : "";
    g_auto(GStrv) files = g_new0(char *, 1), all = g_strdupv(built->reach);

    if (path && !is_object_file(path))
        words_merge(&all, WORDS(path));
    WORDS_EACH (file, all) {
        const char *relative = text_after(file, built->workload->cwd);
        g_autofree char *quoted = relative && *relative == '/' && !built_owns(built, file)
                                      ? as_in_command(built, file)
                                      : NULL;
        if (quoted)
            words_merge(&files, WORDS(quoted));
    }

    bool apart =
        strstr(command, "CKX_VARIANT_DIR") || (!words_have(built->reach, path ? path : "") &&
                                               built_runs_own_code(built) && !built->spoilt->len);
    /* What such a command needs beside the files that it names is not known. */
    if (apart ? path && list_has_text(built->spoilt, path) && strstr(path, ".so")
              : !*files || text_has_name(command, strlen(command), "make"))
        return NULL;

    g_autofree char *names = g_strjoinv(" ", files), *start = starting_afresh(built);
    g_autofree char *build =
                        g_strconcat(start, variant->build, apart ? NULL : " && cp -R --parents ",
                                    names, " \"$CKX_VARIANT_DIR\"", NULL),
                    *run = g_strconcat(apart ? "" : "cd \"$CKX_VARIANT_DIR\" && ", command, NULL);
    g_autofree char *first = shell_quote(build), *second = shell_quote(run);
    g_autofree char *serve =
        apart || text_is_empty(variant->serve) || strstr(variant->serve, "CKX_VARIANT_DIR")
            ? NULL
            : g_strconcat("cd \"$CKX_VARIANT_DIR\" && ", variant->serve, NULL);
    g_autofree char *third = serve ? shell_quote(serve) : NULL;
    return g_strconcat("--build=", first, " --cmd=", second, third ? " --serve=" : NULL, third,
                       NULL);
}

/* Sets the error to the problem and its way out. `path` is the file at fault, or NULL. */
static bool refuse_build(const Built *built, const char *path, const char *problem, GError **err)
{
    const Workload *workload = built->workload;
    bool shares_folder =
        !workload->variant->rev && !workload->command && (!path || text_after(path, workload->cwd));
    g_autofree char *flags = shares_folder ? suggest_copy(built, path) : NULL;
    g_autofree char *project = shares_folder ? git_tree_top(workload->cwd) : NULL;

    return fail(
        err, "%s. Each variant needs a build of its own; %s%s%s", problem,
        flags ? "give\n  " : "have each write to \"$CKX_VARIANT_DIR\", and run it from there",
        flags ? flags : "",
        project ? "\nor add --rev=worktree, which builds each in a checkout of its own" : "");
}

static bool check_not_overwritten(const Built *built, const GPtrArray *all, GError **err)
{
    LIST_EACH (const char, path, built->spoilt) {
        const Built *last = NULL;
        LIST_EACH (const Built, other, all)
            last = built_digest(other, path) ? other : last;
        /* The same build again may differ in a date that it embeds. */
        if ((last != built && last && difference_of(built, last) == SAME_BUILD &&
             json_equal(built->variables, last->variables) &&
             text_equal(built->workload->cwd, last->workload->cwd)) ||
            !built_may_use(built, path))
            continue;

        g_autofree char *problem =
            g_strdup_printf("the --build of another variant overwrote %s, which %s uses", path,
                            built->workload->variant->name);
        return refuse_build(built, path, problem, err);
    }
    return true;
}

/* Builds that ran at once cannot be told apart by what they wrote, so they may share none of it. */
static char *find_shared_code(const Built *a, const Built *b)
{
    LIST_EACH (const char, path, a->written) {
        if (!built_owns(a, path) && !built_owns(b, path) &&
            (is_object_file(path) || is_code_file(path)) &&
            (is_object_file(path) ? !is_kept_apart(a, b, path) && !is_kept_apart(b, a, path)
                                  : built_may_use(a, path) && built_may_use(b, path)))
            return g_strdup(path);
    }
    return NULL;
}

static bool check_pair(const Built *earlier, const Built *later, bool at_once, GError **err)
{
    const char *first = earlier->workload->variant->name, *second = later->workload->variant->name;
    Difference difference = text_equal(earlier->workload->cwd, later->workload->cwd)
                                ? difference_of(earlier, later)
                                : SAME_BUILD;
    g_autofree char *stale = !difference ? NULL
                             : at_once   ? find_shared_code(earlier, later)
                                         : find_stale(earlier, later, difference);
    g_autofree char *problem =
        stale && at_once ? g_strdup_printf("the builds of %s and %s ran at once and share %s; "
                                           "without --jobs they take turns",
                                           first, second, stale)
        : stale ? g_strdup_printf("the --build of %s took %s as up to date, though it was not made "
                                  "with that variant's settings",
                                  second, stale)
        : difference && run_alike(earlier, later)
            ? g_strdup_printf("%s and %s are built differently, but run the same command on the "
                              "same files",
                              first, second)
            : NULL;

    return !problem || refuse_build(later, stale, problem, err);
}

/* So that two builds which came to the same code are not compared, however that came about. */
static void note_outcome(Workload *workload, const Built *built)
{
    g_autofree char *code = code_digests(built);
    g_autoptr(cJSON) recipe = json_from_words(WORDS(built->build)),
                     made = json_from_words(WORDS(code));

    if (!*code || (built->words[0] && is_compiler_name(built->words[0])) || workload->variant->rev)
        return;
    LIST_EACH (const char, path, built->kept) {
        if (words_have(built->reach, path))
            json_push_text(made, built_digest(built, path));
    }
    JSON_EACH (variable, built->variables) {
        if (!text_after(variable->valuestring, built->own_dir) &&
            build_reads(workload, built->build, variable->string))
            json_push_format(recipe, "%s=%s", variable->string, variable->valuestring);
    }

    workload->built = build_digests_new();
    workload->built->code = uid_from_json(made);
    workload->built->recipe = uid_from_json(recipe);
}

bool check_prepare_builds_afresh(const Session *session, GError **err)
{
    g_autofree char *first = NULL;

    LIST_EACH (const Workload, workload, session->workloads) {
        g_autofree char *prepare = workload_fill_command(workload, workload->variant->prepare, 0);
        g_auto(GStrv) words = command_words(prepare);
        g_autoptr(GString) settings = g_string_new(NULL);
        if (workload->command || workload->variant->rev || !words_have(words, "make") ||
            g_regex_match_simple(
                "-B\\b|-C\\b|always-make|clean|\\b(rm|touch|cd) |CKX_(VARIANT|RUN)_DIR", prepare,
                G_REGEX_RAW, 0))
            continue;
        WORDS_EACH (word, words)
            g_string_append(settings, is_toolchain_word(word) ? word : "");
        if (first && !text_equal(first, settings->str))
            return fail(err, "the make of --prepare would take another variant's output as up to "
                             "date; write `make -B`");
        first = first ? first : g_strdup(settings->str);
    }
    return true;
}

bool check_own_builds(const Session *session, GError **err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(built_free);

    LIST_EACH (Workload, workload, session->workloads) {
        if (workload->written)
            note_outcome(workload, list_add(&all, built_new(workload)));
    }

    const Built *first = NULL, *previous = NULL;
    LIST_EACH (const Built, built, all) {
        if (built->workload->blocked)
            continue;
        /* What is stale was left by the first build or by the latest. */
        if (!check_not_overwritten(built, all, err) ||
            (first && !check_pair(first, built, session->options.jobs > 1, err)) ||
            (previous != first && !check_pair(previous, built, session->options.jobs > 1, err)))
            return false;
        first = first ? first : built;
        previous = built;
    }
    return true;
}
