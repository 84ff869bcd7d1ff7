#include "report/names.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define SHORTEST_PREFIX_DROPPED 12

/* In a terminal. */
#define SHORT_NAME_WIDTH 6
#define MOST_SPELLED_OUT 6
#define LONGEST_VARIANT_NAME 140

/* In a report. */
#define LONGEST_LEVEL 64
#define HEAD_KEPT 30
#define TAIL_KEPT 16
#define MOST_NAMING_FACTORS 6
#define MOST_NAMES_UNFOLDED 15
#define NAMES_IN_SIGHT 3
#define LONGEST_LISTED 4000
#define MOST_NAMED_IN_SET 3

const char *level_label(const char *level)
{
    return text_is_empty(level) ? "(none)" : level;
}

static size_t find_prefix(const GPtrArray *variants, const char *factor)
{
    const char *first = list_length(variants) ? level_of(variants->pdata[0], factor) : "";
    size_t length = strlen(first);
    bool varies = false;

    LIST_EACH (const VariantSummary, variant, variants) {
        const char *other = level_of(variant, factor);
        size_t same = 0;
        while (same < length && other[same] == first[same] && other[same + 1])
            same++;
        length = same;
        varies = varies || !text_equal(other, first);
    }
    while (length && !strchr(" /.-_", first[length - 1]))
        length--;
    return varies && length >= SHORTEST_PREFIX_DROPPED ? length : 0;
}

size_t shared_prefix(Composer *c, const char *factor)
{
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(c->prefixes, factor));

    if (!known) {
        known = find_prefix(c->findings->variants, factor) + 1;
        g_hash_table_insert(c->prefixes, (void *)factor, GSIZE_TO_POINTER(known));
    }
    return known - 1;
}

/* Commands and paths differ at their ends as often as at their starts. */
static const char *head_and_tail(Composer *c, const char *text)
{
    g_autofree char *printable = text_printable(text, false);
    long length = g_utf8_strlen(printable, -1);

    if (length <= HEAD_KEPT + TAIL_KEPT + 1)
        return words(c, "%s", printable);

    char *end = g_utf8_offset_to_pointer(printable, HEAD_KEPT),
         *tail = g_utf8_offset_to_pointer(printable, length - TAIL_KEPT);
    char *gap = memrchr(printable, ' ', (size_t)(end - printable)), *last_gap = strchr(tail, ' ');
    /* Whole words, where that loses little. */
    end = gap && end - gap < HEAD_KEPT / 2 ? gap + 1 : end;
    tail = last_gap && last_gap - tail < TAIL_KEPT / 2 ? last_gap : tail;
    return words(c, "%.*s…%s", (int)(end - printable), printable, tail);
}

static const char *shorten(GHashTable *names, const char *whole, const char *name)
{
    g_hash_table_insert(names, (void *)whole, (void *)name);
    return name;
}

/* "[1]", for the next level that is numbered. */
static const char *next_number(Composer *c, const char *level)
{
    g_ptr_array_add(c->long_levels, (void *)level);
    return words(c, "[%u]", c->long_levels->len);
}

const char *factor_name(Composer *c, const char *factor)
{
    const char *name = g_hash_table_lookup(c->short_factors, factor);
    return name ? name : name_of(c, factor_label(factor));
}

const char *level_name(Composer *c, const char *factor, const char *level)
{
    const char *name = level ? g_hash_table_lookup(c->short_levels, level) : NULL;

    if (labels_level(c->detail.labels, factor, level))
        return clip(c, labels_level(c->detail.labels, factor, level));
    if (name || !level || !c->detail.full)
        return name ? name : level_label(level);

    size_t prefix = MIN(shared_prefix(c, factor), strlen(level));
    /* What the entries' names begin with is the report's title. */
    if (prefix && text_equal(factor, "experiment") && strlen(level + prefix) <= LONGEST_LEVEL)
        return level + prefix;
    if (strlen(level) <= LONGEST_LEVEL)
        return level_label(level);
    return shorten(c->short_levels, level,
                   words(c, "%s %s%s", next_number(c, level), prefix ? "…" : "",
                         head_and_tail(c, level + prefix)));
}

