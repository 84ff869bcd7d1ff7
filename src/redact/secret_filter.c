#include "redact/secret_filter.h"

#include <string.h>

#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "redact/conceal.h"
#include "redact/replacer.h"
#include "secret/documents.h"
#include "store/cid.h"

#define LONGEST_ALIAS 255

struct SecretFilter {
    TextFilter base;
    Concealer *callers, *all;
    Replacer *derived; /* what was made from a secret: hashes, and entries' names */
    bool has_cleaned_plan;
    int count;
};

static Concealer *concealer_for_one(const SecretFilter *filter)
{
    Concealer *concealer = concealer_new(false);

    concealer_adopt(concealer, filter->callers);
    return concealer;
}

/* Those that were equal stay so, since the first stand-in counts. */
static void renew_hash(SecretFilter *filter, const cJSON *variant, const char *key,
                       const char *seed)
{
    g_autoptr(cJSON) parts = json_from_words(WORDS(seed, key));
    g_autofree char *fresh = uid_from_json(parts);

    if (is_uid(json_text_or(variant, key, "")))
        replacer_add(filter->derived, json_text(variant, key), fresh, AS_DIGEST);
}

static bool differs(const cJSON *before, const cJSON *after, const char *key)
{
    return !json_equal(json_get(before, key), json_get(after, key));
}

/* A weak password could be found by trying each in turn against them. */
static void renew_hashes(SecretFilter *filter, const cJSON *header, const cJSON *clean)
{
    const cJSON *after = json_first(json_get(clean, "variants"));
    int number = 0;

    JSON_EACH (before, json_get(header, "variants")) {
        g_autofree char *seed = g_strdup_printf("%s %d", json_text_or(header, "id", ""), number++);
        if (!json_equal(before, after) || differs(header, clean, "variables"))
            renew_hash(filter, before, "identity", seed);
        if (differs(before, after, "compile_script") ||
            (differs(before, after, "env") && json_yes(json_get(before, "compile"), "custom")))
            renew_hash(filter, before, "build_key", seed);
        if (json_get(header, "share") && differs(before, after, "name"))
            renew_hash(filter, before, "point", seed);
        after = after ? after->next : NULL;
    }
}

/* What an entry was named after, if it was given no name. */
static char *topic_of(const cJSON *header)
{
    const cJSON *choices = json_get(json_first(json_get(header, "variants")), "choices");
    g_auto(GStrv) words = text_split(json_text(choices, "cmd"), " \t");
    g_autofree char *last = g_path_get_basename(*words ? *words : "");

    return alias_from_text(last);
}

static void learn_header(SecretFilter *filter, Text text)
{
    if (!concealer_suspects(filter->callers, text.data, text.length))
        return;

    g_autoptr(Concealer) own = concealer_for_one(filter);
    g_autoptr(cJSON) header = json_parse(text.data, text.length, "", NULL),
                     clean = json_copy(header);
    bool changed = clean && conceal_record(own, clean);
    concealer_adopt(filter->all, own);
    if (!changed)
        return;
    filter->has_cleaned_plan = true;
    renew_hashes(filter, header, clean);

    g_autofree char *before = topic_of(header), *after = topic_of(clean);
    if (!text_equal(before, after) && value_distinctness(before) > VALUE_WORD)
        replacer_add(filter->derived, before, after, AS_WORD);
}

static bool is_json(Text text)
{
    size_t at = 0;

    while (at < text.length && g_ascii_isspace(text.data[at]))
        at++;
    return at < text.length && (text.data[at] == '{' || text.data[at] == '[');
}

static bool is_alias(Text text)
{
    return text.role == FILE_RECORD && text.length && text.length <= LONGEST_ALIAS &&
           !is_json(text) && memchr(text.data, '\n', text.length) == text.data + text.length - 1;
}

static void learn_alias(SecretFilter *filter, Text text)
{
    g_autofree char *name = g_strndup(text.data, text.length - 1);
    g_autoptr(GString) clean = conceal(filter->all, name, strlen(name),
                                       (Manner){.treatment = AS_OUTPUT, .evident_only = true});

    if (!clean)
        return;
    g_string_replace(clean, PLACEHOLDER_NAMELESS, "secret", 0);
    replacer_add(filter->derived, name, clean->str, AS_WORD);
}

static void learn(TextFilter *base, Text text)
{
    if (text.role == FILE_HEADER)
        learn_header((SecretFilter *)base, text);
    else if (is_alias(text))
        learn_alias((SecretFilter *)base, text);
}

