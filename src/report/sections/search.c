#include "report/sections/search.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "plan/plan.h"
#include "report/names.h"
#include "report/sections/verdicts.h"

#define ROWS_SHOWN 12
#define REFUSED_SHOWN 6
#define FIGURES_WIDTH 34
#define SHORTEST_LABEL 12
#define LONGEST_LABEL 400
#define LARGEST_EXACT_SIZE 1e7
#define MOST_POINTS_DRAWN 400
/* Beyond this ratio of the slowest to the fastest, a plain axis would flatten the front. */
#define WIDEST_PLAIN_AXIS 4
#define NO_REASON "no reason was recorded"

static const char *confirmation_of(Composer *c, const SearchSummary *search)
{
    const Comparison *comparison = search->confirmations->pdata[0];
    g_autoptr(Plan) plan = plan_read(search->plan);
    const char *sentence =
        search->kind == SEARCH_OF_SWEEP
            ? verdict_between(c, comparison, comparison->baseline, comparison->candidate)
            : verdict_between(c, comparison,
                              text_is_empty(plan->flags) ? "the baseline"
                                                         : words(c, "%s alone", plan->flags),
                              words(c, "adding %s", comparison->candidate_level));
    const char *rest = text_after(sentence, "Inconclusive: "); /* it follows a colon */

    return rest ? rest : sentence;
}

static const char *doubt_of(Composer *c, const SearchSummary *search)
{
    if (search->outcome != SEARCH_INCONCLUSIVE)
        return "";
    if (search->measured < 2 || !(search->resolution > c->findings->margin))
        return " More rounds, or a quieter machine, may settle it.";
    return words(c,
                 " At this noise, a gain of about %.0f%% or less may have been passed over; give "
                 "more --%srepetitions, or use a quieter machine.",
                 ceil(search->resolution), search->kind == SEARCH_OF_SWEEP ? "" : "sample_");
}

const char *search_outcome(Composer *c)
{
    const SearchSummary *search = c->findings->search;
    const char *doubt = doubt_of(c, search);
    guint count = list_length(search->confirmations), gains = 0;

    if (search->outcome == SEARCH_UNFINISHED)
        return "No result yet: nothing has been confirmed.";
    if (search->outcome == SEARCH_BAD_BASELINE)
        return words(c, "No search was made, because the baseline went wrong: %s",
                     search->reason ? search->reason : NO_REASON);
    if (!count)
        return "No gain confirmed: nothing was left to set against the baseline.";
    LIST_EACH (const Comparison, comparison, search->confirmations)
        gains += comparison->verdict == VERDICT_BETTER;
    if (count > 1)
        return words(c, "A gain is confirmed for %u of the %u winners.%s", gains, count, doubt);

    Verdict verdict = ((Comparison *)search->confirmations->pdata[0])->verdict;
    bool settled = verdict == VERDICT_EQUIVALENT || verdict == VERDICT_WORSE;
    return words(c, "%s: %s%s",
                 gains ? "Gain confirmed"
                 : *doubt && settled
                     ? "Could not tell whether another has a gain, but the winner has none"
                 : *doubt ? "Could not tell whether there is a gain"
                          : "No gain confirmed",
                 confirmation_of(c, search), doubt);
}

void compose_search_outcome(Composer *c)
{
    if (!c->findings->search)
        return;
    add_gap(c);
    add_text(c, BLOCK_PARAGRAPH, "%s", search_outcome(c));
}

bool search_was_confirmed(const Composer *c)
{
    return c->findings->search->outcome != SEARCH_BAD_BASELINE && c->variants->len > 1;
}

bool search_outcome_covers(const Composer *c, const char *metric)
{
    const SearchSummary *search = c->findings->search;
    return search && text_equal(search->metric, metric) && list_length(search->confirmations) == 1;
}

/* A variant's name, without the "flags=" that all of a search's have. */
static const char *label_of(Composer *c, const char *name, const char *remark)
{
    const char *flags = text_after(name, "flags=");

    return clip_to(c, words(c, "%s%s", level_label(flags ? flags : name), remark),
                   c->detail.full ? LONGEST_LABEL
                                  : MAX(c->detail.width - FIGURES_WIDTH, SHORTEST_LABEL));
}

static void end_ranking(Composer *c, guint shown, guint total)
{
    note_left_out(c, shown, total);
    add_text(
        c, BLOCK_REMARK, "%s",
        c->findings->search
            ? "These figures only served to choose. The best of many are partly lucky, so "
              "none of them is a gain."
            : "The best of many are partly lucky, so measure one again before you count on it.");
}

/* Neighbours on a front may be a few bytes apart, so a small size is given to the byte. */
static const char *against_text(Composer *c, const Pareto *pareto, double value)
{
    return text_equal(pareto->against_unit, "B") && value >= 0 && value < LARGEST_EXACT_SIZE
               ? words(c, "%.0f B", value)
               : quantity_of(c, value, pareto->against_unit);
}

