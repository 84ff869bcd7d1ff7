#include "report/composer.h"

#include <string.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "report/quantity.h"

#define MOST_LISTED_WHOLE 30
#define LISTED_OF_MANY 20
#define MOST_TABLE_BYTES ((size_t)160 << 10)
#define LONGEST_NAME 80
#define LONGEST_IN_TERMINAL 140
#define LONGEST_IN_REPORT 300
#define LONGEST_PARAGRAPH 1000

static int by_rank(const void *left, const void *right)
{
    return (*(VariantSummary *const *)left)->rank - (*(VariantSummary *const *)right)->rank;
}

/* Ratios make little sense without the figure that they are all taken against. */
static const char *only_baseline(const Findings *findings)
{
    const char *name = NULL;

    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        if (name && !text_equal(comparison->baseline, name))
            return NULL;
        name = comparison->baseline;
    }
    return name;
}

static void list_variants(Composer *c)
{
    guint total = list_length(c->findings->variants);
    bool many = total > (c->detail.full ? MOST_DRAWN : MOST_LISTED_WHOLE);
    guint limit = c->detail.top ? (guint)c->detail.top
                  : many        ? most_shown(c, LISTED_OF_MANY, MOST_TABLE_ROWS)
                                : total;
    const char *baseline = limit < total ? only_baseline(c->findings) : NULL;

    LIST_EACH (VariantSummary, variant, c->findings->variants)
        g_ptr_array_add(c->variants, variant);
    c->best_first = (many || c->detail.top) && !c->findings->sort;
    if (c->best_first)
        g_ptr_array_sort(c->variants, by_rank);
    LIST_EACH (VariantSummary, variant, c->variants) {
        if (c->listed->len >= limit && !text_equal(variant->name, baseline))
            continue;
        g_ptr_array_add(c->listed, variant);
        g_hash_table_insert(c->rows, variant->name, GUINT_TO_POINTER(c->listed->len));
    }
}

static bool differ_only_in(const Composer *c, const VariantSummary *a, const VariantSummary *b,
                           const char *lead)
{
    LIST_EACH (const char, factor, c->factors)
        if (!text_equal(factor, lead) && !text_equal(level_of(a, factor), level_of(b, factor)))
            return false;
    return true;
}

static GPtrArray *group_for(Composer *c, const VariantSummary *variant)
{
    LIST_EACH (GPtrArray, group, c->groups)
        if (!c->lead || differ_only_in(c, group->pdata[0], variant, c->lead))
            return group;
    return list_add(&c->groups, g_ptr_array_new());
}

/* Returns whether the groups are large enough to be of use. */
static bool group_by(Composer *c, const char *lead)
{
    c->lead = lead;
    g_ptr_array_set_size(c->groups, 0);
    g_ptr_array_set_size(c->colours, 0);
    LIST_EACH (VariantSummary, variant, c->variants) {
        if (!variant->featured)
            continue;
        g_ptr_array_add(group_for(c, variant), variant);
        gather(c, c->colours, lead ? level_of(variant, lead) : variant->name);
    }
    return 3 * c->groups->len <= 2 * c->variants->len;
}

/* Crossed factors make groups, if possible with the compared one inside them; else one list. */
static void group_variants(Composer *c)
{
    guint factors = list_length(c->factors);
    bool crossed = factors > 1 && c->variants->len <= MOST_DRAWN && !c->findings->sort;

    c->colours = g_ptr_array_new();
    if (!crossed || ((!group_by(c, c->factors->pdata[0]) || c->colours->len > CHART_COLOURS) &&
                     !group_by(c, c->factors->pdata[factors - 1])))
        group_by(c, NULL);
    if (c->colours->len > CHART_COLOURS)
        g_clear_pointer(&c->colours, g_ptr_array_unref);
}

static GHashTable *names_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

Composer composer_new(const Findings *findings, Detail detail)
{
    Composer c = {.document = document_new(),
                  .findings = findings,
                  .detail = detail,
                  .metric = findings_metric(findings),
                  .factors = detail.full ? findings->naming_factors : findings->factors,
                  .variants = g_ptr_array_new(),
                  .listed = g_ptr_array_new(),
                  .rows = names_new(),
                  .short_levels = names_new(),
                  .short_factors = names_new(),
                  .long_levels = g_ptr_array_new(),
                  .said = g_ptr_array_new(),
                  .prefixes = names_new(),
                  .by_name = detail.full ? findings_variants_by_name(findings) : names_new(),
                  .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};

    list_variants(&c);
    if (detail.full)
        group_variants(&c);
    return c;
}

void composer_clear(Composer *c)
{
    g_clear_pointer(&c->document, document_free);
    g_ptr_array_unref(c->variants);
    g_ptr_array_unref(c->listed);
    g_hash_table_unref(c->rows);
    g_hash_table_unref(c->short_levels);
    g_hash_table_unref(c->short_factors);
    g_ptr_array_unref(c->long_levels);
    g_hash_table_unref(c->prefixes);
    g_hash_table_unref(c->by_name);
    g_ptr_array_unref(c->groups);
    g_ptr_array_unref(c->said);
    g_clear_pointer(&c->colours, g_ptr_array_unref);
}

