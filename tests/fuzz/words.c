/* Harnesses for what users type: command lines, CIDs, JSON and plans. Nothing is ever run. */
#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/json_skim.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/parse.h"
#include "fuzz.h"
#include "plan/override.h"
#include "plan/space.h"
#include "plan/variant.h"

#define MOST_VARIANTS_TRIED 100

static void try_name(const char *word)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Cid) cid = cid_parse(word, &error);
    g_autofree char *alias = alias_from_text(word);

    if (!alias_check(alias, NULL))
        finding("\"%s\" was made into the bad alias \"%s\"", word, alias);
    if (!check_outcome(cid, &error))
        return;

    g_autofree char *text = cid_text(cid);
    if (strchr(text, '/') || text[0] == '.' || strstr(text, ":."))
        finding("the CID %s could lead outside the store", text);
    cid_part_matches(cid->entry, alias, "0123456789abcdef");
}

/* Whatever quotes are open, a value must come out of them as it went in. */
static void try_quoting(const char *value)
{
    for (const char *const *quote = WORDS("", "'", "\""); *value && *quote; quote++) {
        g_autoptr(GString) command = g_string_append(g_string_new("echo "), *quote);
        shell_append_text(command, value);
        g_string_append(command, *quote);

        g_auto(GStrv) words = shell_plain_words(command->str);
        if (!words || g_strv_length(words) != 2 || !text_equal(words[1], value))
            finding("%s does not pass its value as text", command->str);
    }
}

/* A word on each line, the command first. */
void fuzz_options(const char *data, G_GNUC_UNUSED size_t size)
{
    g_auto(GStrv) words = g_strsplit(data, "\n", -1);
    g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) options = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;

    for (char **word = words; *word; word++) {
        if (**word == '@' && !text_after(*word, "@@@"))
            return; /* it names a file */
        try_name(*word);
        try_quoting(*word);
    }

    const CommandRow *row = *words ? command_find(*words, NULL) : NULL;
    Invocation call = {row ? row->command : NULL, operands, options};
    if (call.command)
        check_outcome(parse_arguments(&call, words + 1, &error), &error);
    g_free(call.rest);
}

void fuzz_json(const char *data, size_t size)
{
    /* With no NUL after it, as in a mapped file. */
    g_autofree char *exact = g_memdup2(data, MAX(size, 1));
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) document = json_parse(exact, size, "input", &error);
    g_autoptr(cJSON) skimmed = json_skim(data, size, WORDS("a"), "input");

    if (skimmed && !(document && json_equal(json_get(document, "a"), json_get(skimmed, "a"))))
        finding("skimming and parsing disagree on %s", data);
    if (!check_outcome(document, &error))
        return;
    for (JsonStyle style = JSON_COMPACT; style <= JSON_SORTED; style++) {
        g_autofree char *text = json_print(document, style);
        g_autoptr(cJSON) again = json_parse(text, strlen(text), "output", &error);
        if (!again || !json_equal(document, again) || !g_utf8_validate(text, -1, NULL))
            finding("%s does not read back the same: %s", text, error ? error->message : "");
    }
}

static void try_variants(const Plan *plan)
{
    g_autoptr(GError) error = NULL;
    double count = 1;

    LIST_EACH (const Factor, factor, plan->vary)
        count *= list_length(factor->levels);
    /* Large plans are slow, and no different. Those past the limit are refused at once. */
    if (count > MOST_VARIANTS_TRIED && count <= 100.0 * PLAN_MAX_VARIANTS)
        return;

    g_autoptr(GPtrArray) variants = plan_variants(plan, &error);
    if (!check_outcome(variants, &error))
        return;

    const Variant *last = variants->pdata[variants->len - 1];
    JSON_EACH (setting, last->settings) {
        g_autofree char *line = variant_fill(last, setting->valuestring, true, 1, NULL);
        g_strfreev(shell_command_argv(line, "sh"));
    }
}

/* A plan, and perhaps the flags that are laid over it. */
void fuzz_plan(const char *data, size_t size)
{
    g_autoptr(cJSON) input = json_parse(data, size, "input", NULL);
    cJSON *document = json_get(input, "plan"), *flags = json_get(input, "flags");
    g_autoptr(GError) error = NULL;

    if (!document || (cJSON_IsObject(document) && cJSON_IsObject(flags) &&
                      !check_outcome(plan_override(document, flags, &error), &error)))
        return;

    g_autoptr(Plan) plan = plan_parse(document, "input", &error);
    if (check_outcome(plan, &error))
        try_variants(plan);
}

static cJSON *look_up_space(const char *name, void *input, GError **err)
{
    if (!json_get(input, name))
        error_set(err, CKX_NOT_FOUND, "there is no such space");
    return json_copy(json_get(input, name));
}

/* A plan's `search`, beside the spaces that it may name. */
void fuzz_space(const char *data, size_t size)
{
    g_autoptr(cJSON) input = json_parse(data, size, "input", NULL);
    g_autoptr(GError) error = NULL;

    if (!json_get(input, "search"))
        return;

    g_autoptr(cJSON) space = space_read(json_get(input, "search"), look_up_space, input, &error);
    if (check_outcome(space, &error))
        cJSON_Delete(space_draw(space, 1, (int)size));
}
