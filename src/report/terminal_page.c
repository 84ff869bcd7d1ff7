#include "report/terminal_page.h"

#include <string.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/terminal.h"

#define MOST_LISTED_WHOLE 30
#define LISTED_OF_MANY 20
#define MOST_SPELLED_OUT 6
#define SHORT_NAME_WIDTH 6
#define LONGEST_TEXT 140

/* Ratios make little sense without the figure that they are all taken against. */
static const char *only_baseline(const cJSON *findings)
{
    const cJSON *comparisons = json_get(findings, "comparisons");
    const char *name = json_text(json_first(comparisons), "baseline");

    JSON_EACH (comparison, comparisons) {
        if (!text_equal(json_text(comparison, "baseline"), name))
            return NULL;
    }
    return name;
}

static void choose_variants(Page *page)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    const char *baseline = only_baseline(page->findings);
    int top = page->options.top;

    JSON_EACH (variant, json_get(page->findings, "variants"))
        g_ptr_array_add(all, variant);

    bool many = all->len > MOST_LISTED_WHOLE;
    guint limit = top ? (guint)top : many && !page->options.all_metrics ? LISTED_OF_MANY : all->len;
    page->total = all->len;
    page->best_first = (many || top) && !json_get(page->findings, "sort");
    if (page->best_first)
        g_ptr_array_sort(all, variants_best_first);
    for (guint i = 0; i < all->len; i++) {
        const char *name = json_text(all->pdata[i], "name");
        if (i >= limit && !text_equal(name, baseline))
            continue;
        g_ptr_array_add(page->listed, all->pdata[i]);
        g_hash_table_insert(page->places, (void *)name, GUINT_TO_POINTER(page->listed->len));
    }
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

Page page_new(GString *out, const cJSON *findings, TerminalOptions options)
{
    Page page = {.out = out,
                 .findings = findings,
                 .options = options,
                 .listed = g_ptr_array_new(),
                 .places = g_hash_table_new(g_str_hash, g_str_equal),
                 .short_levels = names_new(),
                 .short_factors = names_new()};

    choose_variants(&page);
    return page;
}

void page_clear(Page *page)
{
    g_ptr_array_unref(page->listed);
    g_hash_table_unref(page->places);
    g_hash_table_unref(page->short_levels);
    g_hash_table_unref(page->short_factors);
}

guint page_place(const Page *page, const char *variant_name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(page->places, variant_name));
}

const char *page_level(const Page *page, const char *level)
{
    const char *name = level ? g_hash_table_lookup(page->short_levels, level) : NULL;
    return name ? name : level_label(level);
}

const char *page_factor(const Page *page, const char *factor)
{
    const char *name = g_hash_table_lookup(page->short_factors, factor);
    return name ? name : factor_label(factor);
}

char *page_clip_to(const Page *page, const char *text, long most)
{
    g_autofree char *safe = text_printable(text, false);

    if (page->options.all_metrics || g_utf8_strlen(safe, -1) <= most)
        return g_steal_pointer(&safe);
    *g_utf8_offset_to_pointer(safe, most - 1) = '\0';
    return g_strconcat(safe, "…", NULL);
}

char *page_clip(const Page *page, const char *text)
{
    return page_clip_to(page, text, LONGEST_TEXT);
}

/* Whole where there are few, and a line each where not even all variants have a row. */
static char *legend_text(const Page *page, const char *text)
{
    return page_clip_to(page, text,
                        page->listed->len <= MOST_SPELLED_OUT ? G_MAXLONG
                        : page->listed->len < page->total
                            ? MAX(SHORT_NAME_WIDTH, page->options.width - SHORT_NAME_WIDTH - 3)
                            : LONGEST_TEXT);
}

static int shown_width(const char *text)
{
    g_autofree char *shown = text_printable(text, false);
    return text_width(shown);
}

static const char *level_of(const cJSON *variant, const char *factor)
{
    return json_text_or(json_get(variant, "factors"), factor, "");
}

static int widest_level(const Page *page, const char *factor)
{
    int widest = 0;

    for (guint i = 0; i < page->listed->len; i++)
        widest =
            MAX(widest, shown_width(page_level(page, level_of(page->listed->pdata[i], factor))));
    return widest;
}

/* Entries of one repo often differ only at the end of their names. */
static bool drop_common_prefix(const Page *page, const char *factor)
{
    const cJSON *variants = json_get(page->findings, "variants");
    const char *first = level_of(json_first(variants), factor);
    size_t length = findings_shared_prefix(page->findings, factor);

    if (!length || g_hash_table_contains(page->short_levels, first))
        return false;
    JSON_EACH (variant, variants) {
        const char *level = level_of(variant, factor);
        g_hash_table_insert(page->short_levels, (void *)level,
                            g_strconcat("…", level + length, NULL));
    }
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 2, 6, "… is %.*s", (int)length, first);
    return true;
}

static void number_levels(const Page *page, const char *factor, guint *numbered)
{
    g_string_append_c(page->out, '\n');
    for (guint i = 0; i < page->listed->len; i++) {
        const char *level = level_of(page->listed->pdata[i], factor);
        if (shown_width(page_level(page, level)) <= SHORT_NAME_WIDTH ||
            page_level_is_number(page, level))
            continue;

        g_autofree char *whole = legend_text(page, page_level(page, level));
        g_hash_table_insert(page->short_levels, (void *)level,
                            g_strdup_printf("[%u]", ++*numbered));
        print_wrapped(page->out, page->options.width, 2, 6, "%s %s", page_level(page, level),
                      whole);
    }
}

bool page_level_is_number(const Page *page, const char *level)
{
    return text_after(g_hash_table_lookup(page->short_levels, level), "[") != NULL;
}

char *page_variant_name(const Page *page, const cJSON *variant)
{
    const char *name = json_text(variant, "name");

    if (strlen(name) <= LONGEST_TEXT)
        return page_clip(page, name);

    g_autoptr(GString) levels = g_string_new(NULL);
    JSON_EACH (factor, json_get(variant, "factors"))
        g_string_append_printf(levels, "%s%s=%s", levels->len ? ", " : "",
                               factor_label(factor->string), page_level(page, factor->valuestring));
    return page_clip(page, levels->len ? levels->str : name);
}

static void letter_factor(const Page *page, const char *factor)
{
    guint earlier = g_hash_table_size(page->short_factors);

    g_hash_table_insert(page->short_factors, (void *)factor, g_strdup_printf("F%u", earlier + 1));
    g_string_append(page->out, earlier ? "" : "\n");
    print_wrapped(page->out, page->options.width, 2, 6, "%s is %s", page_factor(page, factor),
                  factor_label(factor));
}

/* Shortens whatever is widest, a factor's levels or its name, until a row fits. */
void print_legend(const Page *page, int figures_width)
{
    const cJSON *factors = json_get(page->findings, "factors");
    guint numbered = 0;

    /* A factor can be shortened in three ways, each once. */
    for (int attempts = 3 * json_length(factors); attempts > 0; attempts--) {
        const char *widest = NULL;
        int total = figures_width, most = SHORT_NAME_WIDTH;
        JSON_EACH (factor, factors) {
            int width = MAX(widest_level(page, factor->valuestring),
                            shown_width(page_factor(page, factor->valuestring)));
            total += width + 2;
            widest = width > most ? factor->valuestring : widest;
            most = MAX(most, width);
        }
        if (total <= page->options.width || !widest)
            return;
        if (widest_level(page, widest) < most)
            letter_factor(page, widest);
        else if (!text_equal(widest, "experiment") || !drop_common_prefix(page, widest))
            number_levels(page, widest, &numbered);
    }
}