/* Points are in order along the x axis, so taking every few keeps the cloud's shape. */
static void add_series(Composer *c, Chart *chart, int colour, const char *legend)
{
    const Pareto *pareto = c->findings->pareto;
    g_autoptr(GPtrArray) points = g_ptr_array_new();

    LIST_EACH (ParetoPoint, point, pareto->points)
        if (colour == COLOUR_ORANGE ? point->baseline : point->on_front == (colour == COLOUR_BLUE))
            g_ptr_array_add(points, point);
    if (!points->len)
        return;

    ChartLine *line =
        chart_add_line(chart, colour, colour == COLOUR_BLUE ? LINE_JOINED : LINE_POINTS);
    guint count = MIN(points->len, MOST_POINTS_DRAWN);
    chart->legend[colour] =
        count < points->len ? words(c, "%s (%u of %u)", legend, count, points->len) : legend;
    for (guint i = 0; i < count; i++) {
        const ParetoPoint *point = points->pdata[(gsize)i * (points->len - 1) / MAX(count - 1, 1)];
        line_add_point(line, (ChartPoint){point->against, point->value, NAN, NAN,
                                          words(c, "%s\n%s, %s", label_of(c, point->name, ""),
                                                against_text(c, pareto, point->against),
                                                quantity_of(c, point->value, pareto->unit))});
    }
}

static Axis axis_of(Composer *c, const Pareto *pareto, bool against)
{
    double least = INFINITY, most = -INFINITY;

    LIST_EACH (const ParetoPoint, point, pareto->points) {
        least = fmin(least, against ? point->against : point->value);
        most = fmax(most, against ? point->against : point->value);
    }
    return (Axis){name_of(c, against ? pareto->against : pareto->metric),
                  name_of(c, against ? pareto->against_unit : pareto->unit),
                  .log = least > 0 && most / least > WIDEST_PLAIN_AXIS};
}

static void add_front_chart(Composer *c, const Pareto *pareto)
{
    Axis x = axis_of(c, pareto, true), y = axis_of(c, pareto, false);
    Chart *chart = document_add_chart(c->document, CHART_LINES, "pareto",
                                      words(c, "%s against %s", y.name, x.name));

    chart->x = x;
    chart->y = y;
    add_series(c, chart, COLOUR_GREY, "others");
    add_series(c, chart, COLOUR_BLUE, "Pareto front");
    add_series(c, chart, COLOUR_ORANGE, "baseline");
    chart->caption = "Nothing beats a point of the front on both counts. Its lead is partly luck.";
}

static void add_front(Composer *c, const Pareto *pareto, BlockKind heading)
{
    guint count = 0, index = 0, shown = 0, half = most_shown(c, ROWS_SHOWN, MOST_TABLE_ROWS) / 2;

    LIST_EACH (const ParetoPoint, point, pareto->points)
        count += point->on_front;
    if (!count) {
        add_gap(c);
        add_text(c, BLOCK_PARAGRAPH, "There is no Pareto front: no variant has both %s and %s.",
                 pareto->metric, pareto->against);
        return;
    }
    add_text(c, heading, "Pareto front: the %u of %u that no other beats on both counts", count,
             pareto->points->len);
    if (c->detail.full)
        add_front_chart(c, pareto);

    TextTable *table = add_table(c, NO_LIMIT);
    add_column(table, name_of(c, pareto->against), COLUMN_NUMERIC);
    add_column(table, name_of(c, pareto->metric), COLUMN_NUMERIC);
    add_column(table, "variant", COLUMN_UNTITLED);
    LIST_EACH (const ParetoPoint, point, pareto->points) {
        /* Both ends of a long front are kept, since each is the best at something. */
        bool near_an_end = point->on_front && (index < half || index + half >= count);
        index += point->on_front;
        if ((!near_an_end && !point->baseline) || is_full(table))
            continue;
        shown += point->on_front;
        add_number(table, against_text(c, pareto, point->against), point->against);
        add_quantity(c, table, point->value, pareto->unit);
        add_cell(table, label_of(c, point->name, point->on_front ? "" : " (not on the front)"));
    }
    end_ranking(c, shown, count);
}

void compose_pareto(Composer *c)
{
    if (c->findings->pareto && !c->findings->search)
        add_front(c, c->findings->pareto, BLOCK_HEADING);
}

/* The line of a log that best says what went wrong. */
static const char *cause_of(Composer *c, const SearchSample *sample)
{
    g_auto(GStrv) lines = text_split(sample ? sample->reason : NULL, "\n");

    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error"))
            return clip(c, *line);
    }
    return *lines ? clip(c, *lines) : NO_REASON;
}

/* Those without a rank come last. */
static int by_rank(const void *left, const void *right)
{
    guint a = (guint)(*(SearchSample *const *)left)->rank - 1,
          b = (guint)(*(SearchSample *const *)right)->rank - 1;
    return (a > b) - (a < b);
}

