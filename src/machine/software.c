#include "machine/software.h"

#include <string.h>

#include "base/fs.h"
#include "base/launcher.h"
#include "base/shell.h"
#include "base/words.h"
#include "store/lookup.h"

cJSON *software_libraries(const char *program, GStrv environment)
{
    g_autofree char *answer = launch_query(WORDS("ldd", program), AS_WORDS(environment));
    g_auto(GStrv) lines = text_split(answer, "\n");
    cJSON *libraries = cJSON_CreateObject();

    WORDS_EACH (line, lines) {
        char *arrow = strstr(line, " => "), *address = arrow ? g_strrstr(arrow, " (0x") : NULL;
        if (!address || address < arrow + 4)
            continue;
        *arrow = *address = '\0';

        /* The file behind the links carries the full version in its name. */
        g_autofree char *path = fs_real_path(arrow + 4);
        json_set_text(libraries, line, path);
    }
    return libraries;
}

/* The program that would really run: the one on a script's #! line, through env if it uses that. */
static char *interpreter_of(const char *program, GStrv environment)
{
    g_autofree char *line = fs_read_line(program);
    g_auto(GStrv) words = text_split(text_after(line, "#!"), " \t");
    char **word = words;

    if (*word && g_str_has_suffix(*word, "/env")) {
        for (word++; *word && (**word == '-' || strchr(*word, '='));)
            word++;
    }
    return *word ? shell_find_program(*word, g_environ_getenv(environment, "PATH"), NULL) : NULL;
}

static bool describe(Entry *soft, const char *path, GStrv environment, cJSON *found)
{
    const cJSON *rule = json_get(soft->meta, "interpreter");
    g_autofree char *name = path ? g_path_get_basename(path) : NULL;

    if (!path || !json_text(rule, "names") ||
        !g_regex_match_simple(json_text(rule, "names"), name, 0, 0))
        return false;
    if (json_get(found, path))
        return true;

    g_autofree char *script = fs_join(soft->path, json_text_or(rule, "describe", ""));
    g_autofree char *answer = launch_query(WORDS(path, script), AS_WORDS(environment));
    /* Warnings may come first; the description is the last line. */
    const char *last = answer ? strrchr(g_strchomp(answer), '\n') : NULL;
    last = last ? last : answer;

    cJSON *description = last ? json_parse(last, strlen(last), script, NULL) : NULL;
    json_set(found, path, description ? description : cJSON_CreateObject());
    return true;
}

cJSON *software_interpreters(const Store *store, const cJSON *programs, GStrv environment)
{
    g_autoptr(Cid) cid = cid_new(NULL, "soft", NULL);
    g_autoptr(GPtrArray) softs = store_search(store, cid, WORDS("interpreter"), NULL);
    cJSON *found = cJSON_CreateObject();

    for (guint i = 0; i < softs->len; i++) {
        Entry *soft = softs->pdata[i];
        if (!repo_is_trusted(soft->repo))
            continue;
        JSON_EACH (program, programs) {
            g_autofree char *behind = interpreter_of(program->valuestring, environment);
            if (!describe(soft, program->valuestring, environment, found))
                describe(soft, behind, environment, found);
        }
    }
    return found;
}