static bool is_numbered(const Composer *c, const char *level)
{
    return level && text_after(g_hash_table_lookup(c->short_levels, level), "[");
}

/* FACTOR=LEVEL, unless the level speaks for itself in a report, as a command does. */
static const char *setting_name(Composer *c, const char *factor, const char *level)
{
    const char *name = level_name(c, factor, level);

    if (labels_level(c->detail.labels, factor, level))
        return name;
    if (c->detail.full && g_strv_contains(WORDS("cmd", "cmd_key", "experiment", "file"), factor))
        return name;
    return words(c, "%s=%s", name_of(c, factor_label(factor)), name);
}

const char *level_phrase(Composer *c, const char *factor, const char *level)
{
    /* A report has named the factor in a heading, so a word goes bare. */
    if (c->detail.full)
        return text_is_empty(level) || text_to_number(level, &(double){0})
                   ? setting_name(c, factor, level)
                   : level_name(c, factor, level);

    const char *name = clip(c, level_name(c, factor, level));
    if (text_equal(factor, "cmd") && !is_numbered(c, level))
        return words(c, "`%s`", name);
    return g_strv_contains(WORDS("cmd", "cmd_key", "experiment"), factor)
               ? name
               : words(c, "%s=%s", factor_label(factor), name);
}

static guint most_factors(const Composer *c)
{
    return most_shown(c, NO_LIMIT, MOST_NAMING_FACTORS);
}

const char *settings_name(Composer *c, const cJSON *levels, const char *except)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();

    LIST_EACH (const char, factor, c->factors) {
        const char *level = text_equal(factor, except) ? NULL : json_text(levels, factor);
        if (level && settings->len < most_factors(c))
            g_ptr_array_add(settings, (void *)setting_name(c, factor, level));
        else if (level && settings->len == most_factors(c))
            g_ptr_array_add(settings, "…");
    }
    return join_words(c, settings, ", ", ", ");
}

const char *variant_label(Composer *c, const VariantSummary *variant)
{
    if (!variant)
        return "";

    bool by_levels = c->detail.full || strlen(variant->name) > LONGEST_VARIANT_NAME;
    const char *settings = by_levels ? settings_name(c, variant->factors, NULL) : "";
    if (c->detail.full)
        return *settings ? settings : name_of(c, variant->name);
    return clip(c, *settings ? settings : variant->name);
}

const char *member_label(Composer *c, const VariantSummary *variant)
{
    const char *factor = c->lead || list_length(c->factors) != 1 ? c->lead : c->factors->pdata[0];
    return factor ? level_phrase(c, factor, level_of(variant, factor)) : variant_label(c, variant);
}

const char *group_label(Composer *c, const GPtrArray *group)
{
    return c->lead ? settings_name(c, ((VariantSummary *)group->pdata[0])->factors, c->lead) : NULL;
}

const char *variant_mark(const VariantSummary *variant)
{
    static const char *const marks[ROW_STATUSES] = {
        [ROW_FAILED] = "failed", [ROW_TIMEOUT] = "timed out", [ROW_WRONG_OUTPUT] = "wrong output"};

    if (!variant || !variant->runs.by_status[ROW_OK])
        return NULL;
    return variant->invalid ? "invalid" : marks[variant->status];
}

const char *marked(Composer *c, const char *label, const VariantSummary *variant)
{
    return variant_mark(variant) ? words(c, "%s (%s)", label, variant_mark(variant)) : label;
}

static bool has_levels(const VariantSummary *variant, const cJSON *levels)
{
    JSON_EACH (level, levels) {
        if (!text_equal(json_text(variant->factors, level->string), level->valuestring))
            return false;
    }
    return true;
}

