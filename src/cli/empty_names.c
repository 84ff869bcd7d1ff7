#include "cli/empty_names.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"

typedef struct {
    const char *command;
    const char *only_with, *not_with; /* options */
    bool first_only;                  /* what a destination leaves out stays the same */
    bool bare_is_module;              /* a word with no colon is MODULE, and not a name */
    bool tags_choose;
} Rule;

static const Rule rules[] = {
    {"rm", .bare_is_module = true, .tags_choose = true},
    {"clean", .bare_is_module = true, .tags_choose = true},
    {"update", .bare_is_module = true},
    {"mv", .first_only = true, .bare_is_module = true},
    {"cp", .first_only = true, .bare_is_module = true},
    {"check", .only_with = "repair", .bare_is_module = true},
    {.command = "cancel"},
    {.command = "resume"},
    {.command = "commit"},
    {.command = "push"},
    {"pull", .not_with = "url"},
};

static const Rule *rule_for(const Invocation *call)
{
    for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (text_equal(rule->command, call->command->name) &&
            (!rule->only_with || json_yes(call->options, rule->only_with)) &&
            (!rule->not_with || !json_get(call->options, rule->not_with)))
            return rule;
    }
    return NULL;
}

/* The parser drops an empty list, so only the words show that there was one. */
static bool has_empty_tags(char **words)
{
    for (; *words; words++) {
        const char *tags = text_after(*words + strspn(*words, "-"), "tags=");
        if (tags && !tags[strspn(tags, ", ")])
            return true;
    }
    return false;
}

static bool check_operand(const Invocation *call, const Rule *rule, const char *operand,
                          GError **err)
{
    bool names_nothing = rule->bare_is_module && !strchr(operand, ':') &&
                         !(rule->tags_choose && json_first(json_get(call->options, "tags")));
    g_autofree char *whole = g_strconcat(operand, names_nothing ? ":" : "", NULL);
    g_auto(GStrv) parts = g_strsplit(whole, ":", -1);

    if (!*operand)
        return fail_usage(err, "nothing was changed: a name is empty");
    if (!g_strv_contains(AS_WORDS(parts), ""))
        return true;
    for (char **part = parts; *part; part++) {
        if (!**part) {
            g_free(*part);
            *part = g_strdup("*");
        }
    }

    g_autofree char *all = g_strjoinv(":", parts), *quoted = shell_quote(all);
    return fail_usage(err, "nothing was changed: \"%s\" leaves a name empty; for all, write %s",
                      operand, quoted);
}

bool refuse_empty_names(const Invocation *call, char **words, GError **err)
{
    const Rule *rule = rule_for(call);

    if (rule && rule->tags_choose && has_empty_tags(words))
        return fail_usage(err, "nothing was changed: --tags is empty");
    for (guint i = 0; rule && i < call->operands->len && !(i && rule->first_only); i++) {
        if (!check_operand(call, rule, call->operands->pdata[i], err))
            return false;
    }
    return true;
}
