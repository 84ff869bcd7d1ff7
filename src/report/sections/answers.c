#include "report/sections/answers.h"

#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/sections/means.h"
#include "report/sections/verdicts.h"

#define ANSWERS_IN_OPENING 2
#define MOST_ANSWERS_IN_REPORT 20
#define LONGEST_ANSWER 600
#define MOST_RIVALS_NAMED 4

const StudyAnswer *leading_answer(const Composer *c)
{
    const StudyAnswer *answer = findings_leading_answer(c->findings);
    bool led_otherwise =
        c->findings->search || c->findings->replay_of || list_length(c->findings->suites);

    return answer && !led_otherwise && variant_called(c, answer->best) ? answer : NULL;
}

/* Whether it tells the best from its rivals; without any, whether the question leaves it open. */
static bool is_open(const Composer *c, const StudyAnswer *answer, const char *factor)
{
    const GPtrArray *lists[] = {answer->beaten, answer->tied};
    const char *level = level_of(variant_called(c, answer->best), factor);
    const cJSON *asked = json_get(answer->when, factor);

    if (answer->factor)
        return text_equal(factor, answer->factor);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        LIST_EACH (const char, name, lists[i])
            if (!text_equal(level_of(variant_called(c, name), factor), level))
                return true;
    }
    return !list_length(answer->beaten) && !list_length(answer->tied) &&
           (!asked || cJSON_IsArray(asked));
}

/* "b with n=2 and mode=x", by the open factors; or "n=2 and mode=x", by the others. */
static const char *levels_of(Composer *c, const StudyAnswer *answer, const VariantSummary *variant,
                             bool open)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new(), bare = g_ptr_array_new();

    LIST_EACH (const char, factor, c->factors) {
        const char *level = level_of(variant, factor);
        if (open != is_open(c, answer, factor))
            continue;
        g_ptr_array_add(bare, (void *)level_phrase(c, factor, level));
        g_ptr_array_add(settings, (void *)words(c, "%s=%s", factor_name(c, factor),
                                                level_name(c, factor, level)));
    }
    if (!open)
        return join_words(c, settings, ", ", " and ");
    if (bare->len <= 2)
        return bare->len ? join_words(c, bare, "", " with ") : variant_label(c, variant);
    g_ptr_array_remove_index(settings, 0);
    return words(c, "%s with %s", (char *)bare->pdata[0], join_words(c, settings, ", ", " and "));
}

static const char *mean_of(Composer *c, const StudyAnswer *answer, const VariantSummary *variant)
{
    return quantity_of(c, summary_mean(variant, answer->metric),
                       findings_unit(c->findings, answer->metric));
}

/* Means and not ratios, since the page's ratios are to the baseline and would run the other way. */
static const char *with_mean(Composer *c, const StudyAnswer *answer, const char *name)
{
    const VariantSummary *variant = variant_called(c, name);
    return words(c, "%s (%s)", levels_of(c, answer, variant, true), mean_of(c, answer, variant));
}

static int by_rank(const void *left, const void *right, void *c)
{
    return variant_called(c, *(char *const *)left)->rank -
           variant_called(c, *(char *const *)right)->rank;
}

static const char *list_of(Composer *c, const StudyAnswer *answer, const GPtrArray *names)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new(), named = g_ptr_array_new();

    LIST_EACH (char, name, names)
        if (variant_called(c, name))
            g_ptr_array_add(sorted, name);
    g_ptr_array_sort_with_data(sorted, by_rank, c);

    guint shown = sorted->len > MOST_RIVALS_NAMED ? MOST_RIVALS_NAMED - 1 : sorted->len;
    for (guint i = 0; i < shown; i++)
        gather(c, named, with_mean(c, answer, sorted->pdata[i]));
    if (shown < sorted->len)
        gather(c, named, words(c, "%u more", sorted->len - shown));
    LIST_EACH (const char, text, named)
        if (strchr(text, ',') || strstr(text, " and "))
            return join_words(c, named, "; ", "; ");
    return join_words(c, named, ", ", " and ");
}

