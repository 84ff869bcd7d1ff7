/* The harness for the search for secrets. */
#include <string.h>

#include "base/json_parse.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"
#include "fuzz.h"
#include "redact/conceal.h"
#include "secret/documents.h"

/* NULL if it has no secret. */
static char *there_and_back(const char *text, Manner manner)
{
    g_autoptr(Concealer) concealer = concealer_new(false);
    g_autoptr(GString) concealed = conceal(concealer, text, strlen(text), manner);
    const Secret *secret;

    if (concealed && !manner.is_command && !manner.variable && !scan_suspects(text, strlen(text)))
        finding("the quick look passes over %s", text);
    for (guint i = 0; (secret = known_at(concealer_known(concealer), i)); i++) {
        if (!is_variable_name(secret->name))
            finding("no variable can supply \"%s\"", secret->name);
        placeholder_set(secret->name, secret->value);
    }
    return concealed ? placeholders_fill(concealed->str, manner.is_command) : NULL;
}

static void try_text(const char *text)
{
    for (const char *const *variable = WORDS("", "URL", "API_TOKEN"); *variable; variable++) {
        g_autofree char *back = there_and_back(
            text, (Manner){.treatment = AS_SETTING, .variable = **variable ? *variable : NULL});
        if (back && !text_equal(back, text))
            finding("%s comes back as %s", text, back);
    }

    g_autofree char *back =
        there_and_back(text, (Manner){.treatment = AS_SETTING, .is_command = true});
    g_auto(GStrv) before = back ? shell_plain_words(text) : NULL,
                  after = before ? shell_plain_words(back) : NULL;
    if (after && !g_strv_equal(AS_WORDS(before), AS_WORDS(after)))
        finding("%s has other words than %s", back, text);
}

void fuzz_conceal(const char *data, size_t size)
{
    g_autoptr(Concealer) concealer = concealer_new(false);
    g_autoptr(cJSON) record = json_parse(data, size, "", NULL), plan = json_copy(record),
                     description = json_copy(record);

    if (!strstr(data, "%secret"))
        try_text(data);
    concealer_inherit(concealer, "MY_TOKEN", "made-up-7-not-real");
    if (record) {
        conceal_plan(concealer, plan);
        conceal_record(concealer, record);
        conceal_description(concealer, description);
    }

    g_autoptr(GString) message = conceal(concealer, data, size, (Manner){.treatment = AS_MESSAGE});
    g_autoptr(GString) output = conceal_output(concealer, data, size);
    g_autoptr(GString) trace = conceal_trace(concealer, data, size);
    if (memchr(data, '\0', size) &&
        ((output && output->len != size) || (trace && trace->len != size)))
        finding("binary data changed its length");
    if (!strstr(data, "%secret") && message &&
        memmem(message->str, message->len, "made-up-7-not-real", strlen("made-up-7-not-real")) &&
        !memchr(data, '\0', size))
        finding("a known value is left in %s", message->str);
}
