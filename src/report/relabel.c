#include "report/relabel.h"

#include <string.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "plan/variant.h"

typedef struct {
    const GPtrArray *factors;
    GHashTable *places; /* key_of a level -> its place */
} Order;

static char *key_of(const char *first, const char *second)
{
    return g_strconcat(first ? first : "", "\n", second, NULL);
}

/* Takes the key. One that is new goes after all the others. */
static int place_of(GHashTable *places, char *key)
{
    int place = GPOINTER_TO_INT(g_hash_table_lookup(places, key));

    place = place ? place : (int)g_hash_table_size(places) + 1;
    g_hash_table_insert(places, key, GINT_TO_POINTER(place));
    return place;
}

static int compare_level(const Order *order, const char *factor, const char *a, const char *b)
{
    int first = place_of(order->places, key_of(factor, a));
    return first - place_of(order->places, key_of(factor, b));
}

static int compare_levels(const Order *order, const cJSON *a, const cJSON *b)
{
    LIST_EACH (const char, factor, order->factors) {
        int sign = compare_level(order, factor, json_text(a, factor), json_text(b, factor));
        if (sign)
            return sign;
    }
    return 0;
}

static int variants_in_order(const void *left, const void *right, void *order)
{
    return compare_levels(order, (*(VariantSummary *const *)left)->factors,
                          (*(VariantSummary *const *)right)->factors);
}

static int rows_in_order(const void *left, const void *right, void *order)
{
    return compare_levels(order, (*(SideBySideRow *const *)left)->factors,
                          (*(SideBySideRow *const *)right)->factors);
}

static int laws_in_order(const void *left, const void *right, void *order)
{
    return compare_levels(order, (*(PowerLaw *const *)left)->within,
                          (*(PowerLaw *const *)right)->within);
}

static int comparisons_in_order(const void *left, const void *right, void *order)
{
    const Comparison *a = *(Comparison *const *)left, *b = *(Comparison *const *)right;
    int sign = compare_levels(order, a->within, b->within);

    return sign ? sign : compare_level(order, a->factor, a->candidate_level, b->candidate_level);
}

static void sort_list(GPtrArray *list, GCompareDataFunc compare, Order *order)
{
    if (list)
        g_ptr_array_sort_with_data(list, compare, order);
}

/* Those of one metric along one factor stay together. */
static void sort_comparisons(GPtrArray *all, Order *order)
{
    g_autoptr(GPtrArray) stretch = g_ptr_array_new();

    for (guint i = 0; i < list_length(all); i++) {
        const Comparison *one = all->pdata[i], *next = i + 1 < all->len ? all->pdata[i + 1] : NULL;
        g_ptr_array_add(stretch, all->pdata[i]);
        if (next && text_equal(one->metric, next->metric) && text_equal(one->factor, next->factor))
            continue;
        sort_list(stretch, comparisons_in_order, order);
        memcpy(all->pdata + i + 1 - stretch->len, stretch->pdata, stretch->len * sizeof(void *));
        g_ptr_array_set_size(stretch, 0);
    }
}

static int by_place(const void *left, const void *right)
{
    return (*(LevelLabel *const *)left)->place - (*(LevelLabel *const *)right)->place;
}

static void put_in_order(Findings *findings, const Labels *labels)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    Order order = {findings->factors, places};

    LIST_EACH (LevelLabel, label, labels->levels)
        if (label->place)
            g_ptr_array_add(placed, label);
    if (!placed->len)
        return;
    g_ptr_array_sort(placed, by_place);
    LIST_EACH (const LevelLabel, label, placed)
        place_of(places, key_of(label->factor, label->level));
    LIST_EACH (const VariantSummary, variant, findings->variants)
        LIST_EACH (const char, factor, findings->factors)
            place_of(places, key_of(factor, json_text(variant->factors, factor)));

    sort_list(findings->variants, variants_in_order, &order);
    sort_list(findings->scaling, laws_in_order, &order);
    sort_list(findings->side_by_side ? findings->side_by_side->rows : NULL, rows_in_order, &order);
    sort_comparisons(findings->comparisons, &order);
    /* So many would otherwise be listed best first. */
    if (list_length(findings->variants) > MOST_DRAWN)
        findings->sort = json_from_words(WORDS(((LevelLabel *)placed->pdata[0])->factor));
}