static const char *verdict_of_best(Composer *c, const StudyAnswer *answer)
{
    const VariantSummary *best = variant_called(c, answer->best);
    const char *name = levels_of(c, answer, best, true), *mean = mean_of(c, answer, best);
    const char *superlative = is_time(c, c->metric) ? "fastest" : "best";
    guint tied = list_length(answer->tied), beaten = list_length(answer->beaten);

    if (!tied && !beaten)
        return words(c, "%s gives %s, and has no rival to compare with.", name, mean);
    if (!tied)
        return words(c, "%s is the %s, at %s.", name, superlative, mean);
    if (tied == 1)
        return words(
            c, "%s and %s %s.", with_mean(c, answer, answer->best),
            with_mean(c, answer, answer->tied->pdata[0]),
            beaten ? words(c, "have the %s means, and are not shown to differ", first_in_rank(c))
                   : "are not shown to differ");
    return words(c, "%s has the best mean, %s, but is not shown to beat %s.", name, mean,
                 beaten ? words(c, "%u of the %u others", tied, tied + beaten) : "any other");
}

const char *answer_headline(Composer *c, const StudyAnswer *answer)
{
    const char *rest = levels_of(c, answer, variant_called(c, answer->best), false);
    return words(c, "%s%s", *rest ? words(c, "With %s, ", rest) : "", verdict_of_best(c, answer));
}

/* Whether one that is not shown to be worse has a worse mean than one that is. */
static bool noise_reorders(Composer *c, const StudyAnswer *answer)
{
    int worst_tied = 0;

    LIST_EACH (const char, name, answer->tied)
        worst_tied = MAX(worst_tied, variant_called(c, name)->rank);
    LIST_EACH (const char, name, answer->beaten) {
        if (variant_called(c, name)->rank < worst_tied)
            return true;
    }
    return false;
}

const char *answer_rivals(Composer *c, const StudyAnswer *answer)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    const char *worse = verdict_word(c, c->metric, VERDICT_WORSE);
    const VariantSummary *best = variant_called(c, answer->best);

    if (list_length(answer->tied) > 1)
        gather(c, sentences,
               words(c, "Not shown to be %s, in %s: %s.", worse, runs_of(c, best),
                     list_of(c, answer, answer->tied)));
    if (list_length(answer->beaten))
        gather(
            c, sentences,
            words(c, "%s: %s.",
                  list_length(answer->tied)
                      ? words(c, "Shown to be %s than %s", worse, levels_of(c, answer, best, true))
                      : words(c, "%c%s", g_ascii_toupper(*worse), worse + 1),
                  list_of(c, answer, answer->beaten)));
    if (noise_reorders(c, answer))
        gather(c, sentences, "Noisier runs can leave a worse mean undecided.");
    return join_words(c, sentences, " ", " ");
}

/* A report gives figures as its tables do, so that the reader can find them there. */
static const char *answer_text(Composer *c, const StudyAnswer *answer)
{
    const VariantSummary *best = variant_called(c, answer->best);

    if (!best)
        return answer->answer;
    if (text_equal(answer->metric, c->metric))
        return words(c, "%s %s", answer_headline(c, answer), answer_rivals(c, answer));

    const MetricSummary *figures = figures_of(best, answer->metric);
    return words(c, "%s (%s), for %s.", mean_of(c, answer, best), surety_of(c, figures),
                 levels_of(c, answer, best, true));
}

/* Those from `from` up to `to`, not counting the one in the headline. Returns how many there are.
 */
static guint add_answers(Composer *c, guint from, guint to, const char *heading)
{
    const StudyAnswer *leading = leading_answer(c);
    long longest = most_shown(c, NO_LIMIT, LONGEST_ANSWER);
    TextTable *table = NULL;
    guint count = 0;

    LIST_EACH (const StudyAnswer, answer, c->findings->answers) {
        if (answer == leading || ++count <= from || count > to)
            continue;
        if (!table && heading)
            add_topic(c, heading);
        if (!table) {
            add_gap(c);
            table = add_table(c, NO_LIMIT);
            table->layout = LAYOUT_LINES;
        }
        add_cell(table, clip_to(c, answer->question, longest));
        add_cell(table, clip_to(c, answer_text(c, answer), longest));
    }
    return count;
}

/* A replay opens with its own question. */
static guint count_in_opening(const Composer *c)
{
    return most_shown(c, NO_LIMIT, c->findings->replay_of ? 0 : ANSWERS_IN_OPENING);
}

void compose_answers(Composer *c)
{
    add_answers(c, 0, count_in_opening(c), NULL);
}

void compose_more_answers(Composer *c)
{
    guint count = add_answers(c, count_in_opening(c), MOST_ANSWERS_IN_REPORT,
                              count_in_opening(c) ? "More answers" : "The plan's questions");
    note_left_out(c, MOST_ANSWERS_IN_REPORT, count);
}
