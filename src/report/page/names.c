/* Variants and levels by names that are short, and still tell them apart. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/phrases.h"

#define LONGEST_NAME 80
#define LONGEST_LEVEL 64
#define SHORTENED_LEVEL 44
#define SHORTEST_PREFIX_DROPPED 20
#define LONGEST_LISTED 4000
#define MOST_NAMING_FACTORS 6

const char *name_of(Draft *draft, const char *text)
{
    return document_clip(draft->document, text, LONGEST_NAME);
}

/* The words that all the factor's long levels begin with say nothing about any one of them. */
static size_t shared_prefix(Draft *draft, const char *factor, const char *level)
{
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(draft->prefixes, factor)),
           length = strlen(level);

    if (known)
        return known - 1;
    for (guint i = 0; i < draft->variants->len; i++) {
        const char *other =
            json_text_or(json_get(draft->variants->pdata[i], "factors"), factor, "");
        size_t same = 0;
        while (same < length && other[same] == level[same])
            same++;
        length = strlen(other) > LONGEST_LEVEL ? same : length;
    }
    length = length == strlen(level) ? 0 : length;
    while (length && !strchr(" /.-_", level[length - 1]))
        length--;
    length = length < SHORTEST_PREFIX_DROPPED ? 0 : length;
    g_hash_table_insert(draft->prefixes, (void *)factor, GSIZE_TO_POINTER(length + 1));
    return length;
}

const char *level_name(Draft *draft, const char *factor, const char *level)
{
    if (!level || strlen(level) <= LONGEST_LEVEL)
        return words(draft, "%s", level_label(level));

    const char *name = g_hash_table_lookup(draft->shortened, level);
    if (!name) {
        size_t prefix = MIN(shared_prefix(draft, factor, level), strlen(level));
        g_ptr_array_add(draft->long_levels, (void *)level);
        name = words(draft, "[%u] %s%s", draft->long_levels->len, prefix ? "…" : "",
                     document_clip(draft->document, level + prefix, SHORTENED_LEVEL));
        g_hash_table_insert(draft->shortened, (void *)level, (void *)name);
    }
    return name;
}

const char *setting_name(Draft *draft, const char *factor, const char *level)
{
    const char *name = level_name(draft, factor, level);

    if (g_strv_contains(WORDS("cmd", "cmd_key", "experiment", "file"), factor))
        return name;
    return words(draft, "%s=%s", name_of(draft, factor_label(factor)), name);
}

const char *bare_name(Draft *draft, const char *factor, const char *level)
{
    double number;

    return text_is_empty(level) || text_to_number(level, &number)
               ? setting_name(draft, factor, level)
               : level_name(draft, factor, level);
}

const char *settings_name(Draft *draft, const cJSON *factors, const char *except)
{
    GString *name = g_string_new(NULL);
    int count = 0;

    JSON_EACH (factor, draft->naming) {
        const char *level = json_text(factors, factor->valuestring);
        if (level && !text_equal(factor->valuestring, except) && count++ < MOST_NAMING_FACTORS)
            g_string_append_printf(name, "%s%s", name->len ? ", " : "",
                                   setting_name(draft, factor->valuestring, level));
    }
    g_string_append(name, count > MOST_NAMING_FACTORS ? ", …" : "");
    return keep(draft, g_string_free(name, false));
}

const char *variant_label(Draft *draft, const cJSON *variant)
{
    const char *name = settings_name(draft, json_get(variant, "factors"), NULL);
    return *name ? name : name_of(draft, json_text_or(variant, "name", ""));
}

const char *member_label(Draft *draft, const cJSON *variant)
{
    const char *factor = draft->lead                       ? draft->lead
                         : json_length(draft->naming) == 1 ? json_first(draft->naming)->valuestring
                                                           : NULL;

    return factor ? bare_name(draft, factor, json_text(json_get(variant, "factors"), factor))
                  : variant_label(draft, variant);
}

const char *group_label(Draft *draft, const GPtrArray *group)
{
    return draft->lead ? settings_name(draft, json_get(group->pdata[0], "factors"), draft->lead)
                       : NULL;
}

void add_name_columns(Draft *draft, Sheet *sheet)
{
    int count = 0;

    if (!json_first(draft->naming))
        sheet_add_column(sheet, "variant", false);
    JSON_EACH (factor, draft->naming) {
        if (count++ < MOST_NAMING_FACTORS)
            sheet_add_column(sheet, name_of(draft, factor_label(factor->valuestring)), false);
    }
}

void add_name_cells(Draft *draft, Sheet *sheet, const cJSON *variant)
{
    int count = 0;

    if (!json_first(draft->naming))
        sheet_add_text(sheet, variant_label(draft, variant));
    JSON_EACH (factor, draft->naming) {
        const char *level = json_text_or(json_get(variant, "factors"), factor->valuestring, "");
        double number;
        if (count++ < MOST_NAMING_FACTORS)
            sheet_add_number(sheet, level_name(draft, factor->valuestring, level),
                             text_to_number(level, &number) ? number : NAN);
    }
}

void add_long_names(Draft *draft)
{
    if (!draft->long_levels->len)
        return;
    document_add(draft->document, BLOCK_HEADING, "Long names in full");
    if (draft->long_levels->len > BEST_DRAWN)
        document_add(draft->document, BLOCK_FOLD, words(draft, "All %u", draft->long_levels->len));

    Sheet *sheet = document_add_sheet(draft->document);
    for (guint i = 0; i < draft->long_levels->len && !sheet_is_full(sheet); i++) {
        sheet_add_text(sheet, words(draft, "[%u]", i + 1));
        sheet_add_text(
            sheet, document_clip(draft->document, draft->long_levels->pdata[i], LONGEST_LISTED));
    }
    note_rows_left_out(draft, sheet, draft->long_levels->len);
    if (draft->long_levels->len > BEST_DRAWN)
        document_add(draft->document, BLOCK_FOLD_END, NULL);
}