const char *clip_to(Composer *c, const char *text, long most)
{
    g_autofree char *printable = text_printable(text ? text : "", c->detail.full);

    if (c->detail.all || g_utf8_strlen(printable, -1) <= most)
        return keep(c, g_steal_pointer(&printable));
    /* Only a terminal's columns have to hold the ellipsis too. */
    *g_utf8_offset_to_pointer(printable, c->detail.full ? most : most - 1) = '\0';
    return words(c, "%s…", c->detail.full ? g_strchomp(printable) : printable);
}

const char *clip(Composer *c, const char *text)
{
    return clip_to(c, text, c->detail.full ? LONGEST_IN_REPORT : LONGEST_IN_TERMINAL);
}

const char *name_of(Composer *c, const char *text)
{
    text = labels_name(c->detail.labels, text) ? labels_name(c->detail.labels, text) : text;
    return c->detail.full || !text ? clip_to(c, text, LONGEST_NAME) : text;
}

const char *join_words(Composer *c, const GPtrArray *texts, const char *separator,
                       const char *last_separator)
{
    GString *joined = g_string_new(NULL);

    for (guint i = 0; i < list_length(texts); i++) {
        g_string_append(joined, !i ? "" : i + 1 < texts->len ? separator : last_separator);
        g_string_append(joined, texts->pdata[i]);
    }
    return keep(c, g_string_free(joined, false));
}

void gather(Composer *c, GPtrArray *texts, const char *text)
{
    if (text && !list_has_text(texts, text))
        g_ptr_array_add(texts, g_string_chunk_insert(c->document->strings, text));
}

const char *quantity_of(Composer *c, double value, const char *unit)
{
    return name_of(c, keep(c, format_quantity(value, unit)));
}

Block *add_text(Composer *c, BlockKind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!c->detail.full || kind == BLOCK_CODE)
        return document_add(c->document, kind, keep(c, g_steal_pointer(&text)));
    if (kind <= BLOCK_FOLD && g_str_has_suffix(text, ":"))
        text[strlen(text) - 1] = '\0';
    return document_add(c->document, kind, clip_to(c, text, LONGEST_PARAGRAPH));
}

void add_gap(Composer *c)
{
    if (!c->detail.full)
        document_add(c->document, BLOCK_GAP, NULL);
}

void add_topic(Composer *c, const char *heading)
{
    if (c->detail.full)
        document_add(c->document, BLOCK_HEADING, heading);
    add_gap(c);
}

void end_fold(Composer *c)
{
    document_add(c->document, BLOCK_FOLD_END, NULL);
}

void set_indent(Block *block, int indent, int hang)
{
    block->indent = indent;
    block->hang = hang;
}

TextTable *add_table(Composer *c, guint most_rows)
{
    return document_add_table(c->document, most_shown(c, most_rows, MOST_TABLE_ROWS),
                              c->detail.full ? MOST_TABLE_BYTES : G_MAXSIZE);
}

void add_quantity(Composer *c, TextTable *table, double value, const char *unit)
{
    add_number(table, quantity_of(c, value, unit), value);
}

guint most_shown(const Composer *c, guint in_terminal, guint in_report)
{
    return c->detail.full ? in_report : c->detail.all ? NO_LIMIT : in_terminal;
}

void note_left_out(Composer *c, guint shown, guint total)
{
    if (shown < total)
        add_text(c, BLOCK_REMARK, "And %u more; %s lists them.", total - shown,
                 c->detail.full ? "ckx show --all" : "--all");
}

guint row_of(const Composer *c, const char *variant)
{
    return variant ? GPOINTER_TO_UINT(g_hash_table_lookup(c->rows, variant)) : 0;
}

const VariantSummary *variant_called(const Composer *c, const char *name)
{
    return name ? g_hash_table_lookup(c->by_name, name) : NULL;
}

int variant_colour(const Composer *c, const VariantSummary *variant)
{
    const char *level = c->lead ? level_of(variant, c->lead) : variant->name;
    guint colour;

    return c->colours && g_ptr_array_find_with_equal_func(c->colours, level, g_str_equal, &colour)
               ? (int)colour
               : COLOUR_BLUE;
}

const char *level_of(const VariantSummary *variant, const char *factor)
{
    return json_text_or(variant ? variant->factors : NULL, factor, "");
}

bool is_time(const Composer *c, const char *metric)
{
    return g_strv_contains(WORDS("s", "ms", "us", "ns"), findings_unit(c->findings, metric)) &&
           findings_direction(c->findings, metric) != DIRECTION_HIGHER;
}

const char *metric_meaning(Composer *c, const char *metric)
{
    const char *meaning = NULL;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        const char *label = json_text(variant->labels, metric);
        if (label && meaning && !text_equal(label, meaning))
            return NULL;
        meaning = label ? label : meaning;
    }
    return text_is_empty(meaning) ? NULL : name_of(c, meaning);
}

bool is_imported(const Composer *c)
{
    const GPtrArray *recordings = c->findings->recordings;
    return list_length(recordings) && ((RecordingSummary *)recordings->pdata[0])->imported;
}