/* A reason may have only a part of one, which no quick look would find. */
static bool is_suspect(const SecretFilter *filter, Text text)
{
    return concealer_suspects(filter->all, text.data, text.length) ||
           ((filter->has_cleaned_plan || known_at(concealer_known(filter->callers), 0)) &&
            memmem(text.data, text.length, "reason", strlen("reason")));
}

static GString *clean_json(SecretFilter *filter, Text text, JsonStyle style)
{
    g_autoptr(cJSON) document = json_parse(text.data, text.length, "", NULL);

    if (!document)
        return conceal_output(filter->all, text.data, text.length);

    /* Each plan has names of its own, whatever the others call their secrets. */
    g_autoptr(Concealer) own = json_get(document, "plan") ? concealer_for_one(filter) : NULL;
    bool changed = own && conceal_record(own, document);
    if (!conceal_record(filter->all, document) && !changed)
        return NULL;

    GString *out = g_string_new(NULL);
    json_print_to(out, document, style);
    return text.data[text.length - 1] == '\n' ? g_string_append_c(out, '\n') : out;
}

static GString *clean_journal(SecretFilter *filter, Text text)
{
    const char *end = text.data + text.length, *copied = text.data;
    GString *out = NULL;

    for (const char *line = text.data, *next; line < end; line = next) {
        next = memchr(line, '\n', end - line);
        next = next ? next + 1 : end;

        Text one = {text.role, line, next - line};
        g_autoptr(GString) clean =
            is_suspect(filter, one) ? clean_json(filter, one, JSON_COMPACT) : NULL;
        if (!clean)
            continue;
        out = out ? out : g_string_sized_new(text.length);
        g_string_append_len(out, copied, line - copied);
        g_string_append_len(out, clean->str, (gssize)clean->len);
        copied = next;
    }
    return out ? g_string_append_len(out, copied, end - copied) : NULL;
}

static GString *clean(SecretFilter *filter, Text text)
{
    if (text.role == FILE_TRACE)
        return conceal_trace(filter->all, text.data, text.length);
    if (text.role == FILE_OUTPUT)
        return conceal_output(filter->all, text.data, text.length);
    if (text.role == FILE_NAME || !is_suspect(filter, text) || is_alias(text))
        return NULL;
    if (memchr(text.data, '\0', text.length))
        return conceal_output(filter->all, text.data, text.length);
    if (text.role == FILE_JOURNAL)
        return clean_journal(filter, text);
    return is_json(text) ? clean_json(filter, text, JSON_INDENT)
                         : conceal_output(filter->all, text.data, text.length);
}

static GString *apply(TextFilter *base, Text text)
{
    SecretFilter *filter = (SecretFilter *)base;
    g_autoptr(GString) renamed = text.role == FILE_TRACE || text.role == FILE_OUTPUT
                                     ? NULL
                                     : replacer_apply(filter->derived, text);
    GString *cleaned =
        clean(filter, renamed ? (Text){text.role, renamed->str, renamed->len} : text);

    filter->count += cleaned != NULL;
    return cleaned ? cleaned : g_steal_pointer(&renamed);
}

static GString *apply_to_description(TextFilter *base, Text text)
{
    SecretFilter *filter = (SecretFilter *)base;
    GString *cleaned = conceal_description_text(filter->all, text.data, text.length);

    filter->count += cleaned != NULL;
    return cleaned;
}

static bool finds(TextFilter *base, Text text)
{
    SecretFilter *filter = (SecretFilter *)base;
    g_autoptr(Concealer) trial = text.role == FILE_DESCRIPTION ? concealer_new(false) : NULL;
    g_autoptr(GString) in_settings =
        trial ? conceal_description_text(trial, text.data, text.length) : NULL;

    return in_settings || concealer_finds(filter->all, text.data, text.length);
}

SecretFilter *secret_filter_new(void)
{
    SecretFilter *filter = g_new(SecretFilter, 1);

    *filter = (SecretFilter){.base = {.learn = learn,
                                      .apply = apply,
                                      .apply_to_description = apply_to_description,
                                      .finds = finds,
                                      .is_for_secrets = true},
                             .callers = concealer_new(false),
                             .derived = replacer_new()};
    concealer_inherit_all(filter->callers);
    filter->all = concealer_for_one(filter);
    return filter;
}

void secret_filter_free(SecretFilter *filter)
{
    concealer_free(filter->callers);
    concealer_free(filter->all);
    replacer_free(filter->derived);
    g_free(filter);
}

TextFilter *secret_filter_base(SecretFilter *filter)
{
    return &filter->base;
}

int secret_filter_count(const SecretFilter *filter)
{
    return filter->count;
}