/* One of the variants that have these levels, if all of them are marked. */
static const VariantSummary *marked_with(const Composer *c, const cJSON *levels)
{
    const VariantSummary *found = NULL;

    LIST_EACH (const VariantSummary, variant, c->variants)
        found = !found && variant_mark(variant) && has_levels(variant, levels) ? variant : found;
    LIST_EACH (const VariantSummary, variant, found ? c->variants : NULL)
        if (!variant_mark(variant) && has_levels(variant, levels))
            return NULL;
    return found;
}

static guint count_with_levels(const Composer *c, const cJSON *levels)
{
    guint count = 0;

    LIST_EACH (const VariantSummary, variant, c->variants)
        count += has_levels(variant, levels);
    return count;
}

const char *set_label(Composer *c, const GPtrArray *variants)
{
    g_autoptr(cJSON) shared = cJSON_CreateObject();
    g_autoptr(GPtrArray) labels = g_ptr_array_new();

    LIST_EACH (const char, factor, c->factors) {
        const char *level = json_text(((VariantSummary *)variants->pdata[0])->factors, factor);
        LIST_EACH (const VariantSummary, variant, variants)
            level = text_equal(level_of(variant, factor), level) ? level : NULL;
        if (level)
            json_set_text(shared, factor, level);
    }

    guint count = count_with_levels(c, shared);
    /* A level that the others do not need would seem to be a part of the cause. */
    LIST_EACH (const char, factor, c->factors) {
        g_autoptr(cJSON) fewer = json_copy(shared);
        json_remove(fewer, factor);
        if (json_first(fewer) && count_with_levels(c, fewer) == count)
            json_remove(shared, factor);
    }
    /* From the variant and not the copy, since a long level is remembered. */
    LIST_EACH (const char, factor, count == variants->len ? c->factors : NULL)
        if (json_get(shared, factor) && labels->len < MOST_NAMING_FACTORS)
            gather(c, labels, setting_name(c, factor, level_of(variants->pdata[0], factor)));
    if (labels->len)
        return join_words(c, labels, ", ", ", ");
    if (variants->len > MOST_NAMED_IN_SET)
        return words(c, "%u variants", variants->len);
    LIST_EACH (const VariantSummary, variant, variants)
        gather(c, labels, variant_label(c, variant));
    return join_words(c, labels, "; ", "; ");
}

void add_level_columns(Composer *c, TextTable *table, const cJSON *like)
{
    guint count = 0;

    LIST_EACH (const char, factor, c->factors)
        if ((!like || json_get(like, factor)) && count++ < most_factors(c))
            add_column(table, factor_name(c, factor), COLUMN_TEXT);
}

void add_level_cells(Composer *c, TextTable *table, const cJSON *like, const cJSON *levels)
{
    const VariantSummary *doubtful = c->detail.full ? marked_with(c, levels) : NULL;
    guint count = 0;

    LIST_EACH (const char, factor, c->factors) {
        const char *level = json_text_or(levels, factor, "");
        double number;
        if ((!like || json_get(like, factor)) && count++ < most_factors(c))
            add_number(table, marked(c, level_name(c, factor, level), g_steal_pointer(&doubtful)),
                       text_to_number(level, &number) ? number : NAN);
    }
}

void add_name_columns(Composer *c, TextTable *table)
{
    if (!list_length(c->factors))
        add_column(table, "variant", COLUMN_TEXT);
    add_level_columns(c, table, NULL);
}

void add_name_cells(Composer *c, TextTable *table, const VariantSummary *variant)
{
    if (!list_length(c->factors))
        add_cell(table, variant_label(c, variant));
    add_level_cells(c, table, NULL, variant ? variant->factors : NULL);
}

static int shown_width(const char *text)
{
    g_autofree char *shown = text_printable(text, false);
    return text_width(shown);
}

static int widest_level(Composer *c, const char *factor)
{
    int widest = 0;

    LIST_EACH (const VariantSummary, variant, c->listed)
        widest = MAX(widest, shown_width(level_name(c, factor, level_of(variant, factor))));
    return widest;
}

