#include "report/page/names.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/phrases.h"

#define LONGEST_NAME 80
#define LONGEST_LEVEL 64
#define HEAD_KEPT 30
#define TAIL_KEPT 16
#define NAMES_IN_SIGHT 3
#define LONGEST_LISTED 4000
#define MOST_NAMING_FACTORS 6

const char *name_of(Draft *draft, const char *text)
{
    return document_clip(draft->document, text, LONGEST_NAME);
}

/* The words that all a factor's levels begin with say nothing about any one of them. */
size_t shared_prefix(Draft *draft, const char *factor)
{
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(draft->prefixes, factor));

    if (!known) {
        known = findings_shared_prefix(draft->findings, factor) + 1;
        g_hash_table_insert(draft->prefixes, (void *)factor, GSIZE_TO_POINTER(known));
    }
    return known - 1;
}

/* Commands and paths differ at their ends as often as at their starts. */
static const char *head_and_tail(Draft *draft, const char *text)
{
    g_autofree char *printable = text_printable(text, false);
    long length = g_utf8_strlen(printable, -1);

    if (length <= HEAD_KEPT + TAIL_KEPT + 1)
        return words(draft, "%s", printable);

    char *end = g_utf8_offset_to_pointer(printable, HEAD_KEPT),
         *tail = g_utf8_offset_to_pointer(printable, length - TAIL_KEPT);
    char *gap = memrchr(printable, ' ', (size_t)(end - printable)), *last_gap = strchr(tail, ' ');
    /* Whole words, where that loses little. */
    end = gap && end - gap < HEAD_KEPT / 2 ? gap + 1 : end;
    tail = last_gap && last_gap - tail < TAIL_KEPT / 2 ? last_gap : tail;
    return words(draft, "%.*s…%s", (int)(end - printable), printable, tail);
}

/* A level on its own. Long ones are numbered and cut, and listed in full by add_long_names. */
static const char *level_name(Draft *draft, const char *factor, const char *level)
{
    size_t prefix = level ? MIN(shared_prefix(draft, factor), strlen(level)) : 0;

    /* What the entries' names begin with is the report's title. */
    if (prefix && text_equal(factor, "experiment") && strlen(level + prefix) <= LONGEST_LEVEL)
        return words(draft, "%s", level + prefix);
    if (!level || strlen(level) <= LONGEST_LEVEL)
        return words(draft, "%s", level_label(level));

    const char *name = g_hash_table_lookup(draft->shortened, level);
    if (!name) {
        g_ptr_array_add(draft->long_levels, (void *)level);
        name = words(draft, "[%u] %s%s", draft->long_levels->len, prefix ? "…" : "",
                     head_and_tail(draft, level + prefix));
        g_hash_table_insert(draft->shortened, (void *)level, (void *)name);
    }
    return name;
}

/* FACTOR=LEVEL, unless the level speaks for itself, as a command does. */
static const char *setting_name(Draft *draft, const char *factor, const char *level)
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

void number_long_names(Draft *draft)
{
    for (guint i = 0; i < MIN(draft->variants->len, MOST_SHEET_ROWS); i++)
        variant_label(draft, draft->variants->pdata[i]);
}

static void list_long_names(Draft *draft, guint from, guint to)
{
    Sheet *sheet = document_add_sheet(draft->document);

    for (guint i = from; i < to && !sheet_is_full(sheet); i++) {
        sheet_add_text(sheet, words(draft, "[%u]", i + 1));
        sheet_add_text(
            sheet, document_clip(draft->document, draft->long_levels->pdata[i], LONGEST_LISTED));
    }
    note_rows_left_out(draft, sheet, to - from);
}

void add_long_names(Draft *draft)
{
    guint count = draft->long_levels->len, in_sight = count > BEST_DRAWN ? NAMES_IN_SIGHT : count;

    if (!count)
        return;
    document_add(draft->document, BLOCK_HEADING, "Long names in full");
    list_long_names(draft, 0, in_sight);
    if (in_sight == count)
        return;
    document_add(draft->document, BLOCK_FOLD, words(draft, "The other %u", count - in_sight));
    list_long_names(draft, in_sight, count);
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}
