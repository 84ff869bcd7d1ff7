#include "plan/command_line.h"

#include <string.h>

#include "base/json_print.h"
#include "base/shell_syntax.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/levels.h"

/* A terminal would not show a control character so that it could be copied. */
static bool is_printable(const char *text)
{
    while (*text && !g_ascii_iscntrl(*text))
        text++;
    return !*text;
}

/* Such as --vary=n=1,2, from "vary", "=n" and "1,2". False if there is no text that can be typed.
 */
static bool add_flag(GString *line, const char *name, const char *key, const char *text)
{
    if (!text || !is_printable(key) || !is_printable(text))
        return false;

    g_autofree char *flag = g_strconcat("--", name, key, "=", NULL),
                    *quoted_flag = shell_quote(flag), *quoted_text = shell_quote(text);
    g_string_append_printf(line, " %s%s", quoted_flag, quoted_text);
    return true;
}

static bool add_scalar(GString *line, const char *name, const char *key, const cJSON *value)
{
    g_autofree char *text = json_scalar_text(value);
    return add_flag(line, name, key, text);
}

/* NULL unless the text would be split into these very levels. */
static char *join_levels(const cJSON *levels)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    g_auto(GStrv) wanted = json_words(levels);

    for (char **level = wanted; *level; level++) {
        g_autoptr(GString) escaped = g_string_new(*level);
        g_string_replace(escaped, ",", "\\,", 0);
        g_string_append_printf(joined, "%s%s", level == wanted ? "" : ",", escaped->str);
    }

    g_auto(GStrv) split = joined->len ? levels_split(joined->str, NULL) : NULL;
    return split && (int)g_strv_length(split) == json_length(levels) &&
                   g_strv_equal(AS_WORDS(split), AS_WORDS(wanted))
               ? g_strdup(joined->str)
               : NULL;
}

static bool add_members(GString *line, const Option *option, const cJSON *object)
{
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        g_autofree char *key =
                            g_strconcat(option->type == OPT_MAP ? "." : "=", member->string, NULL),
                        *text = text_equal(option->name, "vary") && cJSON_IsArray(member)
                                    ? join_levels(member)
                                    : json_scalar_text(member);
        if (!*member->string || strchr(member->string, '=') ||
            !add_flag(line, option->name, key, text))
            return false;
    }
    return cJSON_IsObject(object);
}

static bool add_items(GString *line, const Option *option, const cJSON *list)
{
    JSON_EACH (item, list) {
        bool would_split =
            option->type == OPT_WORDS && item->valuestring && strchr(item->valuestring, ',');
        if (would_split || !add_scalar(line, option->name, "", item))
            return false;
    }
    return true;
}

static bool add_option(GString *line, const Option *option, const cJSON *document)
{
    const cJSON *value = json_get(document, option->name);
    g_autofree char *json = option->type == OPT_JSON ? json_print(value, JSON_COMPACT) : NULL;

    switch (option->type) {
    case OPT_FLAG:
        g_string_append_printf(line, " --%s%s", option->name,
                               json_yes(document, option->name) ? "" : "=no");
        return true;
    case OPT_JSON:
        return add_flag(line, option->name, "", json);
    case OPT_PAIRS:
    case OPT_MAP:
        return add_members(line, option, value);
    case OPT_LIST:
    case OPT_WORDS:
        return cJSON_IsArray(value) ? add_items(line, option, value)
                                    : add_scalar(line, option->name, "", value);
    default:
        return add_scalar(line, option->name, "", value);
    }
}

static void add_word(GString *line, const char *prefix, const char *text)
{
    g_autofree char *quoted = shell_quote(text);
    g_string_append_printf(line, " %s%s", prefix, quoted);
}

char *plan_command_line(const cJSON *document)
{
    GString *line = g_string_new("ckx benchmark");
    g_autoptr(cJSON) rest = cJSON_CreateObject();
    const char *program = json_text(document, "program");

    if (program)
        add_word(line, strchr(program, ':') ? "" : "program:", program);
    PLAN_KEYS_EACH (key) {
        const char *name = key->option.name;
        size_t length = line->len;
        if (!json_get(document, name) || g_strv_contains(WORDS("program", "revisions"), name))
            continue;
        if (!key->groups || !add_option(line, &key->option, document)) {
            g_string_truncate(line, length);
            json_set_copy(rest, name, json_get(document, name));
        }
    }

    g_autofree char *json = json_print(rest, JSON_COMPACT);
    if (json_first(rest))
        add_word(line, "@@@", json);
    return g_string_free(line, false);
}