/* A report also lists those that were left out. */
static void add_ranking(Composer *c, const SearchSummary *search)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new();

    LIST_EACH (SearchSample, sample, search->samples)
        if (sample->rank || c->detail.full)
            g_ptr_array_add(samples, sample);
    if (!samples->len)
        return;
    g_ptr_array_sort(samples, by_rank);
    if (c->detail.full)
        add_text(c, BLOCK_FOLD, "All that were tried");
    add_gap(c);

    TextTable *table = add_table(c, ROWS_SHOWN);
    add_column(table, name_of(c, search->metric), COLUMN_NUMERIC);
    add_column(table, "variant", COLUMN_UNTITLED);
    if (c->detail.full)
        add_column(table, "left out because", COLUMN_TEXT);
    LIST_EACH (const SearchSample, sample, samples) {
        if (is_full(table))
            break;
        add_quantity(c, table, sample->value, search->unit);
        add_cell(table, label_of(c, sample->name, ""));
        if (c->detail.full)
            add_cell(table, sample->discarded ? cause_of(c, sample) : "");
    }
    end_ranking(c, count_rows(table), samples->len);
    end_fold(c);
}

static void add_effort(Composer *c, const SearchSummary *search)
{
    g_autoptr(Plan) plan = plan_read(search->plan);
    guint count = list_length(search->samples);
    int discarded = 0;

    JSON_EACH (kind, search->discarded)
        discarded += kind->valueint;
    if (search->kind == SEARCH_OF_SWEEP)
        add_text(c, BLOCK_PARAGRAPH, "Swept %u variant%s: %d measured, %d left out.", count,
                 text_plural(count), search->measured, discarded);
    else
        add_text(c, BLOCK_PARAGRAPH,
                 "Drew %u sample%s from %d option%s with seed %d%s: %d measured, %d discarded.",
                 count, text_plural(count), search->dimensions, text_plural(search->dimensions),
                 plan->seed == PLAN_NO_SEED ? 0 : plan->seed,
                 text_equal(search->sampling_stopped_by, "budget")  ? ", until the time was up"
                 : text_equal(search->sampling_stopped_by, "space") ? ", until no new one came"
                                                                    : "",
                 search->measured, discarded);
}

static void add_discards(Composer *c, const SearchSummary *search, const char *kind, int count)
{
    static const char *const fates[][2] = {
        {"identical", "had the same code as an earlier build"},
        {"incomplete", "lacked a value or left processes running"},
        {"build_failed", "did not build"},
        {"wrong_output", "gave the wrong output"},
        {"failed", "failed when run"},
        {"timeout", "timed out"}};
    const char *fate = "could not run here";
    const SearchSample *first = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(fates); i++)
        fate = text_equal(kind, fates[i][0]) ? fates[i][1] : fate;
    LIST_EACH (const SearchSample, sample, search->samples)
        first = !first && text_equal(sample->discarded, kind) ? sample : first;
    add_text(c, BLOCK_ITEM, "%d %s%s", count, fate,
             text_equal(kind, "identical")
                 ? ""
                 : words(c, "%s: %s", count > 1 ? "; the first" : "", cause_of(c, first)))
        ->hang = 6;
}

static void add_refused(Composer *c, const cJSON *refused)
{
    guint count = (guint)json_length(refused);

    if (count > most_shown(c, REFUSED_SHOWN, NO_LIMIT))
        add_text(c, BLOCK_ITEM,
                 "The compiler refused %u flags (--all), which were not drawn again.", count)
            ->hang = 6;
    else if (count)
        add_text(c, BLOCK_ITEM, "Refused by the compiler, and not drawn again: %s",
                 keep(c, json_join(refused, " ")))
            ->hang = 6;
}

static void add_reduction(Composer *c, const SearchSummary *search)
{
    int before = json_length(search->winner), after = json_length(search->flags);
    const char *flags = keep(c, json_join(search->flags, " "));

    add_gap(c);
    if (after && after < before)
        add_text(c, BLOCK_PARAGRAPH, "The best sample's %d flags were reduced to: %s", before,
                 flags);
    else if (after)
        add_text(c, BLOCK_PARAGRAPH, "The best sample was: %s", flags);
}

void compose_search(Composer *c)
{
    const SearchSummary *search = c->findings->search;

    if (!search || search->outcome == SEARCH_BAD_BASELINE)
        return;
    add_topic(c, "How the winner was chosen");
    add_effort(c, search);
    JSON_EACH (kind, search->discarded)
        add_discards(c, search, kind->string, kind->valueint);
    add_refused(c, search->refused);
    if (c->findings->pareto)
        add_front(c, c->findings->pareto, BLOCK_SUBHEADING);
    if (!c->findings->pareto || c->detail.full)
        add_ranking(c, search);
    add_reduction(c, search);
    if (!c->detail.full && search_was_confirmed(c))
        add_text(c, BLOCK_HEADING, "Confirmation, in fresh rounds:");
}
