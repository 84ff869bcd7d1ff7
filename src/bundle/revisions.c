#include "bundle/revisions.h"

#include <string.h>

#include "base/fs.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "plan/levels.h"
#include "store/entry.h"
#include "store/git_protocol.h"
#include "store/git_tree.h"

/* Only commas divide the levels: 1.0..2.0 and 1234567..2345678 are ranges of commits. */
static void list_levels(cJSON *vary)
{
    g_autofree char *text = json_scalar_text(json_get(vary, "rev"));
    g_auto(GStrv) pieces = text ? text_split_list(text) : NULL;
    cJSON *levels = text ? json_set(vary, "rev", cJSON_CreateArray()) : NULL;

    WORDS_EACH (piece, pieces)
        json_push_text(levels, g_strstrip(piece));
}

static void note_name(const cJSON *node, GPtrArray *names)
{
    g_autofree char *name = json_scalar_text(node);

    if (name)
        texts_add_unique(&names, name);
}

/* Those that a setting fixes, each of which must be one revision. */
static GPtrArray *single_names(const cJSON *document)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    note_name(json_get(document, "rev"), names);
    JSON_EACH (factor, json_get(document, "vary")) {
        JSON_EACH (level, factor)
            note_name(json_at(level, "set", "rev", NULL), names);
    }
    return names;
}

static void expand_ranges(cJSON *vary, const cJSON *expansions)
{
    cJSON *expanded = cJSON_CreateArray();

    JSON_EACH (level, json_get(vary, "rev")) {
        g_autofree char *name = json_scalar_text(level);
        if (!name)
            json_push(expanded, json_copy(level));
        JSON_EACH (part, name ? json_get(expansions, name) : NULL)
            json_push(expanded, json_copy(part));
    }
    json_set(vary, "rev", expanded);
}

static void mention_twins(const GPtrArray *levels)
{
    LIST_EACH (const Revision, level, levels) {
        Revision **twin = (Revision **)levels->pdata;
        while (!text_equal((*twin)->tree, level->tree))
            twin++;
        if (*twin != level)
            notice("rev=%s has the same files as rev=%s", level->name, (*twin)->name);
    }
}

/* "$PWD/bench" would time the same program for every revision, and find no difference. */
static void warn_of_working_tree(const cJSON *document, const char *top)
{
    g_auto(GStrv) commands = levels_named(json_get(document, "cmd"));
    bool reaches = strstr(json_text_or(document, "build", ""), top);

    WORDS_EACH (command, commands)
        reaches = reaches || text_after(command + strspn(command, "'\""), top);
    if (reaches)
        warn("a command names %s, whose files are the same for every revision; a relative path "
             "means the revision's own",
             top);
}

/* Then an entry's own folder is all that a revision needs, and all that the record keeps. */
static bool is_self_contained(Entry *program)
{
    g_autofree char *text = json_print(entry_meta(program, NULL), JSON_COMPACT);
    return !g_regex_match_simple("\"\\.\\.[/\"]|\\.\\./\\.\\.|#\\$/?\\.\\.", text, 0, 0);
}

static bool resolve(cJSON *document, const char *top, const char *dir, Entry *program,
                    const GPtrArray *singles, GError **err)
{
    g_autofree char *here = fs_real_path(program ? program->path : dir);
    char *folder = here + strlen(top) + (here[strlen(top)] == '/');
    bool alone = program && is_self_contained(program);
    cJSON *vary = json_get(document, "vary");
    g_autoptr(GPtrArray) names = list_copy(NULL, singles);

    JSON_EACH (level, json_get(vary, "rev"))
        note_name(level, names);

    g_autoptr(RevisionAnswer) answer = git_ask_revisions(
        "resolve",
        &(RevisionRequest){.project = top, .names = names, .folder = alone ? folder : NULL}, err);
    if (!answer)
        return false;
    LIST_EACH (const char, name, singles) {
        if (json_length(json_get(answer->names, name)) != 1)
            return fail_usage(err, "%s is a range; write --vary=rev=%s", name, shell_quoted(name));
    }
    if (cJSON_IsArray(json_get(vary, "rev")))
        expand_ranges(vary, answer->names);

    Revisions revisions = {alone ? "" : folder, answer->levels, answer->untracked};
    json_set(document, "revisions", revisions_json(&revisions));
    warn_of_working_tree(document, top);
    mention_twins(answer->levels);
    return true;
}

static Entry *program_of(const cJSON *document, const Store *store, GError **err)
{
    const char *name = json_text(document, "program");
    return name ? store_find_in(store, "program", name, err) : NULL;
}

char *revisions_project(const cJSON *document, const Store *store, const char *caller_dir)
{
    g_autoptr(Entry) program = program_of(document, store, NULL);

    if (!json_get(document, "program"))
        return git_tree_top(caller_dir);
    return program && !program->repo->built_in ? git_tree_top(program->path) : NULL;
}

bool revisions_pin(cJSON *document, const Store *store, const char *caller_dir, bool for_later,
                   GError **err)
{
    g_autoptr(GPtrArray) singles = single_names(document);

    if (!singles->len && !json_at(document, "vary", "rev", NULL))
        return true;

    g_autoptr(Entry) program = program_of(document, store, err);
    if (!program && json_text(document, "program"))
        return false;

    g_autofree char *top = revisions_project(document, store, caller_dir),
                    *text = json_print(document, JSON_COMPACT),
                    *meta = program ? json_print(entry_meta(program, NULL), JSON_COMPACT) : NULL;
    bool is_parameter =
        strstr(text, "{rev}") || strstr(text, "{rev*}") || (meta && strstr(meta, "{rev}"));
    json_remove(document, "revisions");
    if (program && (is_parameter || !top))
        return is_parameter ||
               fail_usage(err, "rev needs a git project, and the entry of program:%s is in none",
                          program->name);
    if (!top && !for_later)
        return is_parameter ||
               fail_usage(err, "rev needs a git project, and this folder is in none");
    list_levels(json_get(document, "vary"));
    return for_later || resolve(document, top, caller_dir, program, singles, err);
}