static void add_legend_line(Composer *c, const char *name, const char *meaning)
{
    add_text(c, BLOCK_ITEM, "%s %s", name, meaning)->hang = 6;
}

/* Entries of one repo often differ only at the end of their names. */
static bool drop_prefix(Composer *c, const char *factor)
{
    const char *first = level_of(c->listed->pdata[0], factor);
    size_t length = shared_prefix(c, factor);

    if (!length || g_hash_table_contains(c->short_levels, first))
        return false;
    LIST_EACH (const VariantSummary, variant, c->variants) {
        const char *level = level_of(variant, factor);
        shorten(c->short_levels, level, words(c, "…%s", level + length));
    }
    add_gap(c);
    add_legend_line(c, "… is", words(c, "%.*s", (int)length, first));
    return true;
}

/* Whole where there are few, and a line each where not even all variants have a row. */
static const char *legend_text(Composer *c, const char *text)
{
    if (c->listed->len <= MOST_SPELLED_OUT)
        return text;
    return c->listed->len < c->variants->len
               ? clip_to(c, text, MAX(SHORT_NAME_WIDTH, c->detail.width - SHORT_NAME_WIDTH - 3))
               : clip(c, text);
}

static void number_levels(Composer *c, const char *factor)
{
    add_gap(c);
    LIST_EACH (const VariantSummary, variant, c->listed) {
        const char *level = level_of(variant, factor), *name = level_name(c, factor, level);
        if (shown_width(name) > SHORT_NAME_WIDTH && !is_numbered(c, level))
            add_legend_line(c, shorten(c->short_levels, level, next_number(c, level)),
                            legend_text(c, name));
    }
}

static void letter_factor(Composer *c, const char *factor)
{
    guint earlier = g_hash_table_size(c->short_factors);

    if (!earlier)
        add_gap(c);
    add_legend_line(c, shorten(c->short_factors, factor, words(c, "F%u", earlier + 1)),
                    words(c, "is %s", factor_label(factor)));
}

/* Shortens whatever is widest, a factor's levels or its name, until a row fits. */
void add_legend(Composer *c, int figures_width)
{
    /* A factor can be shortened in three ways, each once. */
    for (guint attempts = 3 * list_length(c->factors); attempts > 0; attempts--) {
        const char *widest = NULL;
        int total = figures_width, most = SHORT_NAME_WIDTH;

        LIST_EACH (const char, factor, c->factors) {
            int width = MAX(widest_level(c, factor), shown_width(factor_name(c, factor)));
            total += width + 2;
            widest = width > most ? factor : widest;
            most = MAX(most, width);
        }
        if (total <= c->detail.width || !widest)
            return;
        if (widest_level(c, widest) < most)
            letter_factor(c, widest);
        else if (!text_equal(widest, "experiment") || !drop_prefix(c, widest))
            number_levels(c, widest);
    }
}

void number_long_names(Composer *c)
{
    LIST_EACH (const VariantSummary, variant, c->listed)
        variant_label(c, variant);
}

static void list_long_names(Composer *c, guint from, guint to)
{
    TextTable *table = add_table(c, NO_LIMIT);

    for (guint i = from; i < to && !is_full(table); i++) {
        add_cell(table, words(c, "[%u]", i + 1));
        add_cell(table, clip_to(c, c->long_levels->pdata[i], LONGEST_LISTED));
    }
    note_left_out(c, count_rows(table), to - from);
}

void compose_long_names(Composer *c)
{
    guint count = c->long_levels->len;
    guint in_sight = count > MOST_NAMES_UNFOLDED ? NAMES_IN_SIGHT : count;

    if (!count)
        return;
    add_text(c, BLOCK_HEADING, "Long names in full");
    list_long_names(c, 0, in_sight);
    if (in_sight == count)
        return;
    add_text(c, BLOCK_FOLD, "The other %u", count - in_sight);
    list_long_names(c, in_sight, count);
    end_fold(c);
}