/* "n=1" is no part of "n=1.5", nor "old" of "old's". */
static bool joins_word(const char *at)
{
    return g_ascii_isalnum(*at) || (*at & 0x80) ||
           (*at && strchr("_-.'/=", *at) && g_ascii_isalnum(at[1]));
}

/* The longest of the {old: new} phrases that stands whole at this place. */
static const cJSON *phrase_at(const cJSON *phrases, const char *text, const char *at)
{
    const cJSON *longest = NULL;

    JSON_EACH (phrase, at == text || strchr(" [(", at[-1]) ? phrases : NULL) {
        const char *rest = *phrase->string ? text_after(at, phrase->string) : NULL;
        if (rest && !joins_word(rest) &&
            (!longest || strlen(phrase->string) > strlen(longest->string)))
            longest = phrase;
    }
    return longest;
}

/* In one pass, so that two names can be swapped. */
static void reword(char **text, const cJSON *phrases)
{
    if (!*text)
        return;

    GString *out = g_string_new(NULL);
    for (const char *at = *text; *at;) {
        const cJSON *phrase = phrase_at(phrases, *text, at);
        g_string_append_len(out, phrase ? phrase->valuestring : at, phrase ? -1 : 1);
        at += phrase ? strlen(phrase->string) : 1;
    }
    g_free(*text);
    *text = g_string_free(out, false);
}

/* A level as a variant's name has it. */
static char *in_a_name(const char *factor, const char *level)
{
    g_autoptr(cJSON) setting = cJSON_CreateObject();

    json_set_text(setting, factor, level);
    return variant_name(setting, "");
}

static void rename_case(Comparison *comparison, const Findings *findings, const Labels *labels)
{
    LIST_EACH (const char, factor, findings->case_factors) {
        const char *name = labels_level(labels, factor, comparison->case_name);
        if (name) {
            g_free(comparison->case_name);
            comparison->case_name = g_strdup(name);
            return;
        }
    }
}

static void rename_in_sentences(Findings *findings, const Labels *labels)
{
    g_autoptr(cJSON) phrases = cJSON_CreateObject();

    LIST_EACH (const LevelLabel, label, labels->levels) {
        if (!label->name)
            continue;

        g_autofree char *old = in_a_name(label->factor, label->level);
        json_set_text(phrases, old, label->name);
    }
    if (!json_first(phrases))
        return;
    if (findings->gate)
        reword(&findings->gate->reason, phrases);
    LIST_EACH (Comparison, comparison, findings->comparisons) {
        reword(&comparison->reason, phrases);
        rename_case(comparison, findings, labels);
    }
    if (findings->headline->comparison)
        reword(&findings->headline->comparison->reason, phrases);
    LIST_EACH (Warning, warning, findings->warnings)
        reword(&warning->text, phrases);

    /* An answer names levels without their factor, among figures. */
    LIST_EACH (const LevelLabel, label, labels->levels)
        if (label->name && !text_to_number(label->level, &(double){0}))
            json_set_text(phrases, label->level, label->name);
    LIST_EACH (StudyAnswer, answer, findings->answers)
        reword(&answer->answer, phrases);
}

void relabel_findings(Findings *findings, const Labels *labels)
{
    put_in_order(findings, labels);
    rename_in_sentences(findings, labels);
}

/* The unit stays, since the axis chooses its prefix. */
static void label_axes(Document *document, Chart *chart, const char *x, const char *y)
{
    if (!text_is_empty(x))
        chart->x.name = document_format(document, "%s", x);
    if (!text_is_empty(y))
        chart->y.name = document_format(document, "%s", y);
}

bool relabel_document(Document *document, const Labels *labels, const Chart *chosen, GError **err)
{
    if (labels_title(labels))
        document->title = document_format(document, "%s", labels->title);
    if ((labels->x_label && !(chosen && chosen->x.name)) ||
        (labels->y_label && !(chosen && chosen->y.name)))
        return chosen ? fail_usage(err, "the chart \"%s\" has no %s axis to label", chosen->name,
                                   chosen->x.name ? "y" : "x")
                      : fail_usage(err, "there is no chart whose axes could be labelled");
    for (guint i = 0; i < document->blocks->len; i++) {
        Chart *chart = document_block(document, i)->chart;
        if (!chart)
            continue;

        const cJSON *axes = json_get(labels->axes, chart->name);
        label_axes(document, chart, json_text(axes, "x"), json_text(axes, "y"));
        if (chart == chosen)
            label_axes(document, chart, labels->x_label, labels->y_label);
    }
    return true;
}
